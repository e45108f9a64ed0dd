"""Where in a text, as written, a plan's concepts stand."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.analysis import Token, is_han, joined, latin_terms, tokens
from indexer.concepts import Concept, Form
from indexer.folding import fold

Span = tuple[int, int]
_FAINT = 0.45  # weaker alternatives help ranking, but would puzzle a reader


class Mark(NamedTuple):
    start: int
    end: int
    concept: int
    form: Form
    is_part: bool


class Highlighter:
    def __init__(self, concepts: list[Concept]) -> None:
        self._by_first: dict[str, list[tuple[int, Form, bool]]] = {}
        self._chinese: list[tuple[int, Form, bool]] = []
        for n, concept in enumerate(concepts):
            forms = [(form, False) for form in concept.forms]
            forms += [(form, True) for part, _ in concept.parts if len(part.key) > 1 for form in part.forms]
            for form, is_part in forms:
                own = form.key == concept.key
                if form.leaf.weight < _FAINT or (len(form.key) == 1 and not own):
                    continue
                if is_han(form.key) and " " not in form.key:
                    self._chinese.append((n, form, is_part))
                else:
                    self._by_first.setdefault(form.key.split()[0], []).append((n, form, is_part))
        self._mixed = [
            (n, form, is_part, re.compile("".join(_pattern(token) for token in form.key.split())[:-2], re.IGNORECASE))
            for entries in self._by_first.values()
            for n, form, is_part in entries
            if any(map(is_han, form.key))
        ]

    def marks(self, text: str) -> Iterator[Mark]:
        folded = fold(text)
        for n, form, is_part in self._chinese:
            at = folded.find(form.key)
            while at >= 0:
                yield Mark(at, at + len(form.key), n, form, is_part)
                at = folded.find(form.key, at + len(form.key))
        for n, form, is_part, pattern in self._mixed:
            yield from (Mark(*found.span(), n, form, is_part) for found in pattern.finditer(folded))
        if self._by_first:
            yield from self._latin_marks(folded, [token for token in tokens(folded) if not is_han(token.text)])

    def _latin_marks(self, text: str, latin: list[Token]) -> Iterator[Mark]:
        for at, token in enumerate(latin):
            written = text[token.start : token.end]
            for n, form, is_part in self._by_first.get(token.text, ()):
                run = latin[at : at + form.key.count(" ") + 1]
                if " ".join(one.text for one in run) == form.key and run[-1].end - token.start < len(form.key) + 12:
                    yield Mark(token.start, run[-1].end, n, form, is_part)
            terms = dict.fromkeys(latin_terms(written)[1], token.end)
            if at + 1 < len(latin) and (after := latin[at + 1]).start - token.end <= 2:
                terms[joined([written, text[after.start : after.end]])] = after.end
            for term, end in terms.items():
                found = self._by_first.get(term, ())
                yield from (Mark(token.start, end, *entry) for entry in found if entry[1].key == term)

    def spans(self, text: str) -> list[Span]:
        return merged((mark.start, mark.end) for mark in self.marks(text))


def _pattern(token: str) -> str:
    return f"{token} ?" if is_han(token) else f"(?<![a-z0-9]){re.escape(token)}[a-z]{{0,3}} ?"


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
