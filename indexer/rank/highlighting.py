"""Find where a plan's concepts occur in the original text, so that they can be highlighted."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from indexer.query.concepts import Concept, Variant
from indexer.text.analysis import following_run, is_han, joined, run_terms, runs_at, stem
from indexer.text.folding import INVISIBLE, fold, unaccented, without_invisibles

Span = tuple[int, int]
_FAINT = 0.45  # Weaker variants help ranking, but highlighting them would puzzle a reader.

Wanted = tuple[int, Variant, bool]  # the fields of a mark that follow its span


class Mark(NamedTuple):
    start: int
    end: int
    concept: int
    variant: Variant
    is_part: bool


class Highlighter:
    def __init__(self, concepts: list[Concept]) -> None:
        self._chinese: list[tuple[str, Wanted]] = []  # with its first run of characters
        self._latin: dict[str, list[Wanted]] = {}  # by its first stem
        for n, concept in enumerate(concepts):
            for han, first, variant, is_part in _shown_variants(concept):
                if han:
                    self._chinese.append((han, (n, variant, is_part)))
                else:
                    self._latin.setdefault(first, []).append((n, variant, is_part))

    def marks(self, text: str) -> list[Mark]:
        return self.marks_in([text])[text]

    def marks_in(self, texts: Iterable[str]) -> dict[str, list[Mark]]:
        """One pass over all the texts costs little more than a pass over one."""
        distinct = list(set(texts))
        whole, starts = "\n".join(distinct), [0, *accumulate(len(text) + 1 for text in distinct)]
        folded = fold(without_invisibles(whole))
        gaps = [found.start() - n for n, found in enumerate(INVISIBLE.finditer(whole))]  # as offsets in `folded`
        marks: list[list[Mark]] = [[] for _ in distinct]
        for start, end, wanted in chain(self._in_chinese(folded), self._in_latin(folded)):
            if gaps:
                start, end = start + bisect(gaps, start), end + bisect(gaps, end - 1)
            n = bisect(starts, start) - 1
            marks[n].append(Mark(start - starts[n], end - starts[n], *wanted))
        return dict(zip(distinct, marks, strict=True))

    def spans(self, text: str) -> list[Span]:
        return merged(self.marks(text))

    def _in_chinese(self, folded: str) -> Iterator[tuple[int, int, Wanted]]:
        for han, wanted in self._chinese:
            if (at := folded.find(han)) >= 0 and han != wanted[1].key:
                yield from ((*found.span(), wanted) for found in _mixed(wanted[1].key).finditer(folded))
                continue
            while at >= 0:
                yield at, at + len(han), wanted
                at = folded.find(han, at + len(han))

    def _in_latin(self, folded: str) -> Iterator[tuple[int, int, Wanted]]:
        for run in self._likely_runs(folded):
            written, (start, end) = run[0], run.span()
            for wanted in self._latin.get(term := stem(written), ()):
                if stop := end if wanted[1].key == term else _phrase_end(run, wanted[1].key.split()[1:]):
                    yield start, stop, wanted
            terms = dict.fromkeys(run_terms(written), end)
            if after := following_run(run):
                terms[joined((written, after[0]))] = after.end()
            for term in terms.keys() & self._latin:
                yield from ((start, terms[term], wanted) for wanted in self._latin[term] if wanted[1].key == term)

    def _likely_runs(self, folded: str) -> Iterator[re.Match[str]]:
        """Stemming changes only a word's end, so only words that hold a term's start need to be analysed."""
        lowered, places = unaccented(folded).lower(), []
        for start in {term.replace("\u0307", "")[: 2 + (len(term) > 4)] for term in self._latin}:
            at = lowered.find(start)
            while at >= 0:
                if not (at and folded[at - 1].islower() and folded[at].islower()):
                    places.append(at)
                at = lowered.find(start, at + 1)
        return runs_at(folded, sorted(places))


@lru_cache(4096)
def _shown_variants(concept: Concept) -> list[tuple[str, str, Variant, bool]]:
    """List each variant to highlight, after its first Chinese token and first token, and say if it is of a part."""
    shown = []
    for owner in (concept, *[part for part, _ in concept.parts if len(part.key) > 1]):
        for variant in reversed(owner.variants):
            if variant.leaf.weight >= _FAINT and (len(variant.key) > 1 or variant.key == concept.key):
                words = variant.key.split()
                shown.append((next(filter(is_han, words), ""), words[0], variant, owner is not concept))
    return shown


def _phrase_end(run: re.Match[str], rest: list[str]) -> int:
    """Return the offset at which the phrase ends if the stems in `rest` follow this run, and otherwise 0."""
    for word in rest:
        if not (after := following_run(run)) or stem(after[0]) != word:
            return 0
        run = after
    return run.end()


@lru_cache(1024)
def _mixed(key: str) -> re.Pattern[str]:
    """Build a pattern for a variant that mixes Chinese and Latin, such as "8 卡" or "hang 住"."""
    parts = [one if is_han(one) else f"(?<![a-z0-9]){re.escape(one)}[a-z]{{0,3}}" for one in key.split()]
    return re.compile(" ?".join(parts), re.IGNORECASE)


def merged(marks: list[Mark]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted((mark.start, mark.end) for mark in marks):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
