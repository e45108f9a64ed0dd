"""Compare one question's vector with the passages'."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from indexer.embedding.protocol import Vectors
from kb.db.conditions import among
from kb.db.database import Database
from kb.db.tables.content import passages
from kb.search.embeddings.matrix import Rows

Floats = NDArray[np.float64]

_BLOCK = 512  # rows; as many as fit in the processor's cache once they are floats


class Nearness:
    def __init__(self, database: Database, rows: Rows, question: Vectors) -> None:
        self._database = database
        self._rows = rows
        self._question = question

    def cosines(self, passage_ids: Sequence[int]) -> Floats:
        """Return each passage's cosine with the question, or NaN if it has no vector."""
        rows = self._rows[np.searchsorted(self._rows["id"], passage_ids).clip(max=len(self._rows) - 1)]
        return np.where(rows["id"] == passage_ids, self._compare(rows), np.nan)

    def nearest(self, limit: int) -> list[int]:
        """Return every passage that has one of the `limit` closest vectors, closest first, whoever may read it."""
        cosines, reach = self._all, limit
        levels = np.unique(cosines[~np.isnan(cosines)])  # Passages that share a vector have the same cosine.
        while len(levels) and limit > 0:
            places = np.flatnonzero(cosines >= levels[-reach:][0])
            # Deleted passages keep their rows, so reach further until enough others are found.
            places = places[self._exist(self._rows["id"][places])]
            kept = np.unique(cosines[places])[-limit:]
            if len(kept) == limit or reach >= len(levels):
                places = places[np.isin(cosines[places], kept)]
                return self._rows["id"][places[np.argsort(-cosines[places], kind="stable")]].tolist()
            reach *= 2
        return []

    @cached_property
    def _all(self) -> Floats:
        blocks = (self._rows[start : start + _BLOCK] for start in range(0, len(self._rows), _BLOCK))
        return np.concatenate([self._compare(block) for block in blocks])

    def _compare(self, rows: Rows) -> Floats:
        # Unlike a matrix product, `vecdot` rounds every row alike, so equal vectors stay equal.
        products = np.vecdot(rows["bytes"].astype(np.float32), self._question)
        return products * np.where(rows["scale"] > 0, rows["scale"], np.nan).astype(np.float64)

    def _exist(self, ids: NDArray[np.int64]) -> NDArray[np.bool]:
        with self._database.read() as connection:
            found = connection.scalars(select(passages.c.id).where(among(passages.c.id, ids.tolist()))).all()
        return np.isin(ids, found)
