"""Delete documents for good."""

import os
from pathlib import Path

from sqlalchemy import Connection, delete, select

from corpus.files import readable
from kb import storing
from kb.addresses import address_of
from kb.errors import NotFound
from kb.tables import documents, sources

_BATCH = 2000


def address_in(reference: str) -> str:
    """From an address, a page's path or a whole link."""
    return reference.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]


def find_documents(connection: Connection, reference: str) -> list[int]:
    """What a link, a source's name, or the path of an imported file or folder stands for."""
    path = Path(os.path.expanduser(reference)).resolve()  # noqa: PTH111 (pathlib's fails on a name such as ~draft)
    place = sources.c.name + "/" + documents.c.key
    prefix = f"{readable(path)}/"
    wanted = sources.c.name == reference
    wanted |= documents.c.address.in_([address_in(reference), address_of(readable(path.parent), path.name)])
    # LIKE ignores letter case in SQLite, so it only narrows the search.
    query = select(documents.c.id, wanted.label("named"), place.label("place")).outerjoin(sources)
    rows = connection.execute(query.where(wanted | place.startswith(prefix, autoescape=True)))
    if not reference or not (ids := [row.id for row in rows if row.named or row.place.startswith(prefix)]):
        raise NotFound(f"{reference!r} is no document's address, no source's name and no imported path")
    return ids


def remove(connection: Connection, ids: list[int]) -> None:
    for start in range(0, len(ids), _BATCH):
        connection.execute(delete(documents).where(documents.c.id.in_(ids[start : start + _BATCH])))
    storing.queue(connection, ids)
