"""Jiehuo's own format: JSON Lines, one document a line."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson

from corpus import damaged_json
from corpus.fields import document_from
from corpus.files import MAX_TEXT_BYTES, File
from corpus.model import Notice, Outcome, Record, Unreadable
from corpus.readers.toolkit.json_objects import json_objects

_JSON = re.compile(r'(?://.*\n)*+\[?\s*\{\s*"|\[\s*\]\s*\Z|\{\s*\}\s*$', re.MULTILINE)
_AFTER_A_STRAY_LINE = re.compile(r'.*\n\{[ \t]*".*"body" ?:')
# Unless its first line stops between two fields, and the next goes on with them.
_ONE_A_LINE = re.compile(r'\{[ \t]*["}](?!.*[,\[{][ \t]*\n(?:\s+|"))')


def recognises(file: File) -> bool:
    # Any JSON that no other reader wants is judged as ours, so that it gets a message and is not read as prose.
    return bool(_JSON.match(file.head) or _AFTER_A_STRAY_LINE.match(file.head))


def read(file: File) -> Iterator[Record]:
    titles: Counter[str] = Counter()
    is_lines = _ONE_A_LINE.match(file.head) or _AFTER_A_STRAY_LINE.match(file.head)
    for place, value in _lines(file) if is_lines else _whole(file):
        if isinstance(value, Notice):
            yield value
            continue
        try:
            document = document_from(value)
        except Unreadable as error:
            yield Notice(Outcome.SKIPPED, error.cause, place)
            continue
        if document.id is None:
            titles[document.title] += 1
            document.id = f"{document.title}#{titles[document.title]}"
        yield document


def _lines(file: File) -> Iterator[tuple[str, Any]]:
    with file.stream() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_TEXT_BYTES), ""), 1):
            place = f"line {number}"
            if len(line) == MAX_TEXT_BYTES:
                raise Unreadable(f"a line longer than {MAX_TEXT_BYTES >> 20} MB; the rest was not read", place)
            if line.isspace():
                continue
            try:
                yield place, orjson.loads(line)
            except orjson.JSONDecodeError:
                yield from _salvaged(line.lstrip("\ufeff"), place)


def _salvaged(line: str, place: str) -> Iterator[tuple[str, Any]]:
    try:
        value, repaired = damaged_json.load(line)
        orjson.dumps(value)  # half of a surrogate pair is valid JSON, but not text
    except Unreadable as error:
        yield place, Notice(Outcome.SKIPPED, error.cause, place)
    except orjson.JSONEncodeError as error:
        yield place, Notice(Outcome.SKIPPED, f"damaged JSON: {error}", place)
    else:
        if repaired:
            yield place, Notice(Outcome.REPAIRED, damaged_json.REPAIRED, place)
        yield place, value


def _whole(file: File) -> Iterator[tuple[str, Any]]:
    """Records saved as one JSON array, or one record over several lines."""
    try:
        text = file.text()
    except Unreadable:
        if not file.head.startswith("["):
            raise
        # Too large to repair, but a list of records has no limit.
        yield from ((one.place, one) if isinstance(one, Notice) else one for one in json_objects(file))
        return
    value, repaired = damaged_json.load(text)
    if repaired:
        yield "", Notice(Outcome.REPAIRED, damaged_json.REPAIRED)
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            orjson.dumps(record)
        except orjson.JSONEncodeError as error:
            record = Notice(Outcome.SKIPPED, f"damaged JSON: {error}", f"record {number}")
        yield f"record {number}", record
