"""Fill a site from a backup, or from the SQLite database that it is leaving."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import delete

from kb.db import site_values
from kb.db.database import Database
from kb.db.tables.content import index_queue, site
from kb.errors import KnowledgeBaseError
from kb.index.locations import POINTER
from kb.index.manager import Index
from kb.operations import backup, database_copy, sites, upgrade
from kb.scratch import scratch_folder
from kb.search.embeddings import matrix
from kb.settings import Settings


@dataclass(frozen=True)
class Restored:
    replaced: str | None  # where what the site held before was saved
    unset: dict[str, str]  # variables that the backed-up site had, and this one has not


def restore(settings: Settings, path: Path, *, force: bool = False) -> Restored:
    with scratch_folder(settings.home) as folder:
        file = folder / "kb.sqlite3"
        manifest = backup.unpack(path, file)
        replaced = _install(settings, file, force)
    unset = dict(manifest.environment.items() - backup.environment_of(settings).items())
    return Restored(replaced, unset)


def move_to_postgresql(settings: Settings, *, force: bool = False) -> Restored:
    """Copy the SQLite site to PostgreSQL. The SQLite database is left as it is."""
    if not settings.database_url:
        raise KnowledgeBaseError("set KB_DATABASE_URL to the PostgreSQL database that the site should move to")
    if not settings.sqlite_file.exists():
        raise KnowledgeBaseError(f"there is no SQLite site in {settings.home}; set KB_HOME to its folder")
    with scratch_folder(settings.home) as folder:
        file = folder / "kb.sqlite3"
        with closing(Database(settings, settings.sqlite_file)) as source:
            database_copy.to_file(source, file)
        replaced = _install(settings, file, force)
    return Restored(replaced, {})


def _install(settings: Settings, file: Path, force: bool) -> str | None:
    if not is_sound(file):
        raise KnowledgeBaseError("the database to be copied is damaged; nothing was changed")
    with closing(Database(settings, file)) as source:
        if source.revision() is None:
            raise KnowledgeBaseError("the database to be copied holds no site; nothing was changed")
        upgrade.upgrade(source)
        replaced = _set_damaged_site_aside(settings, force)
        with closing(upgrade.open_database(settings)) as target, target.lock("import"):
            if sites.has_content(target):
                if not force:
                    raise KnowledgeBaseError("this site is not empty; add --force to back it up and then replace it")
                replaced = backup.safety_copy(target, "restoring")
            index = Index(settings, target)
            with source.write() as connection:
                site_values.put(connection, sites.ORIGIN, sites.origin(connection))
                # With the original's id, a copy would take over the original's indexes in a shared cluster.
                site_values.put(connection, "id", index.site_id())
                connection.execute(delete(site).where(site.c.name == POINTER))
                connection.execute(delete(index_queue))
                matrix.discard(connection)
            with index.replacing_content():
                database_copy.replace(target, source)
    return str(replaced) if replaced else None


def _set_damaged_site_aside(settings: Settings, force: bool) -> Path | None:
    """Move a damaged SQLite database to the backups folder. It can't be backed up, but may yet be salvaged."""
    if settings.database_url or not settings.sqlite_file.exists() or is_sound(settings.sqlite_file):
        return None
    if not force:
        raise KnowledgeBaseError("this site's database is damaged; stop its server, then add --force to replace it")
    folder = backup.safety_path(settings, "restoring")
    folder.mkdir()
    for file in settings.home.glob(f"{settings.sqlite_file.name}*"):
        file.rename(folder / file.name)
    return folder


def is_sound(file: Path) -> bool:
    """Whether a SQLite database is undamaged. This reads every page."""
    try:
        with closing(sqlite3.connect(file, 60)) as connection:
            return connection.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        raise KnowledgeBaseError(f"can't read {file}: {error}") from error
