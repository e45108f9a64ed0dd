"""Vectors in the database. Each is kept under a hash of its text, so it outlasts imports, and repeats share one."""

from collections.abc import Collection, Mapping
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, insert, select

from corpus.releases.fingerprints import without_trailer
from indexer.embedding.protocol import Vectors
from indexer.text.folding import stored_fold
from kb.db import site_values
from kb.db.conditions import among
from kb.db.database import Row
from kb.db.tables.content import documents, passages, vectors

MAX_TEXT = 250  # characters; small models read no further
BATCH = 256  # passages

_TEXTS = select(*passages.c["id", "section", "text", "item_class"], documents.c.title).join(documents)


def ids_after(connection: Connection, after: int, limit: int | None = None) -> list[int]:
    query = select(passages.c.id).where(passages.c.id > after).order_by(passages.c.id)
    return list(connection.scalars(query.limit(limit)))


def texts(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    """Return what the model reads of each passage."""
    return {row.id: _text(row) for row in connection.execute(_TEXTS.where(among(passages.c.id, ids)))}


def _text(row: Row) -> str:
    if row.item_class:
        return stored_fold(without_trailer(row.text)[:MAX_TEXT])
    heading = row.section.rpartition("\n")[2] or row.title
    return stored_fold(f"{heading} {row.text}"[:MAX_TEXT])


class StoredVectors:
    def __init__(self, model: str) -> None:
        self.model = model

    def digest(self, text: str) -> str:
        return blake2b(f"{self.model}\n{text}".encode(), digest_size=12).hexdigest()

    def of_texts(self, connection: Connection, wanted: Collection[str]) -> dict[str, NDArray[np.float16]]:
        by_digest = {self.digest(text): text for text in wanted}
        rows = connection.execute(select(vectors).where(among(vectors.c.digest, by_digest)))
        return {by_digest[digest]: np.frombuffer(data, np.float16) for digest, data in rows}

    def of_passages(self, connection: Connection, ids: Collection[int]) -> dict[int, NDArray[np.float16]]:
        by_id = texts(connection, ids)
        found = self.of_texts(connection, by_id.values())
        return {passage: found[text] for passage, text in by_id.items() if text in found}

    def dimensions(self, connection: Connection) -> int | None:
        """Passages are embedded oldest first, so the oldest tell how long the vectors are, if there are any."""
        return next(map(len, self.of_passages(connection, ids_after(connection, 0, BATCH)).values()), None)

    def add(self, connection: Connection, new: Mapping[str, Vectors]) -> None:
        rows = [{"digest": self.digest(text), "data": one.astype(np.float16).tobytes()} for text, one in new.items()]
        connection.execute(insert(vectors), rows)

    def keep_only(self, connection: Connection, digests: set[str]) -> None:
        unused = set(connection.scalars(select(vectors.c.digest))) - digests
        connection.execute(delete(vectors).where(among(vectors.c.digest, unused)))

    def last_embedded(self, connection: Connection) -> int:
        """Return the id up to which every passage has been given to the model."""
        return site_values.get(connection, f"embedded {self.model}") or 0

    def set_last_embedded(self, connection: Connection, passage_id: int) -> None:
        site_values.put(connection, f"embedded {self.model}", passage_id)
