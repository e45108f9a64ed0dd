"""A *concept* is a thing that a question mentions. Its *variants* are its wordings in the index, as 内存 and RAM."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from indexer.engines.protocol import Labels, Leaf, Phrase, Query, Searcher, Term
from indexer.lexicon import components, learned_synonyms, symptoms
from indexer.lexicon.dictionaries import SYNONYM
from indexer.lexicon.symptoms import Symptom
from indexer.lexicon.vocabulary import WEAKEST, Vocabulary
from indexer.query.segmentation import Piece, segment
from indexer.query.site_facts import SiteFacts
from indexer.text.analysis import Analyser, atoms_of, is_han, joined, name_parts, stem

CORRECTED = 0.8  # The strength of a spelling correction.
_MAX_ALTERNATIVES = 10
_MAX_SYMPTOM_TERMS = 16
_MOST_TYPOS = 2  # A spelling that more passages than this use is meant.
_CUT_DIFFERENTLY = 0.6  # The strength of a word's characters in a row, where the segmenter saw other words.
_PARTS_WORTH = 0.8  # Finding all of a concept's parts separately is worth this share of finding it whole.
_CHARACTERS_WORTH = 0.5
_CODE = re.compile(r"\d{3}|[a-z]\d|\d\.\d")  # an error code, device or version


class Variant(NamedTuple):
    key: str
    leaf: Leaf  # Its weight is the variant's strength, which is 1 for the word as typed and less for a synonym.
    frequency: int
    is_correction: bool = False


@dataclass(slots=True, eq=False)
class Concept:
    text: str
    key: str
    variants: list[Variant]
    weight: float = 0.0
    parts: list[tuple["Concept", float]] = field(default_factory=list)  # each with its share of the weight
    is_name: bool = False  # True for a Latin word that no dictionary has, such as a product, function or code.
    is_symptom: bool = False
    kind: Symptom | None = None  # Set if the concept is a whole kind of symptom, rather than words that were typed.
    component: str | None = None  # Its name as a product or component, if the site has such a one.
    rarity: float = 0.0  # From 0, if every passage mentions it, to 1, if none does.
    everyday: float = 0.0  # From 0 to 1: how common it is in ordinary Chinese.

    @property
    def is_code(self) -> bool:
        return _CODE.search(self.key) is not None


class ConceptBuilder:
    """Makes concepts for one state of the index, as seen by one kind of reader."""

    def __init__(self, searcher: Searcher, analyser: Analyser, vocabulary: Vocabulary, visible: Labels) -> None:
        self.searcher = searcher
        self.analyser = analyser
        self.vocabulary = vocabulary
        self.visible = visible
        self._made: dict[tuple[str, bool, bool], Concept] = {}
        self._words_from = lru_cache(32)(lambda start: list(filter(str.isalpha, searcher.words_from(start, []))))
        self.site = SiteFacts(searcher, vocabulary, visible)
        self.symptom = lru_cache(len(Symptom))(self._symptom)

    def concept(self, piece: Piece, with_parts: bool = True, with_alternatives: bool = True) -> Concept:
        if made := self._made.get(asked := (piece.text, with_parts, with_alternatives)):
            return made
        key = piece.key
        own = self.own_variants(piece)
        concept = Concept(piece.text, key, own + self._alternatives(key) if with_alternatives else own)
        concept.is_name = not any(map(is_han, key)) and not self.vocabulary.is_word(key)
        if with_parts:
            self._add_parts(concept, piece)
            if not concept.parts and not self.occurs(concept.variants):
                concept.variants += self._respellings(piece, concept.is_name)
            concept.is_symptom = bool(symptoms.described_in(key))
            concept.component = name if self.site.is_component(name := components.name_of(piece.text)) else None
        self._weigh(concept)
        if len(self._made) > 20_000:
            self._made.clear()
        self._made[asked] = concept
        return concept

    def _symptom(self, kind: Symptom) -> Concept:
        """Make a concept of every way in which the site describes a kind of symptom."""
        variants = self.variants(dict.fromkeys(symptoms.terms_of(kind), SYNONYM))
        variants = sorted(variants, key=lambda variant: -variant.frequency)[:_MAX_SYMPTOM_TERMS]
        concept = Concept("", f"~{kind.name}", variants, is_symptom=True, kind=kind)
        self._weigh(concept)
        return concept

    def occurs(self, variants: list[Variant]) -> bool:
        """Say whether a passage that the reader may see has any of the variants. A very frequent one is assumed to."""
        leaves = [variant.leaf for variant in variants]
        if not leaves or max(variant.frequency for variant in variants) > 200:
            return bool(leaves)
        return bool(self.searcher.top(Query([leaves], labels=self.visible), 1))

    def variants(self, strengths: dict[str, float], is_correction: bool = False) -> list[Variant]:
        """Make a variant of each key that occurs in the index."""
        leaves = [self._leaf(key, strength) for key, strength in strengths.items()]
        counted = zip(strengths, leaves, self.searcher.frequencies(leaves), strict=True)
        return [Variant(key, leaf, frequency, is_correction) for key, leaf, frequency in counted if frequency]

    def _leaf(self, key: str, strength: float) -> Leaf:
        is_word = " " not in key and (key.isascii() or len(key) == 1 or self.analyser.knows(key) or not is_han(key))
        return Term(key, strength) if is_word else Phrase(tuple(atoms_of(key)), strength)

    def own_variants(self, piece: Piece) -> list[Variant]:
        key = piece.key
        strengths = {key: 1.0} | dict.fromkeys(self.vocabulary.same_count(key), 1.0)
        if " " in key and not any(map(is_han, key)):
            strengths[joined(re.findall(r"[^\W_][^\s./:_-]*", piece.text))] = 1.0
        variants = self.variants(strengths)
        if is_han(key) and isinstance(self._leaf(key, 1), Term):
            loose = Phrase(tuple(key), _CUT_DIFFERENTLY)
            if (frequency := self.searcher.frequencies([loose])[0]) > sum(variant.frequency for variant in variants):
                variants.append(Variant(key, loose, frequency))
        return variants

    def _learned_synonyms(self, key: str) -> list[str]:
        marker = learned_synonyms.marker(key)
        if not self.searcher.frequencies([Term(marker)])[0]:  # Most words have none, and this look-up is quicker.
            return []
        return list(map(learned_synonyms.synonym_in, self.searcher.words_from(f"{marker}=", self.visible)[:4]))

    def _alternatives(self, key: str) -> list[Variant]:
        strengths = dict.fromkeys(self._learned_synonyms(key), learned_synonyms.STRENGTH)
        for other, strength in self.vocabulary.alternatives(key).items():
            if len(other) == 1:  # A single character has too many senses to be a reliable synonym.
                strength *= 0.7
            if strength >= strengths.get(other, WEAKEST):
                strengths[other] = strength
        variants = self.variants(strengths)
        return sorted(variants, key=lambda variant: (-variant.leaf.weight, -variant.frequency))[:_MAX_ALTERNATIVES]

    def _add_parts(self, concept: Concept, piece: Piece) -> None:
        if self.vocabulary.same_count(piece.key):
            pieces = [Piece(piece.key[-1], piece.key[-1], 0, 0)]
        elif " " in piece.key or (is_han(piece.key) and len(piece.key) > 1):
            pieces = segment(piece.text, self.analyser, self.vocabulary, whole=False)
        elif sum(variant.frequency for variant in concept.variants) < 3 and not self.vocabulary.is_word(piece.key):
            pieces = [Piece(part, stem(part), 0, 0) for part in name_parts(piece.text) or self._halves(piece.text)]
        else:
            return
        meaningful = [one for one in pieces if not one.is_stopword and one.key != piece.key]
        characters = all(len(one.key) == 1 for one in meaningful)
        # A character hints at a word's meaning, but its own synonyms don't.
        parts = [self.concept(one, with_parts=False, with_alternatives=not characters) for one in meaningful]
        worth = _CHARACTERS_WORTH * len(parts) / len(pieces or [0]) if characters else _PARTS_WORTH
        total = sum(part.weight for part in parts)
        concept.parts = [(part, worth * part.weight / total) for part in parts]

    def _halves(self, word: str) -> list[str]:
        """raftlog → raft, log, where the index has both."""
        if not word.isalpha():
            return []
        splits = [(word[:n], word[n:]) for n in range(2, len(word) - 2)]
        counts = self.searcher.frequencies([Term(stem(half)) for split in splits for half in split])
        best = max(zip(map(min, counts[::2], counts[1::2]), splits, strict=True), default=None)
        return list(best[1]) if best and best[0] else []

    def _respellings(self, piece: Piece, is_name: bool) -> list[Variant]:
        """Guess what a Latin word that the index lacks was meant to be. Anything with a digit is left as typed.

        A word that a dictionary knows is taken to be right, so it can only match a typo in the site's own text.
        """
        word = piece.text.lower()
        if not (word.isalpha() and word.isascii()) or len(word) < 5:
            return []
        # Typos in the first letter are rare, except for swapping it with the second.
        known = self._words_from(word[0]) + self._words_from(word[1] + word[0])
        near = process.extract(piece.key, known, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8), limit=None)
        near = [one for one in near if is_name or self._is_typo(one[0])][:8]
        near = near if len(piece.key) > 4 else []  # Short stems are near too many others: Redis is not redo.
        by_distance = ([one for one, distance, _ in near if distance == edits] for edits in (1, 2))
        guesses = [self.vocabulary.spelled(word) if is_name else [], *by_distance]
        return next(filter(None, map(self.corrections, guesses)), [])

    def _is_typo(self, word: str) -> bool:
        return not self.vocabulary.is_word(word) and self.searcher.frequencies([Term(word)])[0] <= _MOST_TYPOS

    def corrections(self, keys: list[str]) -> list[Variant]:
        variants = self.variants(dict.fromkeys(keys, CORRECTED), is_correction=True)
        return [variant for variant in variants if self.occurs([variant])][:3]

    def _weigh(self, concept: Concept) -> None:
        """Weigh a concept by its rarity in the index, counting all its variants together."""
        weight = self.site.rarity(sum(variant.frequency * variant.leaf.weight**2 for variant in concept.variants))
        if concept.parts and len(concept.parts[0][0].key) > 1:
            weight = min(weight, sum(part.weight for part, _ in concept.parts))
        concept.rarity, concept.everyday = weight / self.site.greatest_rarity, self.site.everyday(concept.key)
        concept.weight = max(weight * (1 - concept.everyday), 0.1)
