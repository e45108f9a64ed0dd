"""Find a plan's concepts in the candidates, sentence by sentence, in one pass."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from operator import itemgetter

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from indexer.engines.protocol import Term
from indexer.entries import Candidate
from indexer.query.concepts import Concept, Variant
from indexer.query.planner import Plan
from indexer.text import numerals
from indexer.text.analysis import is_han, needle

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Needles = dict[bytes, float]  # The byte strings to search the rows for, each with its strength.

CONTEXT, HEADING, BODY = 0, 1, 2  # a candidate's first rows
_INSIDE_A_WORD = 0.7  # This scales the strength of a Chinese synonym that is found inside a longer word.
_VERSION_WORDS = ("version", "版本", "版本号")
_VERSION_NUMBER = 0.8
_NEGATORS = ("不", "未", "没", "没有", "无法", "不能", "不会", " not", " cannot")


@dataclass
class Matches:
    """How strongly, from 0 to 1, each row matches. The tables hold the rows of all candidates, one after another."""

    first_rows: Ints
    lengths: Floats  # row
    strength: Floats  # row × concept
    whole: Floats  # row × concept: not counting a concept's parts
    neighbours: Floats  # row × neighbouring pair
    negated: Floats  # row × negated concept: found after a negation

    def __post_init__(self) -> None:
        self.row_counts = np.diff(self.first_rows, append=len(self.strength))
        # These tables have one row for each candidate.
        self.in_context, self.in_heading = (self.strength[self.first_rows + row] for row in (CONTEXT, HEADING))
        body = self.strength.copy()
        body[self.first_rows + CONTEXT] = body[self.first_rows + HEADING] = 0
        self.in_text, self.anywhere = self.best(body), self.best(self.strength)

    def best(self, per_row: Floats) -> Floats:
        """Return the greatest value among each candidate's rows."""
        return np.maximum.reduceat(per_row, self.first_rows)


def _needles(variant: Variant) -> list[tuple[str, float]]:
    strength = variant.leaf.weight
    if not isinstance(variant.leaf, Term):
        return [(needle(variant.key), strength)]
    needles = [(f" {variant.key} ", strength)]
    if is_han(variant.key) and len(variant.key) > 1 and strength < 1:
        needles.append((variant.key, strength * _INSIDE_A_WORD))
    return needles


def match(plan: Plan, candidates: list[Candidate]) -> Matches:
    concepts = plan.concepts
    parts = [(n, part, share) for n, concept in enumerate(concepts) for part, share in concept.parts]
    columns = [*map(_concept_needles, concepts), *[_concept_needles(part) for _, part, _ in parts]]
    for n, concept in enumerate(concepts):
        if plan.asks and concept.key in _VERSION_WORDS:  # "which version" is answered by a number, not by that word
            columns[n] = columns[n] | {b".%d " % digit: _VERSION_NUMBER for digit in range(10)}
    first_neighbour = len(columns)
    columns += [{needle(key).encode(): 1.0} for key in plan.neighbours]
    first_negated = len(columns)
    columns += [_negated_needles(concepts[n]) for n in plan.negated]
    lengths = [one.lengths for one in candidates]
    *first_rows, rows = accumulate(map(len, lengths), initial=0)
    table = _search(b"".join([one.rows for one in candidates]), columns, rows)
    whole, apart = table[:, : len(concepts)], table[:, len(concepts) : first_neighbour]
    shares = np.zeros((len(parts), len(concepts)))
    for row, (n, _, share) in enumerate(parts):
        shares[row, n] = share
    return Matches(
        np.array(first_rows),
        np.fromiter(chain.from_iterable(lengths), float, rows),
        np.maximum(whole, apart @ shares),
        whole,
        table[:, first_neighbour:first_negated],
        table[:, first_negated:],
    )


@lru_cache(4096)
def _concept_needles(concept: Concept) -> Needles:
    found: Needles = {}
    for variant in concept.variants:
        for text, strength in _needles(variant):
            if strength > found.get(pattern := text.encode(), 0):
                found[pattern] = strength
    if numerals.COUNT.fullmatch(concept.key):  # A negative strength cancels the match: 十六卡 is not 六卡.
        found |= {
            f"十{variant.key}".encode(): -1.0 for variant in concept.variants if numerals.NUMERAL.match(variant.key)
        }
    return found


def _negated_needles(concept: Concept) -> Needles:
    keys = [variant.key for variant in concept.variants if variant.leaf.weight > 0.8]
    gapped = (no + ("" if is_han(no[-1]) and is_han(key) else " ") + key for key in keys for no in _NEGATORS)
    return dict.fromkeys(map(str.encode, gapped), 1.0)


def _search(text: bytes, columns: list[Needles], rows: int) -> Floats:
    """Return a table with the strength of each column's best needle in each row."""
    table = np.zeros((rows, len(columns)))
    if not columns:
        return table
    automaton = BytesAhoCorasick([b"\n", *chain.from_iterable(columns)], implementation=Implementation.ContiguousNFA)
    hits = automaton.find_matches_as_indexes(text, overlapping=True)
    found = np.fromiter(map(itemgetter(0), hits), np.intp, len(hits))[:-1]  # without the last row's end
    strength_of = [0.0, *chain.from_iterable(map(dict.values, columns))]
    column_of = np.array([0, *[n for n, column in enumerate(columns) for _ in column]])
    cells, strengths = (found == 0).cumsum() * len(columns) + column_of[found], np.array(strength_of)[found]
    np.maximum.at(table.reshape(-1), cells, strengths)
    if min(strength_of) < 0:
        table.reshape(-1)[cells[strengths < 0]] = 0
    return table
