"""Records held on disk, for joins over exports that don't fit in memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """A list whose items can also be fetched by key. It lives in a nameless file that goes with the process."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript("CREATE TABLE items (key TEXT, value BLOB); CREATE INDEX by_key ON items (key)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._database.close()

    def add(self, key: str, value: T) -> None:
        self._database.execute("INSERT INTO items VALUES (?, ?)", (key, pickle.dumps(value)))

    def __getitem__(self, key: str) -> list[T]:
        rows = self._database.execute("SELECT value FROM items WHERE key = ? ORDER BY rowid", (key,))
        return [pickle.loads(value) for (value,) in rows]

    def __iter__(self) -> Iterator[T]:
        for (value,) in self._database.execute("SELECT value FROM items ORDER BY rowid"):
            yield pickle.loads(value)

    def groups(self) -> Iterator[list[T]]:
        """The items of each key, in the order in which the keys first came."""
        for (key,) in self._database.execute("SELECT key FROM items GROUP BY key ORDER BY min(rowid)"):
            yield self[key]
