"""Make PostgreSQL accept whatever SQLite does."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Engine, event
from sqlalchemy.dialects.postgresql.base import PGTypeCompiler

from kb.errors import KnowledgeBaseError


class _TextWithoutNul(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


class _WideIntegers(PGTypeCompiler):
    """A number in an address or a dump may need 64 bits, and parameters are cast to their column's type."""

    def visit_integer(self, type_: Any, **options: Any) -> str:
        return "BIGINT"


def adapt(engine: Engine) -> None:
    engine.dialect.type_compiler_instance = _WideIntegers(engine.dialect)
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
