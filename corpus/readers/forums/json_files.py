"""Spool the objects in files saved from a forum's API."""

from collections.abc import Callable, Iterator
from typing import Any

from corpus.files import File
from corpus.model import Notice
from corpus.readers.toolkit.faults import each_file, one_record
from corpus.readers.toolkit.json_objects import json_objects

Object = dict[str, Any]


def load(files: list[File], add: Callable[[str, Object], None]) -> Iterator[Notice]:
    """Give `add` each object with its file's name, and report those that it can't take."""

    def added(file: File, item: Object) -> Iterator[Notice]:
        add(file.name, item)
        yield from ()

    def notices(file: File) -> Iterator[Notice]:
        for found in json_objects(file):
            yield from [found] if isinstance(found, Notice) else one_record(added(file, found[1]), found[0])

    return each_file(files, notices)


def scalars(item: Object) -> Object:
    """The values that SQLite can hold."""
    return {
        key: value
        for key, value in item.items()
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63)
    }
