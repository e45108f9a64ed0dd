"""Make PostgreSQL accept whatever SQLite does."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Engine, Integer, event
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg

from kb.errors import KnowledgeBaseError


class _TextWithoutNul(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


class _Compiler(PGCompiler_psycopg):
    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        """Looking up an id beyond 32 bits should find nothing, where a cast would fail."""
        if isinstance(dbapi_type, Integer):
            return sqltext
        return super().render_bind_cast(type_, dbapi_type, sqltext)  # type: ignore[no-untyped-call]


def adapt(engine: Engine) -> None:
    engine.dialect.statement_compiler = _Compiler
    event.listen(engine, "do_connect", _set_defaults)
    event.listen(engine, "connect", _set_up)


def _set_defaults(_dialect: Any, _record: Any, _arguments: Any, options: dict[str, Any]) -> None:
    options.setdefault("connect_timeout", 10)
    options["client_encoding"] = "utf8"


def _set_up(connection: psycopg.Connection[Any], _: Any) -> None:
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise KnowledgeBaseError("the PostgreSQL database must be created with ENCODING 'UTF8'")
    connection.adapters.register_dumper(str, _TextWithoutNul)
    # So that the server notices within a minute when a machine that holds a lock has vanished.
    connection.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3")
    connection.commit()
