"""Spool the objects in files saved from a forum's API."""

from collections.abc import Callable, Iterator
from typing import Any

from corpus.files import File
from corpus.model import Notice
from corpus.readers.toolkit.faults import one_file, one_record
from corpus.readers.toolkit.json_objects import json_objects

Object = dict[str, Any]


def load(file: File, add: Callable[[Object], None]) -> Iterator[Notice]:
    """Give `add` each object of the file, and report those that it can't take."""

    def added(item: Object) -> Iterator[Notice]:
        add(item)
        yield from ()

    def notices() -> Iterator[Notice]:
        for found in json_objects(file):
            yield from [found] if isinstance(found, Notice) else one_record(added(found[1]), found[0])

    yield from one_file(notices(), file)
    file.forget_sample()


def scalars(item: Object) -> Object:
    """The values that SQLite can hold."""
    return {
        key: value
        for key, value in item.items()
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63)
    }
