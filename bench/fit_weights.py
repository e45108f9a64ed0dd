"""Fit the weights in indexer/data/weights.json, and print cross-validated scores.

    python bench/fit_weights.py DATA VENDORS HOMES

The models are importance, ranking, claim and reference; each depends on those before it.
Every weight is pulled toward its prior in `priors.py`, and keeps at least a fifth of it.
The prior alone decides the signals that these questions don't exercise.
With KB_EMBEDDING_MODEL set, only the weights that concern meaning are fitted.
"""

import json
import os
import random
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import priors
from labelled import Question, sites
from scipy import optimize, sparse

from indexer import weights as stored
from indexer.query import importance, syntax
from indexer.query.planner import Plan, make_plan
from indexer.rank import confidence, fetching, ranking
from indexer.rank.matching import match
from indexer.text.folding import language_of
from kb import KnowledgeBase
from kb.documents.passage_rows import visible_passages
from kb.search.evaluation import flat

FOLDS = 5
PULL = {"importance": 8.0, "ranking": 1.5, "claim": 1.0, "reference": 1.0}
SUITE_WEIGHT = {"reading": 0.15, "versions": 0.3, "duplicates": 0.7, "unanswerable": 2.0}
Weights = dict[str, float]


@dataclass
class Case:
    question: Question
    base: KnowledgeBase
    right: set[int]  # passages

    @property
    def fold(self) -> int:
        """All wordings of one question share a fold."""
        return zlib.crc32((self.question.title or "".join(self.question.keys) or self.question.text).encode()) % FOLDS

    @property
    def weight(self) -> float:
        return SUITE_WEIGHT.get(self.question.suite, 1.0) * (0.4 if self.question.form == "titled" else 1)

    @cached_property
    def meaning(self) -> ranking.Meaning | None:
        embeddings = self.base.retriever.embeddings
        return embeddings.near(self.plan.request.gist) if embeddings else None

    def fetch(self) -> None:
        request = syntax.parse(self.question.text)
        request.version, request.phrases = self.question.version or request.version, {}
        self.plan: Plan = make_plan(request, self.base.retriever.concept_builder(True))
        near = self.meaning.nearest(ranking.NEAREST) if self.meaning else []
        self.found = next(fetching.windows(self.plan, self.plan.query([]), 10, near), ([], False))[0]
        self.is_right = np.array([any(one.id in self.right for one in (f.candidate, *f.copies)) for f in self.found])

    def hits(self, weights: Weights, kept: Callable[[int], bool] = lambda place: True) -> list[ranking.Ranked]:
        found = [one for place, one in enumerate(self.found) if kept(place)]
        return ranking.arranged(ranking.Window(self.plan, found, self.meaning).ranked(weights), {}) if found else []

    def is_answer(self, hit: ranking.Ranked) -> bool:
        return any(one.id in self.right for one in (hit.candidate, *hit.repeats))


def cases_of(base: KnowledgeBase, questions: list[Question]) -> Iterator[Case]:
    with base.database.read() as connection:
        rows = connection.execute(visible_passages(True)).all()
    texts = [(row.id, row.title, flat(row.title, row.section, row.text)) for row in rows]
    for question in (one for one in questions if not one.is_held_out):
        yield Case(question, base, {n for n, title, text in texts if question.is_answered_by(title, text)})


def minimise(model: str, names: list[str], loss: Callable, extra: int = 0) -> Weights:
    """`loss` returns its value and gradient. `extra` further weights follow the named ones, and are not kept."""
    prior, now = priors.PRIORS[model], stored.fitted(model)
    start = np.array([prior.get(name, 0) for name in names] + [0] * extra, float)
    bounds = [(value / 5, None) if value > 0 else (None, value / 5) if value < 0 else (None, None) for value in start]
    for n, name in enumerate(names):
        if ("meaning" in name) != bool(os.environ.get("KB_EMBEDDING_MODEL")):
            bounds[n] = (now.get(name, start[n]),) * 2
        elif name in priors.HELD.get(model, ()):
            bounds[n] = (start[n],) * 2

    def pulled(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(weights)
        return value + PULL[model] / 2 * ((weights - start) ** 2).sum(), gradient + PULL[model] * (weights - start)

    best = optimize.minimize(pulled, start, jac=True, bounds=bounds, options={"maxiter": 150, "ftol": 1e-7})
    return dict(zip(names, best.x.round(2).tolist(), strict=False))


def softmax_loss(cases: list[Case]) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """Return a function of all candidates' scores: how improbable the right ones are, and the gradient of that."""
    right = np.concatenate([case.is_right for case in cases])
    counts, importances = [len(case.found) for case in cases], np.array([case.weight for case in cases])
    starts, owner = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(len(cases)), counts)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[owner], -200))
        everyone, wanted = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = (odds / everyone[owner] - odds * right / wanted[owner]) * importances[owner]
        return importances @ np.log(everyone / wanted), slope

    return loss


def fit_importance(cases: list[Case]) -> Weights:
    """Fit the concepts' weights so that the right candidate has the most of them, allowing for its length and kind."""
    cases = [case for case in cases if case.is_right.any()]
    traits, found, kinds = [], [], []
    for case in cases:
        plan, candidates = case.plan, [one.candidate for one in case.found]
        is_ticket, in_chinese = plan.request.is_ticket, language_of(plan.request.text) != "en"
        traits += [importance.traits(use, len(plan.uses), in_chinese, is_ticket) for use in plan.uses]
        found.append(sparse.csr_array(match(plan, candidates).anywhere))
        for one in candidates:
            kind = [np.log1p(sum(one.lengths[2:])), bool(one.group), *(bool(one.traits & 2**n) for n in range(5))]
            kinds.append([*kind, *(value * is_ticket for value in kind), *(value * plan.asks for value in kind)])
    table, others = np.array([list(row.values()) for row in traits], float), np.array(kinds, float)
    strength, of_scores, size = sparse.block_diag(found, "csr"), softmax_loss(cases), table.shape[1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        concepts = np.exp(table @ weights[:size])
        value, slope = of_scores(strength @ concepts + others @ weights[size:])
        return value, np.r_[table.T @ (concepts * (strength.T @ slope)), slope @ others]

    return minimise("importance", list(traits[0]), loss, others.shape[1])


def fit_ranking(cases: list[Case]) -> Weights:
    cases = [case for case in cases if case.is_right.any()]
    signals = [ranking.Window(case.plan, case.found, case.meaning).signals for case in cases]
    tables = [np.array(list(one.values()), float).T for one in signals]

    def without(fold: int | None) -> Weights:
        values = np.concatenate([table for table, case in zip(tables, cases, strict=True) if case.fold != fold])
        of_scores = softmax_loss([case for case in cases if case.fold != fold])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = of_scores(values @ weights)
            return value, slope @ values

        return minimise("ranking", list(signals[0]), loss)

    BY_FOLD[:] = map(without, range(FOLDS))
    return without(None)


BY_FOLD: list[Weights] = []  # the weights of ranking, each fitted without one fold


def samples_of(case: Case, weights: Weights) -> Iterator[tuple[float, list[ranking.Ranked]]]:
    """Yield the hits as they are, and as on other sites: a small one, or one without the answer."""
    yield 1.0, case.hits(weights)
    if case.question.form != "titled" and case.question.suite != "reading":
        few = set(random.Random(case.question.text).sample(range(len(case.found)), min(4, len(case.found))))
        yield 0.1, case.hits(weights, lambda place: place in few and not case.is_right[place])
        if case.is_right.any():
            yield 0.1, case.hits(weights, lambda place: place in few or case.is_right[place])
            yield 0.2, case.hits(weights, lambda place: not case.is_right[place])


def fit_confidence(cases: list[Case]) -> dict[str, Weights]:
    """Logistic regression on whether the best hit was right, when it was ranked by weights that never saw the case."""
    samples, reciprocal = defaultdict(list), defaultdict(list)
    for case in (case for case in cases if case.plan.concepts):
        for share, hits in samples_of(case, BY_FOLD[case.fold] if BY_FOLD else stored.fitted("ranking")):
            if share == 1 and case.right:
                ranks = [n for n, hit in enumerate(hits[:10], 1) if case.is_answer(hit)]
                reciprocal[case.question.suite, case.question.form].append(1 / ranks[0] if ranks else 0)
            # A tracker's bug is a claim on a real site, though these were imported as plain articles.
            is_claim = hits and (confidence.is_claim(case.plan, hits[0]) or case.question.suite == "duplicates")
            if hits and not (is_claim and confidence.objection(case.plan, hits[0])):
                sample = (confidence.evidence(case.plan, hits), case.is_answer(hits[0]), share * case.weight)
                samples["claim" if is_claim else "reference"].append(sample)
    for (suite, form), values in reciprocal.items():
        print(f"{suite} {form}: MRR@10 {np.mean(values):.3f}")
    return {model: _regress(model, *zip(*rows, strict=True)) for model, rows in samples.items()}


def _regress(model: str, evidence: tuple[Weights, ...], right: tuple[bool, ...], shares: tuple[float, ...]) -> Weights:
    names = list(priors.PRIORS[model])
    values = np.array([[row[name] for name in names] for row in evidence], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = values @ weights
        return shares @ (np.logaddexp(0, odds) - right * odds), ((1 / (1 + np.exp(-odds)) - right) * shares) @ values

    return minimise(model, names, loss)


def save(fits: dict[str, Weights]) -> None:
    path = Path(stored.__file__).parent / "data" / "weights.json"
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | fits, indent=2) + "\n", "utf-8")
    stored.fitted.cache_clear()


def main(data: Path, vendors: Path, homes: Path) -> None:
    opened = sites(data, vendors, homes)
    cases = [case for base, questions in opened for case in cases_of(base, questions)]
    if not os.environ.get("KB_EMBEDDING_MODEL"):
        for case in cases:
            case.fetch()
        save({"importance": fit_importance(cases)})
    for case in cases:
        case.fetch()
    save({"ranking": fit_ranking(cases)})
    save(fit_confidence(cases))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
