"""Find a plan's concepts in the candidates, sentence by sentence, in one pass."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from indexer import numerals
from indexer.analysis import is_han
from indexer.concepts import Concept, Form
from indexer.engines.protocol import Word
from indexer.entries import Candidate
from indexer.planning import Plan

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

CONTEXT, HEADING, BODY = 0, 1, 2  # a candidate's first rows
_INSIDE_A_WORD = 0.7  # a synonym of two characters or more, within a longer word
_VERSION_WORDS = ("version", "版本", "版本号")
_VERSION_NUMBER = 0.8
_NEGATORS = ("不", "未", "没", "没有", "无法", "不能", "不会", " not", " cannot")


@dataclass(slots=True)
class Matches:
    """Rows are those of all candidates in turn; strengths run from 0 to 1."""

    first_rows: Ints
    lengths: Floats  # row
    strength: Floats  # row × concept
    whole: Floats  # row × concept: not counting a concept's parts
    neighbours: Floats  # row × neighbouring pair
    negated: Floats  # row × negated concept: found after a negation


def needle(key: str) -> str:
    """A key as it stands among tokens: Latin ends at a space, while Chinese runs on."""
    return ("" if is_han(key) else " ") + key + ("" if is_han(key[-1]) else " ")


def needles(form: Form) -> list[tuple[str, float]]:
    strength = form.leaf.weight
    if not isinstance(form.leaf, Word):
        return [(needle(form.key), strength)]
    inside = [(form.key, strength * _INSIDE_A_WORD)] if is_han(form.key) and len(form.key) > 1 and strength < 1 else []
    return [(f" {form.key} ", strength), *inside]


def match(plan: Plan, candidates: list[Candidate]) -> Matches:
    concepts = plan.concepts
    parts = [(n, part, share) for n, concept in enumerate(concepts) for part, share in concept.parts]
    columns = [_concept_needles(concept) for concept in chain(concepts, (part for _, part, _ in parts))]
    for n, concept in enumerate(concepts):
        if plan.asks and concept.key in _VERSION_WORDS:  # "which version" is answered by a number, not by that word
            columns[n] = columns[n] + [(f".{digit} ", _VERSION_NUMBER) for digit in range(10)]
    columns += [[(needle(key), 1.0)] for key in plan.neighbours]
    columns += [_negated_needles(concepts[n]) for n in plan.negated]
    lengths = np.fromiter(chain.from_iterable(one.lengths for one in candidates), float)
    table = _search(b"".join(one.rows for one in candidates), columns, len(lengths))
    whole, apart, neighbours, negated = np.split(table, np.cumsum([len(concepts), len(parts), len(plan.neighbours)]), 1)
    shares = np.zeros((len(parts), len(concepts)))
    for row, (n, _, share) in enumerate(parts):
        shares[row, n] = share
    first_rows = np.cumsum([0, *(len(one.lengths) for one in candidates[:-1])])
    return Matches(first_rows, lengths, np.maximum(whole, apart @ shares), whole, neighbours, negated)


@lru_cache(4096)
def _concept_needles(concept: Concept) -> list[tuple[str, float]]:
    found = [pair for form in concept.forms for pair in needles(form)]
    if numerals.COUNT.fullmatch(concept.key):  # a negative strength overrules: 十六卡 is not 六卡
        found += [(f"十{form.key}", -1.0) for form in concept.forms if numerals.NUMERAL.match(form.key)]
    return found


def _negated_needles(concept: Concept) -> list[tuple[str, float]]:
    keys = [form.key for form in concept.forms if form.leaf.weight > 0.8]
    return [(no + ("" if is_han(no[-1]) and is_han(key) else " ") + key, 1.0) for key in keys for no in _NEGATORS]


def _search(text: bytes, columns: list[list[tuple[str, float]]], rows: int) -> Floats:
    """Row × column: the strength of the column's best needle in that row."""
    patterns = [b"\n", *[pattern.encode() for column in columns for pattern, _ in column]]
    column_of = np.array([0, *(n for n, column in enumerate(columns) for _ in column)])
    strength_of = np.array([0.0, *(strength for column in columns for _, strength in column)])
    automaton = BytesAhoCorasick(patterns, implementation=Implementation.ContiguousNFA)
    found = np.array([hit[0] for hit in automaton.find_matches_as_indexes(text, overlapping=True)], np.intp)
    row_of = np.minimum(np.cumsum(found == 0), rows - 1)
    table = np.zeros((rows, len(columns)))
    if columns:
        strengths = strength_of[found]
        np.maximum.at(table.reshape(-1), row_of * len(columns) + column_of[found], strengths)
        table[row_of[strengths < 0], column_of[found[strengths < 0]]] = 0
    return table
