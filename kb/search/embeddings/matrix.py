"""A file with a row for each passage, in order of id, which every process of a machine maps into memory.

It is a copy of what the database holds, and is safe to delete. A passage's text never changes and its id is never
reused, so new passages are appended, and a row is rewritten only when its vector arrives.
"""

import logging
import os
import secrets
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from kb.db import locks, site_values
from kb.db.database import Database
from kb.db.tables.content import passages
from kb.search.embeddings.stored import StoredVectors, ids_after

Rows = NDArray[np.void]

# A vector is its row's bytes times its row's scale. These two scales mark rows that have no vector.
_WAITING = -1  # The model has not been given the passage yet.
_NO_VECTOR = 0  # The model rejected the passage, or it was deleted first.
_STEP = 10_000  # rows; few enough for a search to wait for
_STAMP = "vectors stamp"


def discard(connection: Connection) -> None:
    """Make every machine start a new file. Call this when passages that it may hold get other texts or vectors."""
    site_values.put(connection, _STAMP, secrets.token_hex(8))


class Matrix:
    def __init__(self, folder: Path, database: Database, stored: StoredVectors) -> None:
        self._folder = folder
        self._database = database
        self._stored = stored
        self._complete: tuple[object, Rows | None] = (None, None)  # with the state of the database that it is for

    def rows(self) -> Rows | None:
        """Return the rows, after one step of catching up with the database, or None if there are no vectors."""
        return self._step()[0]

    def catch_up(self) -> None:
        while self._step()[1]:
            pass

    def _step(self) -> tuple[Rows | None, bool]:
        """Return the rows, and whether another step would add to them."""
        with self._database.read() as connection:
            stamp = (self._stored.model, site_values.get(connection, "id"), site_values.get(connection, _STAMP))
            embedded = self._stored.last_embedded(connection)
            state = (stamp, embedded, connection.scalar(select(func.max(passages.c.id))))
            known, rows = self._complete
            if state == known:
                return rows, False
            if not (dimensions := self._stored.dimensions(connection)):
                self._complete = (state, None)
                return None, False
            file = self._folder / f"{blake2b(repr(stamp).encode(), digest_size=8).hexdigest()}-{dimensions}.rows"
            layout = np.dtype([("id", "i8"), ("scale", "f4"), ("bytes", "i1", (dimensions,))], align=True)
            try:
                self._folder.mkdir(exist_ok=True)
                with locks.file_lock(self._folder, "write", wait=0):
                    more = self._write(connection, file, layout, embedded)
                    rows = _mapped(file, layout)
            except (locks.Busy, OSError) as error:
                if isinstance(error, OSError):
                    logging.getLogger(__name__).warning("can't add to the file of vectors: %s", error)
                return _mapped(file, layout), False
        if not more:
            self._complete = (state, rows)
        return rows, more

    def _write(self, connection: Connection, file: Path, layout: np.dtype[Any], embedded: int) -> bool:
        rows = _mapped(file, layout)
        # Deleted passages keep their rows, so start again once they are most of a large file.
        if not len(rows) or (len(rows) > _STEP and len(rows) > 2 * _count(connection)):
            for old in self._folder.glob("*.rows"):
                old.unlink()
            rows = rows[:0]
        due = np.flatnonzero(rows["scale"][: np.searchsorted(rows["id"], embedded, "right")] == _WAITING)[:_STEP]
        if len(due):
            filled = self._read(connection, rows["id"][due].tolist(), layout, embedded)
            writable = np.memmap(file, layout, "r+", shape=len(rows))
            writable["bytes"][due] = filled["bytes"]
            writable["scale"][due] = filled["scale"]  # Readers take no lock, so this comes last.
            writable.flush()
        if new := ids_after(connection, int(rows["id"][-1]) if len(rows) else 0, _STEP - len(due)):
            with file.open("ab") as out:
                out.truncate(rows.nbytes)  # A killed writer may have left part of a row.
                out.write(self._read(connection, new, layout, embedded).tobytes())
                out.flush()
                os.fsync(out.fileno())
        return len(due) + len(new) == _STEP

    def _read(self, connection: Connection, ids: list[int], layout: np.dtype[Any], embedded: int) -> Rows:
        rows = np.zeros(len(ids), layout)
        rows["id"] = ids
        rows["scale"] = np.where(rows["id"] > embedded, _WAITING, _NO_VECTOR)
        found = self._stored.of_passages(connection, ids)
        if usable := {passage: vector for passage, vector in found.items() if vector.shape == layout["bytes"].shape}:
            vectors = np.nan_to_num(np.array(list(usable.values()), np.float32))
            scales = np.abs(vectors).max(axis=1) / 127
            places = np.searchsorted(ids, list(usable))
            rows["bytes"][places] = np.rint(vectors / np.maximum(scales, 1e-9)[:, None])
            rows["scale"][places] = scales
        return rows


def _count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(passages)) or 0


def _mapped(file: Path, layout: np.dtype[Any]) -> Rows:
    try:
        with file.open("rb") as source:
            whole_rows = os.fstat(source.fileno()).st_size // layout.itemsize
            return np.asarray(np.memmap(source, layout, "r", shape=whole_rows))
    except (OSError, ValueError):  # The file is missing or empty.
        return np.zeros(0, layout)
