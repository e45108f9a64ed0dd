"""Divide an entry into the sentences that a quote is made of. Code is never divided."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from indexer.text.analysis import sentence_spans
from kb.search.quoting import wording
from kb.search.quoting.extent import MAX_ENTRY
from kb.search.quoting.leaves import Leaf, introductions
from kb.views import Span

MAX_QUOTE = 200
ELLIPSIS = "…"
_MAX_TITLE = 60
_SENTENCE_END = re.compile(r"[。！？；.!?;][”」』）]?\s*$")
_CLAUSE_ENDS = ("。", "；", "，", ". ", "; ", ", ", "、", " ")


@dataclass(slots=True)
class Sentence:
    leaf: int
    start: int  # in its leaf's text
    text: str  # with the space that parts it from the next
    is_code: bool
    leads_in: bool  # it only announces what follows
    part: wording.Part | None
    literals: list[Span]  # the code in `text`

    def shortened(self, limit: int) -> str:
        return shortened(self.text, limit, self.literals, self.is_code)


def shortened(text: str, limit: int, literals: list[Span] | None = None, is_code: bool = False) -> str:
    """The start of the text, up to the end of a line or a clause outside code. It is empty if there is none."""
    if len(text.rstrip()) <= limit:
        return text.rstrip()
    for mark in ("\n",) if is_code else _CLAUSE_ENDS:
        ends = [found.end() for found in re.finditer(re.escape(mark), text[: max(limit - 1, 0)])]
        ends = [end for end in ends if not any(first < end < last for first, last in literals or ())]
        ends = [end for end in ends if not text[:end].rstrip().endswith("\\")]  # The command goes on in the next line.
        if ends and (ends[-1] > 0.6 * limit or mark in "\n "):
            return text[: ends[-1]].rstrip() + ELLIPSIS
    return ""


def sentences_of(leaves: list[Leaf]) -> list[Sentence]:
    sentences: list[Sentence] = []
    part = None
    for n, leaf in enumerate(leaves):
        literals = _literal_spans(leaf)
        starts = list(_starts(leaf.text, literals)) if leaf.role == "prose" and len(leaf.text) <= MAX_ENTRY else [0]
        for start, end in zip(starts, [*starts[1:], len(leaf.text)], strict=True):
            text = leaf.text[start:end] + "\n" * (end == len(leaf.text))
            inside = [(first - start, last - start) for first, last in literals if start <= first < end]
            is_code = leaf.role == "code" or any("\n" in text[first:last] for first, last in inside)
            if not is_code and (start == 0 or leaf.text[start - 1] == "\n"):
                is_topic = leaf.role == "heading" and not wording.names_a_part(leaf.text)
                part = None if is_topic else wording.part_opened_by(text.strip()) or part
            if leaf.text and not (n == 0 and leaf.role == "heading" and len(leaves) > 1):
                announces = wording.leads_in(text) or wording.is_bare_label(text.strip()) or _is_title(leaves, n)
                leads_in = announces and not is_code
                sentences.append(Sentence(n, start, text, is_code, leads_in, part, [] if is_code else inside))
    return sentences


def _is_title(leaves: list[Leaf], n: int) -> bool:
    """Whether the leaf is a heading, or the few words that name a list item of several paragraphs."""
    leaf = leaves[n]
    goes_on = n + 1 < len(leaves) and leaves[n + 1].items[: len(leaf.items)] == leaf.items
    opens_item = bool(leaf.items) and (n == 0 or leaves[n - 1].items != leaf.items)
    is_name = len(leaf.text) <= _MAX_TITLE and not _SENTENCE_END.search(leaf.text)
    return leaf.role == "heading" or (opens_item and goes_on and is_name)


def _literal_spans(leaf: Leaf) -> list[Span]:
    spans, start = [], 0
    for literal in leaf.literals:
        if literal and (at := leaf.text.find(literal, start)) >= 0:
            spans.append((at, start := at + len(literal)))
    return spans


def _starts(text: str, literals: list[Span]) -> Iterator[int]:
    """Ranking cuts a long sentence at any space, but a quote may start within one only after a comma in its prose."""
    yield 0
    for start, _ in sentence_spans(text)[1:]:
        before = text[max(start - 4, 0) : start]
        is_break = before.endswith(("\n", "，", "、", "：", ", ")) or _SENTENCE_END.search(before)
        if is_break and not any(first < start < last for first, last in literals):
            yield start + (text[start] == " ")


def conditions_of(sentences: list[Sentence], leaves: list[Leaf], n: int) -> set[int]:
    """The earlier sentences without which sentence `n` would mislead."""
    own, found = sentences[n], set(_condition_in_paragraph(sentences, n))
    for leaf in introductions(leaves, own.leaf):
        if not (members := [m for m in range(n) if sentences[m].leaf == leaf]):
            continue
        items = leaves[leaf].items
        if items and items == leaves[own.leaf].items[: len(items)] and (leaf == 0 or leaves[leaf - 1].items != items):
            found.add(members[0])  # An item's first words say which case the rest of it is about.
        last = members[-1]
        if wording.condition_in(sentences[last].text) or (own.is_code and leaf == own.leaf - 1):
            found.add(last)
        found.update(_condition_in_paragraph(sentences, last))
    return {m for m in found if not wording.is_bare_label(sentences[m].text.strip())}


def _condition_in_paragraph(sentences: list[Sentence], n: int) -> Iterator[int]:
    """A condition holds until its paragraph ends or states another."""
    for m in range(n, -1, -1):
        if sentences[m].leaf != sentences[n].leaf:
            return
        if not sentences[m].is_code and wording.condition_in(sentences[m].text):
            yield from [m] if m < n else []
            return
