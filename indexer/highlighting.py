"""Where in a text, as written, a plan's concepts stand."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from indexer.analysis import Token, is_han, joined, latin_stretches, run_terms, tokens
from indexer.concepts import Concept, Form
from indexer.folding import fold

Span = tuple[int, int]
_LONGEST_PHRASE = 12  # words
_FAINT = 0.45  # weaker alternatives help ranking, but would puzzle a reader


class Mark(NamedTuple):
    start: int
    end: int
    concept: int
    form: Form
    is_part: bool


class _Wanted(NamedTuple):
    concept: int
    form: Form
    is_part: bool


class Highlighter:
    def __init__(self, concepts: list[Concept]) -> None:
        self._chinese: list[tuple[str, _Wanted]] = []  # with its first run of characters
        self._latin: dict[str, list[_Wanted]] = {}  # by its first stem
        for n, concept in enumerate(concepts):
            for han, first, form, is_part in _shown_forms(concept):
                if han:
                    self._chinese.append((han, _Wanted(n, form, is_part)))
                else:
                    self._latin.setdefault(first, []).append(_Wanted(n, form, is_part))
        # Stemming changes only a word's end, so text without these needn't be analysed.
        self._starts = {term[: 2 + (len(term) > 4)] for term in self._latin}

    def marks(self, text: str) -> list[Mark]:
        folded = fold(text)
        marks: list[Mark] = []
        for han, wanted in [pair for pair in self._chinese if pair[0] in folded]:
            if han != wanted.form.key:
                marks += [
                    Mark(found.start(), found.end(), *wanted) for found in _mixed(wanted.form.key).finditer(folded)
                ]
                continue
            at = folded.find(han)
            while at >= 0:
                marks.append(Mark(at, at + len(han), *wanted))
                at = folded.find(han, at + len(han))
        firsts, lowered = self._latin.keys(), folded.lower()
        starts = [start for start in self._starts if start in lowered]
        last = max(map(lowered.rfind, starts), default=-1)
        for stretch in latin_stretches(folded) if starts else ():
            if stretch.start() > last:
                break
            lowered = stretch[0].lower()
            for term, start, end, following in _places(stretch[0]) if any(map(lowered.__contains__, starts)) else ():
                if term in firsts:
                    at = stretch.start()
                    for wanted in self._latin[term]:
                        if stop := end if wanted.form.key == term else _phrase_end(wanted.form.key, following):
                            marks.append(Mark(at + start, at + stop, *wanted))
        return marks

    def spans(self, text: str) -> list[Span]:
        return merged((mark.start, mark.end) for mark in self.marks(text))


@lru_cache(4096)
def _shown_forms(concept: Concept) -> list[tuple[str, str, Form, bool]]:
    """Each with its first Chinese token if it has one, its first token, and whether it is a part's."""
    forms = [(form, False) for form in concept.forms]
    forms += [(form, True) for part, _ in concept.parts if len(part.key) > 1 for form in part.forms]
    return [
        (next(filter(is_han, form.key.split()), ""), form.key.partition(" ")[0], form, is_part)
        for form, is_part in {(form.key, is_part): (form, is_part) for form, is_part in reversed(forms)}.values()
        if form.leaf.weight >= _FAINT and (len(form.key) > 1 or form.key == concept.key)
    ]


@lru_cache(2**14)
def _places(stretch: str) -> list[tuple[str, int, int, list[Token]]]:
    """Every term of a stretch of Latin words, where it stands, and the tokens from there on."""
    found = list(tokens(stretch))
    places = []
    for n, token in enumerate(found):
        places.append((token.text, token.start, token.end, found[n : n + _LONGEST_PHRASE]))
        written = stretch[token.start : token.end]
        places += [(term, token.start, token.end, []) for term in run_terms(written)]
        for after in found[n + 1 : n + 2]:
            places.append((joined([written, stretch[after.start : after.end]]), token.start, after.end, []))
    return places


def _phrase_end(key: str, following: list[Token]) -> int:
    run = following[: key.count(" ") + 1]
    return run[-1].end if " ".join([token.text for token in run]) == key else 0


@lru_cache(1024)
def _mixed(key: str) -> re.Pattern[str]:
    """For a form such as "8 卡" or "hang 住"."""
    parts = [one if is_han(one) else f"(?<![a-z0-9]){re.escape(one)}[a-z]{{0,3}}" for one in key.split()]
    return re.compile(" ?".join(parts), re.IGNORECASE)


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
