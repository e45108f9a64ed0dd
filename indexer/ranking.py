"""Fetch candidates, rescore them, and fold repeats together."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np
import orjson

from indexer.engines.protocol import Labels, Searcher
from indexer.entries import Candidate, candidate
from indexer.matching import Floats, match, needle
from indexer.planning import Plan
from indexer.signals import signals

Closeness = Callable[[Sequence[Candidate]], Floats]  # to the question, by a sentence model

WINDOW = 100  # candidates rescored together; later pages add windows, so earlier pages never change
_LEAST_COVERED = 0.25  # of what the best candidate covers; below that it merely shares a word
_SAME_DOCUMENT = 0.35  # taken from a hit's score for each better hit of its document
_SAME_SECTION = 1.5


@cache
def fitted(name: str) -> dict[str, float]:
    weights: dict[str, float] = orjson.loads((files("indexer") / "data" / "weights.json").read_bytes())[name]
    return weights


@dataclass(slots=True)
class Ranked:
    candidate: Candidate
    score: float
    window: "Window"
    place: int  # in the window
    repeats: list[Candidate] = field(default_factory=list)

    @property
    def signals(self) -> dict[str, float]:
        return {name: float(values[self.place]) for name, values in self.window.signals.items()}

    @property
    def strength(self) -> Floats:
        """Row × concept, for this candidate's rows."""
        first = self.window.matches.first_rows[self.place]
        return self.window.matches.strength[first : first + len(self.candidate.lengths)]


class Window:
    def __init__(self, plan: Plan, found: Sequence[tuple[float, bytes]], closeness: Closeness | None) -> None:
        self.candidates = [candidate(payload) for _, payload in found]
        self.matches = match(plan, self.candidates)
        self.signals = signals(plan, self.candidates, np.array([score for score, _ in found]), self.matches)
        self.signals["meaning"] = closeness(self.candidates) if closeness else np.zeros(len(found))

    def ranked(self, weights: Mapping[str, float]) -> list[Ranked]:
        scores = np.array([weights[name] for name in self.signals]) @ np.array(list(self.signals.values()))
        order = np.argsort(-scores, kind="stable").tolist()
        return [Ranked(self.candidates[place], float(scores[place]), self, place) for place in order]


@dataclass(slots=True)
class Ranking:
    hits: list[Ranked]
    more: bool  # the engine has candidates beyond these


def rank(plan: Plan, searcher: Searcher, labels: Labels, wanted: int, closeness: Closeness | None = None) -> Ranking:
    """At least `wanted` hits, if there are that many."""
    query = plan.query(labels)
    if not query.wanted and (plan.concepts or not (query.required or plan.request.filters)):
        return Ranking([], False)
    hits: list[Ranked] = []
    groups: dict[str, Ranked] = {}
    seen, more, least = 0, True, 0.0
    while more and len(hits) < wanted:
        limit = seen + max(1, (wanted - len(hits)) // WINDOW) * WINDOW
        found = searcher.top(query, limit)
        for start in range(seen, len(found), WINDOW):
            ranked = Window(plan, found[start : start + WINDOW], closeness).ranked(fitted("ranking"))
            covered = ranked[0].window.signals["coverage"]
            least = max(least, _LEAST_COVERED * covered.max())
            kept = [one for one in ranked if covered[one.place] >= least]
            hits += arranged([one for one in kept if _has_phrases(plan, one.candidate)], groups)
            more = len(kept) > WINDOW // 10  # otherwise the engine's order has run out of relevant ones
        seen, more = len(found), more and len(found) == limit
    return Ranking(hits, more)


def arranged(ranked: list[Ranked], groups: dict[str, Ranked]) -> list[Ranked]:
    """As they are listed. `groups` holds the first hit of every group of repeats met so far."""
    return _varied(_without_repeats(ranked, groups))


def _has_phrases(plan: Plan, one: Candidate) -> bool:
    """An engine's atoms run on across punctuation."""
    if not plan.request.phrases:
        return True
    tokens = [row.partition("\t")[0] for row in one.rows.split("\n")]
    return all(needle(key) in "".join(tokens).replace("  ", " ") for key in plan.request.phrases)


def _without_repeats(ranked: list[Ranked], groups: dict[str, Ranked]) -> list[Ranked]:
    kept = []
    for one in ranked:
        first = groups.setdefault(one.candidate.group, one) if one.candidate.group else one
        if first is one:
            kept.append(one)
        else:
            first.repeats.append(one.candidate)
    return kept


def _varied(ranked: list[Ranked]) -> list[Ranked]:
    """So that one long document doesn't fill the page."""
    documents: Counter[int] = Counter()
    sections: set[tuple[int, str]] = set()
    for one in ranked:
        document = one.candidate.document
        one.score -= _SAME_DOCUMENT * documents[document]
        documents[document] += 1
        if not one.candidate.group:
            section = (document, one.candidate.rows.split("\n", 2)[1])
            one.score -= _SAME_SECTION * (section in sections)
            sections.add(section)
    return sorted(ranked, key=lambda one: -one.score)
