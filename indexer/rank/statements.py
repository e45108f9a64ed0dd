"""Read each candidate from its own side: what does it state, and how much of that has the asker said too?

A fix names the conditions under which its bug strikes. If the asker mentions none of them, it is probably another bug,
however many of the asker's words it has.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.entries import Candidate
from indexer.lexicon import symptoms
from indexer.query.planner import Plan
from indexer.rank.matching import BODY, HEADING, Floats, Ints, Matches
from indexer.text.analysis import is_han, name_parts, stem

_AS_A_PART = 0.9
_INSIDE_A_NAME = 0.8
_SHARES_CHARACTERS = 0.5  # A Chinese word that is made of the asker's characters counts this much: 断连 and 断开连接.
_TRIGGER = re.compile(
    r".*(?:时(?![间区钟长])|后(?![端台])|情况下|场景下|模式下|过程中|期间)| (?:when|after|if|while|during) .*"
)
_EFFECT = re.compile(r"(?:导致|造成|引起|引发|可能| might | may | caus ).*")

# What a word can be in a statement. These are the columns of `Statements.said` and `unsaid`.
ANY, LATIN, TRIGGER, EFFECT, IN_HEADING = range(5)


class Statement(NamedTuple):
    """One sentence or heading."""

    words: list[str]
    places: list[tuple[bool, bool, bool, bool, bool]]  # for each word, whether it belongs in each column
    symptoms: int


@dataclass(slots=True)
class Statements:
    """What the candidates state, each in its best sentence and, unless it is a release note's item, its heading."""

    said: Floats  # candidate × column: the weight of the words that the asker mentions
    unsaid: Floats
    symptoms: Ints
    left_out: list[
        dict[str, float]
    ]  # for each candidate, the weight of each word of its best sentence that the asker lacks

    def explained(self, column: int) -> Floats:
        """The share that the asker mentions. It stays low for a statement that says too little to judge."""
        return self.said[:, column] / (self.said[:, column] + self.unsaid[:, column] + 0.3)


@lru_cache(2**13)
def _statement(row: bytes, is_heading: bool) -> Statement:
    tokens, _, derived = row.decode().partition("\t")
    # The derived terms hold the Chinese words, and also pieces of Latin names, which would count those twice.
    words = list({word for word in tokens.split() if not is_han(word)} | set(filter(is_han, derived.split())))
    if is_heading:
        return Statement(words, [(False, False, False, False, True)] * len(words), symptoms.described_in(tokens))
    trigger, effect = (found[0] if (found := clause.search(tokens)) else "" for clause in (_TRIGGER, _EFFECT))
    places = [
        (True, not is_han(word), word in trigger, word in effect and word not in trigger, False) for word in words
    ]
    return Statement(words, places, symptoms.described_in(tokens))


def read(plan: Plan, candidates: list[Candidate], matches: Matches) -> Statements:
    by_row = (matches.strength @ plan.weights).tolist()
    stated, owners = [], []
    for n, (one, first) in enumerate(zip(candidates, matches.first_rows.tolist(), strict=True)):
        rows, body = one.rows.split(b"\n"), by_row[first + BODY : first + len(one.lengths)]
        best = rows[BODY + body.index(max(body))]
        own = [_statement(best, False), *([] if one.group else [_statement(rows[HEADING], True)])]
        stated += own
        owners += [n] * len(own)
    words = [word for statement in stated for word in statement.words]
    weight_of, surely = plan.builder.site.word_weights(distinct := set(words)), _mentioned(plan, distinct)
    weights, shares = np.array([weight_of[word] for word in words]), np.array([surely[word] for word in words])
    places = np.array([place for statement in stated for place in statement.places], float).reshape(-1, IN_HEADING + 1)
    owner = np.repeat(owners, [len(statement.words) for statement in stated])
    said, unsaid = np.zeros((2, len(candidates), IN_HEADING + 1))
    np.add.at(said, owner, places * (weights * shares)[:, None])
    np.add.at(unsaid, owner, places * (weights * (1 - shares))[:, None])
    kinds = np.zeros(len(candidates), np.intp)
    np.bitwise_or.at(kinds, owners, [statement.symptoms for statement in stated])
    left_out: list[dict[str, float]] = [{} for _ in candidates]
    for at in np.flatnonzero((shares < _SHARES_CHARACTERS) * weights * places[:, ANY]).tolist():
        left_out[owner[at]][words[at]] = weight_of[words[at]]
    return Statements(said, unsaid, kinds, left_out)


def _mentioned(plan: Plan, words: set[str]) -> dict[str, float]:
    """Say how surely, from 0 to 1, the asker mentions each of these words."""
    said: dict[str, float] = {}
    for concept in plan.concepts:
        for owner, scale in ((concept, 1.0), *((part, _AS_A_PART) for part, _ in concept.parts)):
            for variant in owner.variants:
                for word in plan.builder.analyser.words_of(variant.key):
                    said[word] = max(said.get(word, 0), scale * variant.leaf.weight)
        said |= dict.fromkeys((*concept.key.split(), *map(stem, name_parts(concept.text))), 1.0)
    names = " ".join(concept.key for concept in plan.concepts if concept.is_name and not concept.component)
    characters = set("".join(word for word, surely in said.items() if surely > 0.8 and is_han(word)))

    def surely(word: str) -> float:
        if is_han(word):
            return max(said.get(word, 0), _SHARES_CHARACTERS * sum(map(characters.__contains__, word)) / len(word))
        return max(said.get(word, 0), _INSIDE_A_NAME * (len(word) > 3 and word in names))

    return {word: surely(word) for word in words}
