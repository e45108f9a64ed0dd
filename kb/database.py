"""Connections, transactions and migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

import orjson
import sqlalchemy
from filelock import FileLock
from sqlalchemy import Connection, create_engine, event, exc, inspect, text

from kb.errors import KnowledgeBaseError
from kb.settings import Settings

Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]

MIGRATIONS = Path(__file__).parent / "migrations"
_BUSY_SECONDS = 60


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    def __init__(self, settings: Settings) -> None:
        self._engine = create_engine(
            settings.database_url,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            max_overflow=-1,
        )
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        if self.is_sqlite:
            event.listen(self._engine, "connect", _set_up_sqlite)
        try:
            with FileLock(settings.home / "migration.lock"):
                self._migrate()
        except exc.DatabaseError as error:
            raise KnowledgeBaseError(f"can't open the database: {error.orig}") from error

    def read(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. Writers take turns, so what one reads inside it stays true until it ends."""
        try:
            with self._engine.begin() as connection:
                # SQLite can't make a reader wait to become a writer, so take the lock first.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "SELECT pg_advisory_xact_lock(1)")
                yield connection
        except exc.OperationalError as error:
            raise KnowledgeBaseError(f"can't write to the database: {error.orig}") from error

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as connection:
            exists = inspect(connection).has_table("alembic_version")
            current = connection.scalar(text("SELECT version_num FROM alembic_version")) if exists else None
        if current == known[-1]:
            return
        if current and current not in known:
            raise KnowledgeBaseError("this data was written by a newer release of Jiehuo; upgrade to open it")
        from alembic import command, config

        with self.write() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `Database.write` begins transactions itself
    for pragma in (f"busy_timeout={_BUSY_SECONDS * 1000}", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
