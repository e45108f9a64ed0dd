"""The objects in files saved from a forum's API."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from corpus import damaged_json
from corpus.files import File
from corpus.model import Notice, Outcome, Unreadable

Object = dict[str, Any]


def load(file: File, add: Callable[[Object], None]) -> Iterator[Notice]:
    """Give `add` each object of the file: one, an array of them, or several of either in a row."""
    try:
        values, repaired = _values(file.text())
    except Unreadable as error:
        yield Notice(Outcome.SKIPPED, error.cause, error.place, file.name)
        return
    if repaired:
        yield Notice(Outcome.REPAIRED, damaged_json.REPAIRED, file=file.name)
    items = (item for value in values for item in _items(value))
    for number, item in enumerate(items, 1):
        try:
            add(item)
        except (LookupError, TypeError, ValueError, AttributeError):
            yield Notice(Outcome.SKIPPED, "a record with missing or malformed values", f"record {number}", file.name)


def scalars(item: Object) -> Object:
    """The values that SQLite can hold. JSON can also spell half a character, or a number beyond 64 bits."""
    return {
        key: value.encode(errors="replace").decode() if isinstance(value, str) else value
        for key, value in item.items()
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63)
    }


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict) and "result" in value:  # the envelope of V2EX's second API
        value = value["result"]
    return value if isinstance(value, list) else [value]


def _values(text: str) -> tuple[list[Any], bool]:
    decoder, values, at = json.JSONDecoder(), [], 0
    text = text.strip()
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            while text[at : at + 1].isspace():
                at += 1
    except (json.JSONDecodeError, RecursionError):
        value, repaired = damaged_json.load(text)
        return [value], repaired
    return values, False
