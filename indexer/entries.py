"""A passage as an engine stores it, and as ranking gets it back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import orjson

from indexer.engines.protocol import Entry
from indexer.lexicon import components, learned_synonyms
from indexer.text.analysis import Analysed, Analyser, sentence_spans
from indexer.text.folding import fold, stored_fold
from indexer.text.ticket_wording import is_form_heading

Facets = tuple[tuple[str, str], ...]  # name, value

PUBLIC = "public"
ITEM, PROSE = "item", "prose"  # Every entry has one of these labels. An item is a line of a release note.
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
    OBSOLETE = 64  # marked obsolete by staff, or closed as a duplicate


@dataclass(slots=True)
class PassageText:
    """A passage to be indexed."""

    id: int
    document: int
    headings: tuple[str, ...]  # the title, then those of its section
    text: str
    traits: int
    public: bool
    facets: Facets
    group: str | None  # Passages with the same group repeat one item of release notes, and are shown as one hit.
    version: str | None = None  # the release that an item belongs to
    component: str | None = None  # as an item's heading names it
    issue: int | None = None  # the known issue that it tells of
    hints: Sequence[str] = ()  # These other wordings find the passage, but are never shown.


class Candidate(NamedTuple):
    """A passage that the engine found, ready to be rescored.

    `rows` has one line each for the context (the product and outer headings), the nearest heading, every sentence
    and every hint. A row holds its tokens, a tab, and then the words that were derived from them.
    """

    id: int
    document: int
    traits: int
    group: str | None
    section: int  # a checksum of its heading
    facets: str  # a line each: name, tab, value
    version: str | None
    components: list[str]  # the names of what an item of a release note is about
    issue: int | None
    lengths: list[int]  # of each row, in words
    rows: bytes


@lru_cache(4096)
def label(facet: str, value: str) -> str:
    return f"{facet}:{'_'.join(stored_fold(value).lower().split())[:100]}"


def document_word(document: int) -> str:
    """Return a term that is added to all of a document's passages, and that no text can produce."""
    return f"#{document}"


def passage_word(passage: int) -> str:
    return f"%{passage}"


def issue_word(issue: int) -> str:
    """Return a term that is added to the items of release notes that tell of a known issue."""
    return f"!{issue}"


def indexed_text(text: str) -> str:
    """Blank out credits such as @name, which would dilute a short line. Offsets are unchanged."""
    return _CREDIT.sub(lambda credit: " " * len(credit[0]), text) if "@" in text else text


@lru_cache(256)
def _headings(product: str, headings: tuple[str, ...], analyser: Analyser) -> tuple[Analysed, Analysed, int, int]:
    """Return the rows for the context and the nearest heading, that heading's trait, and its checksum."""
    # Under a heading such as "Steps to reproduce", it is the heading above that says what the passage is about.
    telling = (n for n in range(len(headings) - 1, 0, -1) if not is_form_heading(fold(headings[n][:100])))
    nearest = next(telling, 0)
    context = [product] * (product not in headings[0]) + [*headings[:nearest], *headings[nearest + 1 :]]
    line, *_ = heading = analyser.analyse(folded := fold(headings[nearest]))
    asks = Trait.UNDER_QUESTION.value if _ASKS.search(folded) else 0
    return analyser.analyse(fold(" / ".join(context))), heading, asks, crc32(line.encode())


@lru_cache(1024)
def _labels(facets: Facets, public: bool) -> tuple[str, str, str]:
    """Return the labels that the engine filters by, the facets as lines for counting, and the product's name."""
    labels = [label(*facet) for facet in facets] + [PUBLIC] * public
    for version in (value for facet, value in facets if facet == "version"):
        labels += [label("version", version[: stop.start()]) for stop in re.finditer("[.-]", version)]
    counted = "\n".join(f"{name}\t{' '.join(value.split())}" for name, value in facets)
    return " ".join(labels), counted, dict(facets).get("product", "")


def make_entry(passage: PassageText, analyser: Analyser) -> Entry:
    labels, facets, product = _labels(passage.facets, passage.public)
    context, heading, asks, checksum = _headings(product, passage.headings, analyser)
    text = fold(indexed_text(passage.text))
    rows = [context, heading]
    rows += [analyser.analyse(text[start:end]) for start, end in sentence_spans(passage.text)]
    rows += [analyser.analyse(fold(hint)) for hint in passage.hints[:_MAX_HINTS]]
    lines, words, atoms, chinese, lengths = zip(*rows, strict=True)
    words += (document_word(passage.document), passage_word(passage.id))
    words += tuple(learned_synonyms.terms(text, analyser)) if "(" in text else ()
    names: list[str] = []
    if passage.group:
        names = [*components.names_in_heading(passage.component or "", product), *components.names_in_item(text)]
        words += tuple(map(components.marker, {*names, *components.names_in_heading(product)}))
        words += (issue_word(passage.issue),) if passage.issue else ()
    labels = " ".join([labels, ITEM if passage.group else PROSE, *map(components.marker, names)])
    about = (passage.id, passage.document, passage.traits | asks, passage.group, checksum, facets)
    about_release = (passage.version, names, passage.issue)
    payload = b"%s\n%s" % (orjson.dumps((*about, *about_release, lengths)), "".join(lines).encode())
    return Entry(passage.document, " ".join(words), " | ".join(atoms), " ".join(chinese), labels, payload)


def candidate(payload: bytes) -> Candidate:
    about, _, rows = payload.partition(b"\n")
    return Candidate._make((*orjson.loads(about), rows))
