"""The signals by which candidates are ranked. `data/weights.json` says how much each counts."""

import re

import numpy as np

from indexer.entries import Candidate, Trait
from indexer.matching import BODY, CONTEXT, HEADING, Floats, Matches
from indexer.planning import Plan


def signals(plan: Plan, candidates: list[Candidate], engine_scores: Floats, matches: Matches) -> dict[str, Floats]:
    """A value for every candidate, by signal."""
    weights = np.array([concept.weight for concept in plan.concepts])
    shares = weights / (weights.sum() or 1)
    first, strength, lengths = matches.first_rows, matches.strength, matches.lengths
    owner = np.repeat(np.arange(len(first)), np.diff(first, append=len(strength)))
    in_body = np.arange(len(strength)) - first[owner] >= BODY

    def best(per_row: Floats) -> Floats:
        return np.maximum.reduceat(per_row, first)

    heading, context = strength[first + HEADING], strength[first + CONTEXT]
    anywhere, whole = best(strength), best(matches.whole)
    in_text = best(strength * in_body[:, None])
    above = np.maximum(heading, context)
    by_row = strength @ shares
    # How much of a row the question accounts for: a line about this and nothing else beats one that mentions it.
    explained = np.minimum(strength.sum(1) / (lengths + 2), 1)
    names = np.array([concept.is_name for concept in plan.concepts], bool)
    codes = [n for n, concept in enumerate(plan.concepts) if concept.is_code and concept.forms]
    traits = np.array([one.traits for one in candidates])

    def has(trait: Trait) -> Floats:
        return (traits & trait.value > 0).astype(float)

    # A thread's title says what its opening post asks, and so what every reply answers.
    titled = has(Trait.OPENS_SECTION) * by_row[first + HEADING]
    return {
        "engine": engine_scores / (engine_scores.max() or 1),
        "coverage": anywhere @ shares,
        "words found": (anywhere > 0.45).sum(1) / max(len(shares), 1),
        "in text": in_text @ shares,
        "in one sentence": best(np.maximum(strength, above[owner]) @ shares),
        "in one line": best(by_row),
        "line explained": best(np.sqrt(by_row * explained)),
        "in heading": by_row[first + HEADING],
        "heading of first passage": titled,
        "question heading": has(Trait.UNDER_QUESTION) * by_row[first + HEADING],
        "neighbours": best(matches.neighbours).sum(1) / (len(plan.neighbours) + 1),
        "as typed": best(matches.neighbours.min(1, initial=1)) * bool(plan.neighbours),
        "names": anywhere @ names / max(names.sum(), 1),
        "code missed": (whole[:, codes] < 0.8).sum(1) / max(len(codes), 1),
        "length": np.log1p(np.add.reduceat(lengths * in_body, first)) / 5,
        "fix for a fault": has(Trait.FIX) * (not plan.asks),
        "obsolete": has(Trait.OBSOLETE),
        "caveat": has(Trait.CAVEAT),
        "fix for a question": has(Trait.FIX) * plan.asks,
        "change": has(Trait.CHANGE),
        "answer for a question": has(Trait.UNDER_QUESTION) * plan.asks,
        "accepted": has(Trait.ACCEPTED) * (anywhere @ shares),
        "opposite": ((whole[:, plan.negated] >= 1) & (best(matches.negated) == 0)).any(1).astype(float),
        "other device": _names_a_rival(plan, candidates, in_text, heading),
    }


def _names_a_rival(plan: Plan, candidates: list[Candidate], body: Floats, heading: Floats) -> Floats:
    """The passage is about T20 where the question is about i20: a code of the same shape, and not the asked one."""
    rivals = np.zeros(len(candidates))
    asked = {concept.key for concept in plan.concepts}
    for n, concept in enumerate(plan.concepts):
        if shape := re.fullmatch(r"([a-z]{1,2})(\d{2,4})([a-z]?)", concept.key):
            same_shape = re.compile(rf" ([a-z]{{{len(shape[1])}}}\d{{2,4}}[a-z]?)(?= )")
            for at in np.flatnonzero(np.maximum(body[:, n], heading[:, n]) < 0.8):
                rivals[at] = rivals[at] or bool(
                    set(same_shape.findall(candidates[at].rows.decode().split("\n", 1)[1])) - asked
                )
    return rivals
