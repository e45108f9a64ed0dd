import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from kb.accounts import account_changes
from kb.community import lists
from kb.db import database
from kb.db.tables.content import documents, facets, metadata
from kb.errors import KnowledgeBaseError
from kb.operations import backup, doctor, restore
from kb.settings import Settings

STORED = sorted((Path(__file__).parent / "stored_sites").glob("*.xz"))

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"


def upgrade():
    # On SQLite this copies the table and drops the original.
    with op.batch_alter_table("documents", table_kwargs={{"sqlite_autoincrement": True}}) as table:
        table.add_column(sa.Column("novelty", sa.Text))
        table.alter_column("lead", nullable=True)
    {then}
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def next_release(then=""):
        folder = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "9000_next.py").write_text(NEXT.format(last=database.revisions()[-1], then=then))
        monkeypatch.setattr(database, "MIGRATIONS", folder)

    return next_release


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_site_of_every_release_opens(site, stored):
    site.home.mkdir()
    (site.home / "kb.sqlite3").write_bytes(lzma.decompress(stored.read_bytes()))
    with site.open() as base:
        with base.database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert base.search("storeda1x").hits[0].title == "升级会丢数据吗 storedq1x"
        visitors, staffs = (base.search('"storeds1x"', staff=staff) for staff in (False, True))
        assert (visitors.missing_phrases, staffs.missing_phrases) == (["storeds1x"], [])
        assert ["storeds1x" in repr(results.hits) for results in (visitors, staffs)] == [False, True]
        assert (base.synonyms(), base.dictionary()) == ([["云雀", "百灵"]], ["段索引"])
        assert account_changes.check_password(base, "keeper", "a stored password").role == "admin"
        assert doctor.examine(base.database, base.index, repair=False).healthy


def test_a_migration_backs_up_first_and_keeps_dependent_rows(any_site, make_site, articles, next_release):
    with any_site.open() as base:
        base.import_paths([articles(3)])
    next_release()
    with any_site.open() as base:
        assert (base.database.revision(), base.stats().passages) == ("9000", 3)
    (saved,) = (any_site.home / "backups").iterdir()
    assert make_site().json("restore", saved)["documents"] == 3  # in a process of the earlier release
    assert "newer release" in any_site.run("stats", status=1)
    with make_site().settings():
        restore.restore(Settings.load(), saved)  # and an old backup is migrated as it is restored


def test_a_failed_migration_changes_nothing(any_site, articles, next_release):
    with any_site.open() as base:
        base.import_paths([articles(3)])
        before = base.database.revision()
        next_release('op.execute("SELECT * FROM absent")')
        with pytest.raises(KnowledgeBaseError, match="can't open the database"):
            any_site.open()
        with base.database.read() as connection:
            assert "novelty" not in [column["name"] for column in inspect(connection).get_columns("documents")]
        assert (base.database.revision(), base.stats().passages) == (before, 3)


def test_a_backup_of_newer_data_is_refused(site, make_site, tmp_path, next_release):
    next_release()
    with site.open() as base:
        backup.write(base.database, tmp_path / "newer.zip")
    assert "newer release" in make_site().run("restore", tmp_path / "newer.zip", status=1)


def test_processes_may_open_a_new_site_at_once(any_site):
    processes = [any_site.start("synonyms", "add", "云雀", "百灵") for _ in range(3)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 3
    with any_site.open() as base, base.database.read() as connection:
        assert connection.scalar(text("SELECT count(*) FROM alembic_version")) == 1


def test_categories_of_the_first_format_stay_categories(site):
    site.home.mkdir()
    (site.home / "kb.sqlite3").write_bytes(lzma.decompress(STORED[0].read_bytes()))
    with closing(sqlite3.connect(site.home / "kb.sqlite3")) as stored, stored:
        stored.execute("""UPDATE documents SET details = '{"category":"升级"}' WHERE details = '{"tags":["升级"]}'""")
    with site.open() as base:
        assert lists.tags(base, None).categories == {"升级": 4}


def test_a_nul_in_a_comment_does_not_stop_the_second_migration(any_site):
    details = {"category": "Help", "comments": [{"text": "a\0b"}]}
    row = dict.fromkeys(["address", "title", "kind", "lead", "body", "markup", "html"], "x")
    with any_site.settings(), closing(database.Database(Settings.load())) as first:
        first.migrate("0001")
        with first.write() as connection:
            connection.execute(documents.insert().values(id=1, details=details, active=database.now(), **row))
            connection.execute(facets.insert().values(document_id=1, label="tag:help", name="tag", value="Help"))
    with any_site.open() as base:
        assert lists.tags(base, None).categories == {"Help": 1}
