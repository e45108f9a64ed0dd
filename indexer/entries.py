"""A passage as an engine stores it, and as ranking gets it back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple

import orjson

from indexer import pairs
from indexer.analysis import Analyser, atoms_of, sentence_spans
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
    ROW = 8
    OPENS_SECTION = 16
    UNDER_QUESTION = 32
    ACCEPTED = 64
    REPLY = 128
    ASKING = 256  # a thread's opening post
    OBSOLETE = 512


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
    facets: list[list[str]]
    rows: str
    lengths: list[int]  # of each row, in words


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


def _row(text: str, analyser: Analyser) -> _Row:
    tokens, words = analyser.analyse(text)
    key, spaced = " ".join(tokens), " ".join(words)
    return _Row(f" {key} \t {spaced} \n", spaced, " ".join(atoms_of(key)), len(words))


_repeated_row = lru_cache(256)(_row)  # titles and headings


def make_entry(source: Source, analyser: Analyser) -> Entry:
    *outer, heading = [source.title, *source.section]
    product = [value for facet, value in source.facets if facet == "product" and value not in source.title]
    text = indexed_text(source.text)
    rows = [_repeated_row(" / ".join([*product, *outer]), analyser), _repeated_row(heading, analyser)]
    rows += [_row(text[start:end], analyser) for start, end in sentence_spans(source.text)]
    rows += [_row(hint, analyser) for hint in source.hints[:_MAX_HINTS]]
    traits = int(source.traits) | (Trait.UNDER_QUESTION.value if _ASKS.search(fold(heading)) else 0)
    labels = [label(*facet) for facet in source.facets] + [PUBLIC] * source.public
    for version in (value for facet, value in source.facets if facet == "version"):
        labels += [label("version", version[: stop.start()]) for stop in re.finditer("[.-]", version)]
    lines = "".join(row.line for row in rows)
    payload = [source.id, source.document, traits, source.group, source.facets, lines, [row.length for row in rows]]
    words = " ".join([*(row.words for row in rows), *pairs.terms(text, analyser), document_word(source.document)])
    return Entry(source.document, words, " | ".join(row.atoms for row in rows), " ".join(labels), orjson.dumps(payload))


def candidate(payload: bytes) -> Candidate:
    return Candidate(*orjson.loads(payload))
