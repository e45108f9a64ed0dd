"""A passage as an engine stores it, and as ranking gets it back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import orjson

from indexer import pairs
from indexer.analysis import Analyser, sentence_spans
from indexer.engines.protocol import Entry
from indexer.folding import fold

PUBLIC = "public"
_MAX_HINTS = 20

_CREDIT = re.compile(r"(?<![\w@])@[A-Za-z][\w-]*")
_ASKS = re.compile(r"[?？]|如何|怎么|怎样|为什么|是否|能否|吗|^问题?[:：]|^Q\d*[:：.]")


class Trait(IntFlag):
    """What kind of passage it is, as far as ranking cares."""

    FIX = 1
    CAVEAT = 2  # a known issue or a limitation
    CHANGE = 4  # any other item of a release note
    OPENS_SECTION = 8
    UNDER_QUESTION = 16
    ACCEPTED = 32
    OBSOLETE = 64  # by staff's mark, or as a closed duplicate


@dataclass(slots=True)
class Source:
    """A passage to be indexed."""

    id: int
    document: int
    title: str
    section: Sequence[str]
    text: str
    traits: int
    public: bool
    facets: Sequence[tuple[str, str]]
    group: str | None  # the same for repeats of one line
    hints: Sequence[str] = ()  # other wordings, which find it but are never shown


class Candidate(NamedTuple):
    """`rows` has a line for the context, the heading, each sentence and each hint: its tokens, a tab, its words."""

    id: int
    document: int
    traits: int
    group: str | None
    section: int  # a checksum of its heading
    facets: str  # a line each: name, tab, value
    lengths: list[int]  # of each row, in words
    rows: bytes


def label(facet: str, value: str) -> str:
    return f"{facet}:{'_'.join(fold(value).lower().split())[:100]}"


def document_word(document: int) -> str:
    """A term that all of a document's passages hold, and no text can."""
    return f"#{document}"


def indexed_text(text: str) -> str:
    """Without credits such as @name, which would dilute a short line. Offsets are unchanged."""
    return _CREDIT.sub(lambda credit: " " * len(credit[0]), text) if "@" in text else text


class _Row(NamedTuple):
    line: str
    words: str
    atoms: str
    length: int


def _row(folded: str, analyser: Analyser) -> _Row:
    tokens, words, atoms = analyser.analyse_folded(folded)
    spaced = " ".join(words)
    return _Row(f" {' '.join(tokens)} \t {spaced} \n", spaced, " ".join(atoms), len(words))


@lru_cache(256)
def _heading_row(text: str, analyser: Analyser) -> tuple[_Row, int]:
    """With the trait that it gives the passages under it."""
    folded = fold(text)
    return _row(folded, analyser), Trait.UNDER_QUESTION.value if _ASKS.search(folded) else 0


@lru_cache(1024)
def _labels(facets: tuple[tuple[str, str], ...], public: bool) -> tuple[str, str]:
    """For the engine to filter by, and for counting."""
    labels = [label(*facet) for facet in facets] + [PUBLIC] * public
    for version in (value for facet, value in facets if facet == "version"):
        labels += [label("version", version[: stop.start()]) for stop in re.finditer("[.-]", version)]
    return " ".join(labels), "\n".join(f"{name}\t{' '.join(value.split())}" for name, value in facets)


def make_entry(source: Source, analyser: Analyser) -> Entry:
    *outer, heading = [source.title, *source.section]
    product = [value for facet, value in source.facets if facet == "product" and value not in source.title]
    context, (heading_row, asks) = (
        _heading_row(" / ".join(product + outer), analyser)[0],
        _heading_row(heading, analyser),
    )
    text = fold(indexed_text(source.text))
    rows = [context, heading_row, *[_row(text[start:end], analyser) for start, end in sentence_spans(source.text)]]
    if source.hints:
        rows += [_row(fold(hint), analyser) for hint in source.hints[:_MAX_HINTS]]
    lines, words, atoms, lengths = zip(*rows, strict=True)
    labels, facets = _labels(tuple(source.facets), source.public)
    about = (
        source.id,
        source.document,
        source.traits | asks,
        source.group,
        crc32(heading_row.line.encode()),
        facets,
        lengths,
    )
    extra = (document_word(source.document), *(pairs.terms(text, analyser) if "(" in text else ()))
    payload = b"%s\n%s" % (orjson.dumps(about), "".join(lines).encode())
    return Entry(source.document, " ".join(words + extra), " | ".join(atoms), labels, payload)


def candidate(payload: bytes) -> Candidate:
    about, _, rows = payload.partition(b"\n")
    return Candidate._make((*orjson.loads(about), rows))
