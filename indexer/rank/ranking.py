"""Fetch candidates, rescore them, and fold repeats together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Protocol

import numpy as np

from indexer.engines.protocol import Labels
from indexer.entries import Candidate, Trait
from indexer.query.planner import Plan
from indexer.rank import signals, statements
from indexer.rank.fetching import WINDOW, Found, windows
from indexer.rank.matching import Floats, match
from indexer.rank.releases import release_signals
from indexer.text import versions
from indexer.text.analysis import needle
from indexer.weights import fitted

NEAREST = 24  # With a model, this many passages are fetched by meaning.
_LEAST_COVERED = 0.25  # A candidate with less than this share of the best coverage merely shares a word.
_SAME_DOCUMENT = 0.35  # A hit loses this much for each better hit in its document.
_SAME_SECTION = 1.5
_CROWD, _CROWDING = 3, 12.0  # after this many hits of one document, the rest lose this much more
_SCORE = attrgetter("score")


class Meaning(Protocol):
    """Compares passages, given by their ids, with the question by a model's vectors."""

    def nearest(self, limit: int) -> list[int]: ...

    def cosines(self, passage_ids: Sequence[int]) -> Floats:
        """A passage without a vector has NaN."""


@dataclass(slots=True)
class Ranked:
    candidate: Candidate
    score: float
    window: "Window"
    place: int  # in the window
    repeats: list[Candidate] = field(default_factory=list)
    report: "Ranked | None" = None  # For a fix that ranks as high as the report of its bug, that report.

    def signal(self, name: str) -> float:
        return float(self.window.signals[name][self.place])

    @property
    def signals(self) -> dict[str, float]:
        return {name: float(values[self.place]) for name, values in self.window.signals.items()}

    @property
    def found(self) -> Floats:
        """How strongly this candidate matches each concept."""
        return self.window.matches.anywhere[self.place]

    @property
    def left_out(self) -> dict[str, float]:
        """The words of its best sentence that the asker does not mention, each with its weight."""
        return self.window.statements.left_out[self.place]

    @property
    def strength(self) -> Floats:
        """How strongly each of this candidate's rows matches each concept."""
        first = self.window.matches.first_rows[self.place]
        return self.window.matches.strength[first : first + len(self.candidate.lengths)]


class Window:
    def __init__(self, plan: Plan, found: Sequence[Found], meaning: Meaning | None) -> None:
        self.found, self.candidates = found, (candidates := [one.candidate for one in found])
        self.matches = matches = match(plan, candidates)
        self.statements = statements.read(plan, candidates, matches)
        cosines = meaning.cosines([one.id for one in candidates]) if meaning else np.full(len(found), np.nan)
        known = cosines[~np.isnan(cosines)]
        engine = np.array([one.score for one in found]) / (max(one.score for one in found) or 1)
        self.signals = {
            "engine": engine,
            **signals.word_signals(plan, matches),
            **signals.statement_signals(plan, candidates, self.statements),
            **signals.heading_signals(plan, candidates, matches, self.statements),
            **signals.kind_signals(plan, candidates, matches),
            **signals.subject_signals(plan, candidates, matches, engine),
            **release_signals(plan.version, _fixed_in(found)),
            "meaning": np.nan_to_num(cosines - (known.mean() if len(known) else 0)),
        }

    def ranked(self, weights: Mapping[str, float]) -> list[Ranked]:
        scores = np.array([weights[name] for name in self.signals]) @ np.array(list(self.signals.values()))
        ranked = [
            Ranked(one.candidate, score, self, place, list(one.copies))
            for place, (one, score) in enumerate(zip(self.found, scores.tolist(), strict=True))
        ]
        reports = {one.candidate.issue: one for one in sorted(ranked, key=_SCORE) if not one.candidate.group}
        for one in ranked:
            report = reports.get(one.candidate.issue) if one.candidate.issue and one.candidate.group else None
            if report and report.score > one.score:
                one.score, one.report = report.score + 0.001, report
        return sorted(ranked, key=_SCORE, reverse=True)


def _fixed_in(found: Sequence[Found]) -> list[list[str]]:
    """List the releases of each candidate's fix or change, as far as the window shows them."""
    releases: dict[str | None, list[str]] = {}
    for one in (one for each in found for one in (each.candidate, *each.copies)):
        if one.group and one.version and versions.parsed(one.version) and not one.traits & Trait.CAVEAT.value:
            releases.setdefault(one.group, []).append(one.version)
    return [releases.get(one.candidate.group, []) for one in found]


@dataclass(slots=True)
class Ranking:
    hits: list[Ranked]
    more: bool  # the engine has candidates beyond these


def rank(plan: Plan, labels: Labels, wanted: int, meaning: Meaning | None = None) -> Ranking:
    """Return at least `wanted` hits, if there are that many."""
    if not (plan.concepts or plan.request.phrases or plan.request.filters):
        return Ranking([], False)
    near = meaning.nearest(NEAREST) if meaning else []
    hits: list[Ranked] = []
    groups: dict[str, Ranked] = {}
    least = 0.0
    for found, more in windows(plan, plan.query(labels), wanted, near):
        ranked = Window(plan, found, meaning).ranked(fitted("ranking"))
        covered = ranked[0].window.signals["coverage"].tolist()
        least = max(least, _LEAST_COVERED * max(covered))
        kept = [one for one in ranked if covered[(one.report or one).place] >= least or one.candidate.id in near]
        hits += arranged([one for one in kept if _has_phrases(plan, one.candidate)], groups)
        if sum([1 + len(found[one.place].copies) for one in kept]) <= WINDOW // 10:
            break  # So few were relevant that later windows are not worth reading.
        if len(hits) >= wanted or not more:
            return Ranking(hits, more)
    return Ranking(hits, False)


def arranged(ranked: list[Ranked], groups: dict[str, Ranked]) -> list[Ranked]:
    """Fold repeats together and order the hits for display. `groups` holds the first hit of each group so far."""
    return _varied(_without_repeats(ranked, groups))


def _has_phrases(plan: Plan, one: Candidate) -> bool:
    """Check the quoted phrases again, because an engine ignores punctuation between the characters of a phrase."""
    if not plan.request.phrases:
        return True
    tokens = [row.partition("\t")[0] for row in one.rows.decode().split("\n")]
    return all(needle(key) in "".join(tokens).replace("  ", " ") for key in plan.request.phrases)


def _without_repeats(ranked: list[Ranked], groups: dict[str, Ranked]) -> list[Ranked]:
    kept = []
    for one in ranked:
        first = groups.setdefault(one.candidate.group, one) if one.candidate.group else one
        if first is one:
            kept.append(one)
        else:
            first.repeats += [one.candidate, *one.repeats]
    return kept


def _varied(ranked: list[Ranked]) -> list[Ranked]:
    """Lower the scores of a document's further hits, so that one long document doesn't fill the page.

    The items of a release note are spared, since each is another subject, and one changelog may hold them all.
    """
    documents: dict[int, int] = {}
    sections: set[tuple[int, int]] = set()
    for one in ranked:
        _, document, _, group, section, *_ = one.candidate
        if group:
            continue
        if better := documents.get(document, 0):
            one.score -= _SAME_DOCUMENT * better + _CROWDING * (better >= _CROWD)
            one.score -= _SAME_SECTION * ((document, section) in sections)
        documents[document] = better + 1
        sections.add((document, section))
    return sorted(ranked, key=_SCORE, reverse=True)
