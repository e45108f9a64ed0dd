"""Other words by which a passage should be found: staff's wording of an issue, or what led them to it."""

from sqlalchemy import Connection, delete, insert, select

from kb import storing
from kb.tables import hints

_MAX_HINT = 300


def add(connection: Connection, owner: str, document_id: int, text: str, anchor: str | None = None) -> None:
    """`owner` names what the hint comes from, for `forget`. Without an anchor, it is for the first passage."""
    connection.execute(insert(hints).values(owner=owner, document_id=document_id, anchor=anchor, text=text[:_MAX_HINT]))
    storing.queue(connection, [document_id], urgent=True)


def forget(connection: Connection, owner: str) -> None:
    ids = set(connection.scalars(select(hints.c.document_id).where(hints.c.owner == owner)))
    connection.execute(delete(hints).where(hints.c.owner == owner))
    storing.queue(connection, ids, urgent=True)
