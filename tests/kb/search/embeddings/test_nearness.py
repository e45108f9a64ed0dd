import shutil

import numpy as np
import pytest
from sqlalchemy import select

from kb.db import locks
from kb.db.tables.content import passages
from kb.operations import backup, restore
from kb.search.embeddings import matrix, stored

pytestmark = pytest.mark.usefixtures("endpoint")


def words(base):
    with base.database.read() as connection:
        return {row.id: row.text.removeprefix("Lantern ") for row in connection.execute(select(passages))}


def nearest(base, limit=9):
    return list(map(words(base).get, base.retriever.embeddings.near("feline").nearest(limit)))


def test_without_vectors_the_model_is_not_asked(site, endpoint):
    assert site().retriever.embeddings.near("feline") is None
    assert endpoint.requests == []


def test_cosines_are_raw_and_the_question_is_encoded_once(site, post, embed, endpoint):
    embed()
    post("invoices", "kittens", "tigers", "volcanoes")
    base = site()
    ids = {word: passage for passage, word in words(base).items()}
    near = base.retriever.embeddings.near("feline")
    cosines = near.cosines([ids["tigers"], ids["invoices"], ids["volcanoes"], ids["kittens"], 0, 999])
    assert cosines == pytest.approx([0.8, 0, np.nan, 1, np.nan, np.nan], abs=0.005, nan_ok=True)
    assert near.nearest(2) == [ids["kittens"], ids["tigers"]]
    assert near.nearest(0) == near.cosines([]).tolist() == []
    assert endpoint.requests[1:] == [["feline"]]


def test_passages_that_share_a_vector_count_once_and_need_no_embedding(site, post, embed):
    embed()
    post("invoices", "kittens", "tigers", "kittens")
    assert nearest(site(), 2) == ["kittens", "kittens", "tigers"]


def test_another_processs_changes_are_followed(site, post, embed):
    embed()
    base = site()
    assert nearest(base) == ["kittens", "tigers", "invoices"]
    post("invoices", "felines", "tigers")
    assert nearest(base, 1) == ["tigers"]
    site().retriever.embeddings.embed_new()
    assert nearest(base) == ["felines", "tigers", "invoices"]
    assert embed() == 3
    assert nearest(base) == ["felines", "tigers", "invoices"]


def test_a_search_reads_no_passages_text(site, embed, monkeypatch):
    embed()
    base = site()
    before = nearest(base)
    monkeypatch.delattr(stored, "texts")
    assert nearest(base) == before


def test_a_lost_or_cut_file_is_written_again_in_steps(base, site, embed, monkeypatch):
    embed()
    monkeypatch.setattr(matrix, "_STEP", 2)
    shutil.rmtree(base.settings.home / "vectors")
    base = site()
    assert [len(nearest(base)), len(nearest(base))] == [2, 3]
    (file,) = base.settings.home.glob("vectors/*.rows")
    file.write_bytes(file.read_bytes()[:-1])
    assert nearest(site()) == ["kittens", "tigers", "invoices"]


def test_a_search_does_not_wait_for_the_files_writer(base, site, post, embed):
    embed()
    post("invoices", "kittens", "tigers", "kittens")
    base = site()
    with locks.file_lock(base.settings.home / "vectors", "write", wait=0):
        assert nearest(base, 1) == ["kittens"]
    assert nearest(base, 1) == ["kittens", "kittens"]


def test_deleted_passages_do_not_fill_the_file(base, site, post, embed, monkeypatch):
    embed()
    monkeypatch.setattr(matrix, "_STEP", 4)
    (file,) = base.settings.home.glob("vectors/*.rows")
    size, embeddings = file.stat().st_size, site().retriever.embeddings
    for edition in range(6):
        post(f"invoices {edition}", f"kittens {edition}", f"tigers {edition}")
        embeddings.embed_new()
    assert file.stat().st_size <= 3 * size
    assert nearest(site()) == ["kittens 5", "tigers 5", "invoices 5"]


def test_a_restored_site_does_not_use_rows_from_after_its_backup(base, site, post, embed, tmp_path):
    embed()
    backup.write(base.database, tmp_path / "backup.zip")
    post("invoices", "kittens", "tigers", "felines")
    site().retriever.embeddings.embed_new()
    restore.restore(base.settings, tmp_path / "backup.zip", force=True)
    post("invoices", "kittens", "tigers", "volcanoes")
    site().retriever.embeddings.embed_new()
    assert nearest(site(), 1) == ["kittens"]
