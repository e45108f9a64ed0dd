"""Insert many rows at once."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert, select


def insert_all(connection: Connection, table: Table, values: Iterable[dict[str, Any]]) -> Sequence[int]:
    """The new rows' ids, in order. Writers take turns, so they are the highest ones."""
    if not (rows := list(values)):
        return []
    connection.execute(insert(table), rows)
    return connection.scalars(select(table.c.id).order_by(table.c.id.desc()).limit(len(rows))).all()[::-1]
