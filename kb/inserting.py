"""Insert many rows at once."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Table, insert, select

Values = dict[str, Any]

_MANY = 50


def insert_rows(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Every row has the same keys."""
    if len(rows) < _MANY or not connection.dialect.positional:
        if rows:
            connection.execute(insert(table), rows)
        return
    # SQLAlchemy prepares a row at a time, which takes longer than SQLite does to store it. This goes by column.
    statement = insert(table).compile(connection, column_keys=list(rows[0]))
    columns = []
    for name in statement.positiontup or ():
        convert = table.c[name].type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
        values = map(itemgetter(name), rows)
        columns.append(map(convert, values) if convert else values)
    connection.exec_driver_sql(str(statement), list(zip(*columns, strict=True)))


def insert_all(connection: Connection, table: Table, values: Iterable[Values]) -> Sequence[int]:
    """The new rows' ids, in order. Writers take turns, so they are the highest ones."""
    if not (rows := list(values)):
        return []
    insert_rows(connection, table, rows)
    return connection.scalars(select(table.c.id).order_by(table.c.id.desc()).limit(len(rows))).all()[::-1]
