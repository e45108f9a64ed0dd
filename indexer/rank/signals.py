"""The signals by which candidates are ranked. `data/weights.json` says how much each counts."""

import re
from collections import Counter

import numpy as np

from indexer.entries import Candidate, Trait
from indexer.lexicon import components
from indexer.lexicon.symptoms import GRAVE
from indexer.query.planner import Plan
from indexer.query.tickets import Role
from indexer.rank.matching import Floats, Matches
from indexer.rank.statements import ANY, EFFECT, IN_HEADING, LATIN, TRIGGER, Statements

_TRAITS = list(Trait)
_FLAGS = np.array([[bool(traits & trait.value) for traits in range(2 ** len(Trait))] for trait in _TRAITS], float)
_DEVICE = re.compile(r"([a-z]{1,2})\d{2,4}[a-z]?")
_PRODUCT = re.compile("^product\t(.*)", re.MULTILINE)
_VOTE_SHARPNESS = 6  # In the vote for a component, the engine's best candidate outweighs a middling one twenty times.


def word_signals(plan: Plan, matches: Matches) -> dict[str, Floats]:
    """How much of the question each candidate has, and where."""
    weights, best = plan.weights, matches.best
    shares = _shares(weights)
    strength, anywhere, by_row = matches.strength, matches.anywhere, matches.strength @ shares
    above_each_row = np.maximum(matches.in_heading, matches.in_context).repeat(matches.row_counts, 0)
    # How much of a row the question accounts for: a line about this and nothing else beats one that mentions it.
    explained = np.minimum(strength @ [not concept.kind for concept in plan.concepts] / (matches.lengths + 2), 1)
    # Among the candidates, a concept that few have tells them apart.
    telling = weights * np.log1p(len(anywhere) / (1 + anywhere.sum(0))) * anywhere.any(0)
    subjects = weights * [not (concept.component or concept.is_symptom) for concept in plan.concepts]
    names = np.array([concept.is_name for concept in plan.concepts], float)
    codes = [n for n, concept in enumerate(plan.concepts) if concept.is_code and concept.variants]
    missed = opposite = np.zeros(len(anywhere))
    if codes and not plan.request.is_ticket:
        missed = (best(matches.whole[:, codes]) < 0.8).sum(1) / len(codes)
    if plan.negated:
        opposite = ((best(matches.whole[:, plan.negated]) >= 1) & (best(matches.negated) == 0)).any(1).astype(float)
    return {
        "coverage": anywhere @ shares,
        "title": anywhere @ _shares(weights * [Role.TITLE in use.roles for use in plan.uses]) * plan.request.is_ticket,
        "evidence": anywhere @ weights,
        "telling words": anywhere @ _shares(telling),
        "subject": np.sqrt(_relative(anywhere @ subjects)),
        "in text": matches.in_text @ shares,
        "in one sentence": best(np.maximum(strength, above_each_row) @ shares),
        "best line": _relative(best(by_row)),
        "line explained": best(np.sqrt(by_row * explained)),
        "neighbours": np.log1p(best(matches.neighbours).sum(1)),
        "as typed": _as_typed(plan, matches),
        "names": anywhere @ _shares(names),
        "code missed": missed,
        "opposite": opposite,
    }


def statement_signals(plan: Plan, candidates: list[Candidate], stated: Statements) -> dict[str, Floats]:
    """How much of each candidate the question has."""
    is_item = np.array([one.group is not None for one in candidates])
    said, unsaid = np.log1p(stated.said) * is_item[:, None], np.log1p(stated.unsaid) * is_item[:, None]
    return {
        "item explained": stated.explained(ANY) * is_item,
        "words unmentioned": unsaid[:, ANY],
        "names mentioned": said[:, LATIN],
        "names unmentioned": unsaid[:, LATIN],
        "trigger mentioned": said[:, TRIGGER],
        "trigger unmentioned": unsaid[:, TRIGGER],
        "effect mentioned": said[:, EFFECT],
        "symptom missed": (stated.symptoms & plan.symptoms & GRAVE.value == 0) * float(plan.symptoms & GRAVE.value > 0),
        "symptom unreported": (stated.symptoms & ~plan.symptoms & GRAVE.value > 0) * is_item * 1.0,
    }


def heading_signals(plan: Plan, candidates: list[Candidate], matches: Matches, stated: Statements) -> dict[str, Floats]:
    """How well each candidate's heading states the question."""
    has, shares = _traits(candidates), _shares(plan.weights)
    # A heading that is nearly the question, as "error 5016" is for "error 5015", is about something else. So it counts
    # only as far as no other candidate has more of the question. The fewer the words, the more each is meant.
    is_prose = np.array([one.group is None for one in candidates])
    covered = (matches.anywhere + matches.best(matches.whole)) @ shares + _as_typed(plan, matches) / 2
    strictness = min(4, 25 / max(sum(not concept.kind for concept in plan.concepts), 1) ** 2)
    credit = np.minimum(covered / (covered[is_prose].max(initial=0) or 1), 1) ** strictness
    in_heading = matches.in_heading @ shares * credit
    guide = plan.generality * is_prose
    return {
        "in heading": in_heading,
        "heading explained": stated.explained(IN_HEADING) * credit,
        # A thread's title says what its opening post asks, and so what every reply answers.
        "heading of first passage": has[Trait.OPENS_SECTION] * in_heading,
        "question heading": has[Trait.UNDER_QUESTION] * in_heading,
        "guide": guide * (np.maximum(matches.in_heading, matches.in_context) @ shares) ** 2,
        "item for a general question": plan.generality * ~is_prose,
        "start of a guide": guide * has[Trait.OPENS_SECTION] * in_heading,
    }


def kind_signals(plan: Plan, candidates: list[Candidate], matches: Matches) -> dict[str, Floats]:
    """Whether each candidate is the kind of passage that the question wants."""
    has, shares, is_ticket = _traits(candidates), _shares(plan.weights), plan.request.is_ticket
    length = np.log1p([sum(one.lengths[2:]) for one in candidates]) / 5
    return {
        "length": length,
        "length for a ticket": length * is_ticket,
        "fix for a fault": has[Trait.FIX] * (not plan.asks),
        "fix for a question": has[Trait.FIX] * plan.asks,
        "answer for a question": has[Trait.UNDER_QUESTION] * plan.asks,
        "answer for a ticket": has[Trait.UNDER_QUESTION] * is_ticket,
        "caveat": has[Trait.CAVEAT],
        "change": has[Trait.CHANGE],
        "accepted": has[Trait.ACCEPTED] * (matches.anywhere @ shares),
        "obsolete": has[Trait.OBSOLETE],
    }


def subject_signals(plan: Plan, candidates: list[Candidate], matches: Matches, engine: Floats) -> dict[str, Floats]:
    """Whether each candidate is about the asker's product, component and device."""
    named = {concept.component: n for n, concept in enumerate(plan.concepts) if concept.component}

    def is_other(owners: list[list[str]], names: set[str]) -> Floats:
        mentions = matches.in_text[:, [named[name] for name in names]].max(1, initial=0) > 0.8
        return np.array([bool(names and own and names.isdisjoint(own)) for own in owners]) * ~mentions * 1.0

    products = [list(map(components.name_of, _PRODUCT.findall(one.facets))) for one in candidates]
    named_products = named.keys() & {name for own in products for name in own}
    # A report may name no component, but the passages that share its words mostly belong to the right one.
    votes: Counter[str] = Counter()
    for one, vote in zip(candidates, np.exp(_VOTE_SHARPNESS * engine).tolist(), strict=True):
        votes.update(dict.fromkeys(one.components[:1], vote))
    total = votes.total() or 1
    return {
        "other product": is_other(products, named_products),
        "other component": is_other([one.components for one in candidates], named.keys() - named_products),
        "likely component": np.array([votes[one.components[0]] / total if one.components else 0 for one in candidates]),
        "other device": _names_a_rival(plan, candidates, matches.in_text, matches.in_heading),
    }


def _as_typed(plan: Plan, matches: Matches) -> Floats:
    """Flag the candidates that have the whole question in one row, word for word."""
    return matches.best(matches.neighbours.min(1, initial=1)) * bool(plan.neighbours)


def _traits(candidates: list[Candidate]) -> dict[Trait, Floats]:
    return dict(zip(_TRAITS, _FLAGS[:, [one.traits for one in candidates]], strict=True))


def _shares(weights: Floats) -> Floats:
    return weights / (weights.sum() or 1)


def _relative(values: Floats) -> Floats:
    return values / (values.max() or 1)


def _names_a_rival(plan: Plan, candidates: list[Candidate], body: Floats, heading: Floats) -> Floats:
    """Flag passages that lack the device in the question, such as i20, but name a similar one, such as T20."""
    rivals = np.zeros(len(candidates))
    asked = {concept.key for concept in plan.concepts}
    for n, concept in enumerate(plan.concepts):
        if shape := _DEVICE.fullmatch(concept.key):
            same_shape = re.compile(rf" ([a-z]{{{len(shape[1])}}}\d{{2,4}}[a-z]?)(?= )")
            for at in np.flatnonzero(np.maximum(body[:, n], heading[:, n]) < 0.8):
                if set(same_shape.findall(candidates[at].rows.decode().split("\n", 1)[1])) - asked:
                    rivals[at] = 1
    return rivals
