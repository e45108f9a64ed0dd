"""Score search and answers on questions whose right passage is known."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import orjson

from corpus.input.files import File
from corpus.model import Unreadable
from indexer.text.folding import fold
from kb.errors import KnowledgeBaseError
from kb.search.context import SearchContext


@dataclass(slots=True)
class Question:
    query: str
    key: str | None
    set: str | None


@dataclass(slots=True)
class Miss:
    query: str
    rank: int | None


@dataclass(slots=True)
class Scores:
    mrr: dict[str, float]  # mean reciprocal rank in the first ten, for "all" and for each set
    answered: float | None
    right: float | None
    silent: float | None
    misses: list[Miss]


def flat(*texts: str) -> str:
    """Join the texts without their letter case, Chinese script, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", fold(" ".join(texts)).lower())


def holds(key: str, *texts: str) -> bool:
    return flat(key) in flat(*texts)


def read_questions(path: Path) -> list[Question]:
    try:
        lines = File(path.name, path.stat().st_size, lambda: path.open("rb")).text().split("\n")
    except Unreadable as error:
        raise KnowledgeBaseError(f"{path}: {error.cause}") from None
    questions = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = orjson.loads(line)
                questions.append(Question(row["query"].strip(), row.get("key") and row["key"].strip(), row.get("set")))
                if questions[-1].key and holds(questions[-1].key, ""):
                    raise KnowledgeBaseError(f"{path}, line {number}: the key has no words, so anything would match")
        except (ValueError, KeyError, TypeError, AttributeError):
            raise KnowledgeBaseError(f'{path}, line {number}: expected {{"query": "…", "key": "…"}}') from None
    if not questions:
        raise KnowledgeBaseError(f"{path} holds no questions")
    return questions


def evaluate_file(context: SearchContext, path: Path) -> Scores:
    ranks: defaultdict[str, list[float]] = defaultdict(list)
    answered, right, silent, misses = [], [], [], []
    for question in read_questions(path):
        results = context.ask(question.query, staff=True)
        answer, key = results.answer, question.key
        if not key:
            silent.append(answer is None)
            continue
        rank = next((n for n, hit in enumerate(results.hits, 1) if holds(key, hit.title, hit.section, hit.text)), None)
        for name in dict.fromkeys(["all", str(question.set or "all")]):
            ranks[name].append(1 / rank if rank else 0)
        if rank != 1:
            misses.append(Miss(question.query, rank))
        answered.append(answer is not None)
        if answer:
            right.append(holds(key, answer.title, answer.section, answer.quote))
    shares = [mean(one) if one else None for one in (answered, right, silent)]
    return Scores({name: mean(values) for name, values in ranks.items()}, shares[0], shares[1], shares[2], misses)
