"""From a question to a plan: its concepts, and the query that fetches candidates."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from indexer.engines.protocol import Labels, Leaf, Phrase, Query, Term
from indexer.entries import document_word
from indexer.lexicon import symptoms
from indexer.lexicon.dictionaries import SYNONYM
from indexer.lexicon.symptoms import Symptom
from indexer.query import importance, mentions
from indexer.query.asker_version import asker_version
from indexer.query.concepts import Concept, ConceptBuilder, Variant
from indexer.query.importance import Use
from indexer.query.segmentation import Piece
from indexer.query.syntax import Request
from indexer.query.tickets import MAX_TEXT, Part, Role
from indexer.text.analysis import atoms_of, frame_words, is_han, key_of
from indexer.text.folding import fold, language_of

MAX_CONCEPTS = 40
_MAX_NEIGHBOURS = 120
_WORK, _WORK_SHARE = 12_000, 25  # A query may read this many postings, plus one for every 25 passages.
_PHRASE_SHARE = 40  # A phrase with Latin words costs about as much as a word that one passage in 40 has.
_LEAST_GROUPS = 3
_RARE_COMPONENT = 0.6  # Naming a component that is this rare narrows the search as any other subject does.
_SPECIFIC = 0.9  # A report is specific once it names this much, in rarest words, beyond components and symptoms.

_ASKS = re.compile(
    r"如何|怎么(?!办|回事)|怎样|[吗呢?？]\s*$|是否|能否|可以|能不能|有没有|什么|哪|多少|区别|^想"
    r"|^(?:how|what|which|where|can|does|is|do|should|are)\b|\bdifference\b",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[a-z]\d?|\d\d?(?: [个台])?")  # In a ticket, t1 and 3 are only examples.
_ABOUT_A_RELEASE = re.compile(r"修[复正]|解决了|已知问题|\bfix|known issue", re.IGNORECASE)


@dataclass(slots=True)
class Plan:
    request: Request
    builder: ConceptBuilder
    uses: list[Use]
    concepts: list[Concept]  # those of `uses`
    weights: NDArray[np.float64]  # How much each concept counts in this question.
    neighbours: list[str]  # The keys of each two adjacent words. A passage that also has them adjacent ranks higher.
    negated: list[int]  # The positions, in `concepts`, of those that follow a negation.
    asks: bool  # True if the question asks how or what, and false if it reports a fault.
    symptoms: int  # the `Symptom` flags that it reports
    version: str | None  # the asker's

    @property
    def generality(self) -> float:
        """From 0 to 1. A report that names only a component and a symptom, such as "Lark won't start", has 1."""
        if self.request.is_ticket or not (self.symptoms or any(one.component for one in self.concepts)):
            return 0.0
        subjects = [one for one in self.concepts if not (one.is_symptom or one.key in frame_words())]
        subjects = [one for one in subjects if not one.component or one.rarity > _RARE_COMPONENT]
        named = sum([concept.weight for concept in subjects]) / self.builder.site.greatest_rarity
        return max(0.0, 1 - (named / _SPECIFIC) ** 2)

    def query(self, labels: Labels) -> Query:
        groups = [group for pair in zip(self.concepts, self.weights.tolist(), strict=True) for group in _groups(*pair)]
        required = [Phrase(tuple(atoms_of(key))) for key in self.request.phrases]
        excluded: list[Leaf] = [Phrase(tuple(atoms_of(key))) for key in self.request.exclusions]
        excluded += [Term(key) for key in self.request.exclusions if " " not in key]
        excluded += [Term(document_word(self.request.other_than))] if self.request.other_than else []
        return Query(_within_budget(groups, self.builder.searcher.size), required, excluded, labels)


def _groups(concept: Concept, weight: float) -> Iterator[tuple[float, list[Variant]]]:
    yield weight, concept.variants
    for part, share in concept.parts:
        # Common characters are slow to search for, and add nothing to a word that is found whole.
        if len(part.key) > 1 or not concept.variants:
            yield weight * share * (0.6 if concept.variants else 1), part.variants


def _within_budget(groups: list[tuple[float, list[Variant]]], index_size: int) -> list[list[Leaf]]:
    """Choose which variants the engine searches for, since a common one makes it read many postings.

    They are taken in order of weight relative to cost until the budget is spent. Rescoring still uses all of them.
    """
    choices = []
    for n, (weight, variants) in enumerate(groups):
        mentions = max([variant.frequency for variant in variants], default=0)
        for variant in variants:
            is_latin_phrase = isinstance(variant.leaf, Phrase) and " " in variant.key
            work = variant.frequency + (index_size // _PHRASE_SHARE if is_latin_phrase else 0)
            worth = (weight * variant.leaf.weight) ** 2 * math.sqrt(variant.frequency / mentions)
            choices.append((worth / math.sqrt(work + 50), work, n, variant.leaf))
    budget = _WORK + index_size // _WORK_SHARE
    wanted: dict[int, list[Leaf]] = {}
    for _, work, n, leaf in sorted(choices, key=itemgetter(0), reverse=True):
        if work <= budget or (len(wanted) < _LEAST_GROUPS and n not in wanted):
            budget -= work
            wanted.setdefault(n, []).append(type(leaf)(leaf[0], leaf.weight * groups[n][0]))  # type: ignore[arg-type]
    return list(wanted.values())


def make_plan(request: Request, builder: ConceptBuilder) -> Plan:
    reading = _Reading(request, builder)
    for part in request.parts:
        reading.add(part)
    text = fold(request.text)
    # A ticket often ends in a question, but it is still a report.
    asks = bool(_ASKS.search(text)) and not (request.is_ticket and reading.symptoms)
    # In "which hangs did 2.4 fix?", the version is what is asked about, and not what the asker runs.
    is_report = request.is_ticket or (reading.symptoms and not _ABOUT_A_RELEASE.search(text))
    version = request.version or (asker_version(request.parts, builder.site, builder.vocabulary) if is_report else None)
    uses = list({id(use): use for use in reading.uses.values()}.values())
    if is_report and version:  # Searching for the asker's version would find the very fixes that they have.
        uses = [use for use in uses if use.concept.key != version] or uses
    weights = importance.weights(uses, language_of(request.text) != "en", request.is_ticket)
    if len(uses) > MAX_CONCEPTS:
        findable = np.array([bool(use.concept.variants or use.concept.parts) for use in uses])
        strongest = np.sort(np.argsort(-weights * findable, kind="stable")[:MAX_CONCEPTS])
        uses, weights = [uses[n] for n in strongest], weights[strongest]
    concepts = [use.concept for use in uses]
    negated = [n for n, concept in enumerate(concepts) if concept.key in reading.negated]
    neighbours = list(dict.fromkeys(reading.neighbours))[:_MAX_NEIGHBOURS]
    return Plan(request, builder, uses, concepts, weights, neighbours, negated, asks, reading.symptoms, version)


class _Reading:
    """Collects what the parts of a request mention."""

    def __init__(self, request: Request, builder: ConceptBuilder) -> None:
        self._builder, self._is_ticket = builder, request.is_ticket
        self.uses: dict[str, Use] = {}  # by key; synonyms in a ticket share one
        self.neighbours: list[str] = []
        self.negated: set[str] = set()
        self.symptoms = 0

    def add(self, part: Part) -> None:
        text, builder = part.text[:MAX_TEXT], self._builder
        pieces = mentions.pieces_of(text, builder)
        concepts = mentions.concepts_of(text, pieces, builder)
        kinds = 0 if part.role in (Role.CODE, Role.CONTRAST) else symptoms.described_in(key_of(text))
        self.symptoms |= kinds
        if self._is_ticket:
            inner = [one for concept in concepts for one in mentions.within_name(concept, builder)]
            for n, concept in enumerate(concepts + inner):
                if not _PLACEHOLDER.fullmatch(concept.key):
                    self._use(concept, part).note(part.role, bool(kinds), is_within_name=n >= len(concepts))
        else:
            for concept in concepts or map(builder.concept, pieces):
                self._use(concept, part).note(part.role, bool(kinds))
        for kind in Symptom(kinds & ~Symptom.ERROR.value):
            self._use(builder.symptom(kind), part).note(part.role, False)
        for left, right in itertools.pairwise(pieces):
            if not (left.is_stopword and right.is_stopword):
                self.neighbours.append(_together(left, right))
            if part.role is Role.TITLE and fold(left.text).lower() in mentions.NEGATIONS:
                self.negated.add(right.key)

    def _use(self, concept: Concept, part: Part) -> Use:
        use = self.uses.get(concept.key)
        if use is None and self._is_ticket and not concept.kind:  # A ticket with 崩了 and panic says one thing twice.
            same = (variant.key for variant in concept.variants if variant.leaf.weight >= SYNONYM)
            use = next((self.uses[key] for key in same if key in self.uses), None)
        return self.uses.setdefault(concept.key, use or Use(concept, part.line))


def _together(left: Piece, right: Piece) -> str:
    return left.key + ("" if is_han(left.key[-1]) and is_han(right.key) else " ") + right.key
