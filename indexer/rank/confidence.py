"""Decide whether the best hit answers the question, and which hits are possible causes if it doesn't.

Two fitted models give the chance that the best hit is right. One judges claims, which tell someone that their fault is
a known one. The other judges references, such as an FAQ's entry. A claim must also survive every objection.
"""

import math
from collections.abc import Mapping

import numpy as np

from indexer.entries import Trait
from indexer.lexicon import symptoms
from indexer.query.planner import Plan
from indexer.rank.comparison import compare, information
from indexer.rank.matching import HEADING
from indexer.rank.ranking import Ranked
from indexer.weights import fitted

MAX_CAUSES = 5

# The chance of being right that an answer needs.
_CLAIM = 0.81
_COMPLETE_CLAIM = 0.55  # for a hit that lacks nothing distinctive of a one-line question
_REFERENCE = 0.4
_REFERENCE_FOR_A_REPORT = 0.8  # A page on the subject of a fault is seldom about that fault.

_LEAST_FOUND = 0.4  # Below this, only common words such as 修复 matched, and many passages fit equally well.
_DISTINCTIVE, _VERY_DISTINCTIVE = 0.5, 0.65  # on the scale of `information`
_GENERAL, _RESTATED = 0.6, 0.65
_SAME_MATCH = 0.25  # A synonym matches about this much more weakly than the word as typed, at most.
_WIDEST_MARGIN = 6.0
_CAUSE_MARGIN = 5.0  # A hit that scores this much less than the best is over a hundred times less likely.
_CAUSE_COVERAGE = 0.3
# These signals of ranking are evidence too.
_SIGNALS = (
    *("coverage", "in one sentence", "line explained", "neighbours"),
    *("names unmentioned", "trigger unmentioned", "has the fix", "meaning"),
)


def is_claim(plan: Plan, hit: Ranked) -> bool:
    one = hit.candidate
    is_record = bool(one.group or one.issue)
    return bool(one.traits & (Trait.FIX | Trait.CHANGE).value) or (is_record and (not plan.asks or bool(plan.symptoms)))


def _subject(hit: Ranked) -> object:
    """Hits with the same subject are no rivals: two sources of one known issue, or two paragraphs of one section."""
    one = hit.candidate
    return one.issue or one.group or (one.document, one.section)


def _rivals(best: Ranked, hits: list[Ranked]) -> list[Ranked]:
    return [hit for hit in hits[1:10] if _subject(hit) != _subject(best)]


def evidence(plan: Plan, hits: list[Ranked]) -> dict[str, float]:
    best = hits[0].report or hits[0]
    signals, found = best.signals, best.found
    rivals = _rivals(best, hits)
    odds_against = sum(math.exp(min(hit.score - best.score, 30)) for hit in rivals)
    informative = np.array(list(map(information, plan.concepts)))
    unknown = np.array([not concept.variants for concept in plan.concepts])
    missed_names = () if plan.request.is_ticket else compare(plan, best).missed_names
    lead = min([np.maximum(found - hit.found, 0) @ plan.weights for hit in rivals], default=found @ plan.weights)
    closer = signals["meaning"] - max([hit.signal("meaning") for hit in rivals], default=0)
    return {
        "bias": 1.0,
        "share of scores": 1 / (1 + odds_against),
        "margin": min(-math.log(odds_against + 1e-9) / _WIDEST_MARGIN, 1),
        "lead": math.log1p(lead),  # what it has of the question, and its closest rival lacks
        "found": math.log1p(found @ informative),
        "name missed": max(map(information, missed_names), default=0),
        "unknown to the site": float((1 - found) * unknown @ plan.weights / plan.weights.sum()),
        "explained": signals["item explained"] + signals["heading explained"],
        "verbatim": signals["as typed"] * signals["item explained"],
        "a fix": bool(hits[0].candidate.traits & (Trait.FIX | Trait.CAVEAT).value or not best.candidate.group),
        "a report": bool(plan.symptoms),
        "a specific report": bool(plan.symptoms) * (1 - plan.generality) * (1 - signals["heading explained"]),
        "a general question": plan.generality,
        "closer in meaning": closer,
        # The model widens the margins, which must not pass for certainty.
        "ranked by meaning": bool(signals["meaning"]),
        **{name: signals[name] for name in _SIGNALS},
    }


def likelihood(evidence: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * evidence[name] for name, weight in weights.items())))


def objection(plan: Plan, hit: Ranked) -> str | None:
    """Name what rules out the claim that this is the asker's problem, however well it scores."""
    hit = hit.report or hit
    for name in ("other product", "other component", "symptom missed", "symptom unreported"):
        if hit.signal(name):
            return name
    if plan.generality > _GENERAL and hit.signal("item explained") < _RESTATED:
        return "too general"
    compared = compare(plan, hit)
    if compared.missed_names and not plan.request.is_ticket:
        return "name missed"
    # Each side may name something that the other doesn't, as when the question is about another model.
    has_own_subject = plan.request.is_ticket or any(information(one) > _VERY_DISTINCTIVE for one in compared.missed)
    if has_own_subject and hit.candidate.group and compared.left_out_names:
        return "other subject"
    return None


def is_confident(plan: Plan, hits: list[Ranked]) -> bool:
    if not hits or not plan.concepts or (best := hits[0].report or hits[0]).signal("other device"):
        return False
    known = evidence(plan, hits)
    if known["found"] < _LEAST_FOUND:
        return False
    is_ticket = plan.request.is_ticket
    compared = compare(plan, best)
    is_complete = not is_ticket and all(information(one) < _DISTINCTIVE for one in compared.missed)
    if is_claim(plan, hits[0]):
        if best.candidate.group and compared.left_out and not is_ticket and _fits_others(best, hits):
            return False
        least = _COMPLETE_CLAIM if is_complete else _CLAIM
        return likelihood(known, fitted("claim")) >= least and not objection(plan, hits[0])
    if plan.symptoms and plan.generality > _GENERAL and _heading_says_more(plan, best):
        return False
    is_report = is_ticket or (plan.symptoms and not (is_complete and (plan.asks or plan.generality > _GENERAL / 2)))
    return likelihood(known, fitted("reference")) >= (_REFERENCE_FOR_A_REPORT if is_report else _REFERENCE)


def _fits_others(best: Ranked, hits: list[Ranked]) -> bool:
    """Say whether another fix has all that the best one has of the question, so that only its brevity put it first."""
    rivals = [hit for hit in _rivals(best, hits) if hit.candidate.traits & Trait.FIX.value]
    return any(np.all(hit.found >= best.found - _SAME_MATCH) for hit in rivals)


def _heading_says_more(plan: Plan, hit: Ranked) -> bool:
    """A section on "crashes and won't start" is too narrow to answer someone who says only that it crashes."""
    heading = hit.candidate.rows.decode().split("\n")[HEADING].partition("\t")[0]
    described = symptoms.described_in(heading)
    return bool(described & plan.symptoms and described & ~plan.symptoms)


def possible_causes(plan: Plan, hits: list[Ranked]) -> list[Ranked]:
    """Return the hits that could explain a fault, one for each subject. A question of how to do something has none."""
    if not hits or not plan.concepts or not (plan.symptoms or plan.request.is_ticket or is_claim(plan, hits[0])):
        return []
    causes: dict[object, Ranked] = {}
    for hit in hits[: 3 * MAX_CAUSES]:
        if hit.score >= hits[0].score - _CAUSE_MARGIN and _could_explain(plan, hit.report or hit):
            causes.setdefault(_subject(hit), hit)
    return list(causes.values())[:MAX_CAUSES]


def _could_explain(plan: Plan, hit: Ranked) -> bool:
    if hit.signal("other product"):
        return False
    compared = compare(plan, hit)
    agreements = len(compared.shared) + bool(compared.components) + bool(compared.symptoms & compared.reported)
    # Any ticket shares one word with something, so it takes two. A short question may have only one to share.
    return agreements >= 2 if plan.request.is_ticket else agreements >= 1 and hit.signal("coverage") >= _CAUSE_COVERAGE
