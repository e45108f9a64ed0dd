import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing
from importlib.resources import files

import pytest
from sqlalchemy import delete, func, select

from kb.accounts import account_changes
from kb.accounts.roles import OPERATOR
from kb.community import writing
from kb.community.content import Content
from kb.db.tables.content import attachments, documents
from kb.documents import store
from kb.errors import KnowledgeBaseError
from kb.operations import backup, database_copy
from kb.operations import restore as restoring
from kb.search import words
from kb.settings import Settings


def fill(site):
    site.token()
    with site.open() as base:
        base.import_paths([files("kb") / "sample"])
        words.add_synonyms(base, OPERATOR, ["云雀", "skylark-mq"])
        words.change_dictionary(base, OPERATOR, add=["段索引"], wait=True)
        for title in ("怎样备份 backupq1x", "最后一个将被删除的问题"):
            writing.ask(base, account_changes.named(base, "the-admin"), Content("运行中的站点能备份吗？", title))
        with base.database.write() as connection:
            file = {"document_id": 1, "reference": "a.bin", "name": "a.bin", "data": bytes(range(256))}
            store.insert_all(connection, attachments, [file])
            last = connection.scalar(select(func.max(documents.c.id)))
            connection.execute(delete(documents).where(documents.c.id == last))
    return last


def contents(site):
    with site.open() as base, base.database.read() as connection:
        tables = database_copy.tables_of(connection)
        rows = {name: sorted(map(repr, connection.execute(select(table)))) for name, table in tables.items()}
    renewed = ("('id'", "('index'", "('origin'", "('vectors stamp'")
    rows["site"] = [row for row in rows["site"] if not row.startswith(renewed)]
    return rows | {"index_queue": []}


def restore(site, file, **options):
    with site.settings():
        return restoring.restore(Settings.load(), file, **options)


def assert_is_a_working_copy(copy, original, last_id):
    assert contents(copy) == contents(original)
    with copy.open() as base:
        assert base.search("backupq1x").hits[0].title == "怎样备份 backupq1x"
        writing.ask(base, account_changes.named(base, "the-admin"), Content("恢复之后还能提问吗？", "恢复之后的新问题"))
        with base.database.read() as connection:
            assert connection.scalar(select(func.max(documents.c.id))) > last_id  # no id is used twice


def test_a_backup_restores_every_table(any_site, make_site, tmp_path):
    last_id, copy = fill(any_site), make_site()
    any_site.run("backup", tmp_path / "site.zip", environment={"KB_BASE_URL": "https://help.example.com"})
    assert stat.S_IMODE((tmp_path / "site.zip").stat().st_mode) == 0o600
    assert copy.json("restore", tmp_path / "site.zip")["unset"]["KB_BASE_URL"] == "https://help.example.com"
    assert_is_a_working_copy(copy, any_site, last_id)


def test_one_command_moves_a_site_to_postgresql(shared, site, make_site):
    last_id, other_machine = fill(site), make_site(**shared)
    assert site.json("move-to-postgresql", environment=shared)["documents"] > 30
    assert "not empty" in site.run("move-to-postgresql", environment=shared, status=1)
    assert_is_a_working_copy(other_machine, site, last_id)


def test_a_site_is_replaced_only_when_asked_and_is_saved_first(any_site, make_site, articles, tmp_path):
    with any_site.open() as running:
        running.import_paths([articles(2)])
        backup.write(running.database, tmp_path / "two.zip")
        running.import_paths([articles(3)])
        with pytest.raises(KnowledgeBaseError, match="not empty"):
            restore(any_site, tmp_path / "two.zip")
        assert running.index.size() == 3
        saved = restore(any_site, tmp_path / "two.zip", force=True).replaced
        assert (running.stats().documents, running.index.size()) == (2, 2)
    assert make_site().json("restore", saved)["documents"] == 3


def test_a_site_that_was_only_started_counts_as_empty(site, make_site, articles, tmp_path):
    with make_site().open() as base:
        base.import_paths([articles(1)])
        backup.write(base.database, tmp_path / "site.zip")
    server = site.serve()
    assert server.get("/").status == 200
    restore(site, tmp_path / "site.zip")
    assert server.titles("磁盘") == ["文章 article0x"]


def test_a_damaged_database_is_reported_then_set_aside(site, articles, tmp_path):
    with site.open() as base:
        base.import_paths([articles(300)])
        backup.write(base.database, tmp_path / "site.zip")
    with closing(sqlite3.connect(site.home / "kb.sqlite3")) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'passages'").fetchone()
    with (site.home / "kb.sqlite3").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "database is damaged" in site.run("doctor", status=1)
    with pytest.raises(KnowledgeBaseError, match="damaged"):
        restore(site, tmp_path / "site.zip")
    assert restore(site, tmp_path / "site.zip", force=True).replaced
    with site.open() as base:
        assert base.index.size() == 300


@pytest.mark.parametrize("spoil", ["cut", "flip", "other", "newer"])
def test_a_bad_backup_changes_nothing(site, articles, tmp_path, spoil):
    path = tmp_path / "site.zip"
    with site.open() as base:
        base.import_paths([articles(2)])
        backup.write(base.database, path)
        data = path.read_bytes()
        if spoil == "newer":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("jiehuo-backup.json", '{"format": 2}')
        else:
            # Many bytes, since a change of one or two can unpack to the very same data.
            flipped = data[:999] + bytes(range(200)) + data[1199:]
            path.write_bytes({"cut": data[:-999], "flip": flipped, "other": b"hello"}[spoil])
        with pytest.raises(KnowledgeBaseError, match="newer release" if spoil == "newer" else "damaged"):
            restore(site, path, force=True)
        assert base.index.size() == 2


def test_a_backup_replaces_only_a_backup(site, tmp_path):
    with site.open() as base:
        backup.write(base.database, tmp_path / "site.zip")
        backup.write(base.database, tmp_path / "site.zip")
        with pytest.raises(KnowledgeBaseError, match="not a backup"):
            backup.write(base.database, shutil.copy(site.home / "kb.sqlite3", tmp_path / "precious"))
        with pytest.raises(KnowledgeBaseError, match="can't write"):
            backup.write(base.database, tmp_path / "absent" / "site.zip")
