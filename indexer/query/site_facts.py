"""What the index knows about a word, a name or a version."""

import math
from functools import lru_cache

from indexer.engines.protocol import Labels, Query, Searcher, Term
from indexer.entries import Candidate, candidate, label
from indexer.lexicon import components
from indexer.lexicon.vocabulary import Vocabulary
from indexer.text.analysis import everyday_english, frame_words, stopwords

_EVERYDAY_ENGLISH = 0.6
_INFORMATIVE_RARITY = 10.5  # about one word in 36,000 of everyday text
_ONE_CHARACTER = 0.3


class SiteFacts:
    """Holds for one state of the index, as seen by one kind of reader."""

    def __init__(self, searcher: Searcher, vocabulary: Vocabulary, visible: Labels) -> None:
        self._searcher = searcher
        self._vocabulary = vocabulary
        self._visible = visible
        self._weights: dict[str, float] = {}
        self.release = lru_cache(256)(self._release)
        self.greatest_rarity = self.rarity(0)

    def _release(self, version: str) -> Candidate | None:
        """Return any passage of this version or branch."""
        found = self._searcher.top(Query(labels=[*self._visible, [label("version", version)]]), 1)
        return candidate(found[0][1]) if found else None

    def is_component(self, name: str) -> bool:
        """Say whether the name, as `components.name_of` spells it, is of a product or a component."""
        return self._searcher.frequencies([Term(components.marker(name))])[0] >= components.LEAST_ITEMS

    def rarity(self, mentions: float) -> float:
        return math.log(1 + (self._searcher.size + 1) / (mentions + 1))

    def everyday(self, key: str) -> float:
        """From 0 to 1. A word of everyday speech may be rare in manuals, but it still says little about the subject."""
        if key in everyday_english():
            return _EVERYDAY_ENGLISH
        rarity = self._vocabulary.everyday_rarity(key)
        return 1 - min(1, rarity / _INFORMATIVE_RARITY) ** 2 if rarity else 0.0

    def word_weights(self, words: set[str]) -> dict[str, float]:
        """Return a table that has these words of passages, each weighed from 0 to 1 by how much it says."""
        known = self._weights = self._weights if len(self._weights) < 100_000 else {}
        new = [word for word in words if word not in known]
        for word, count in zip(new, self._searcher.frequencies(list(map(Term, new))), strict=True):
            if word in stopwords() or word in frame_words() or word.replace(".", "").isdigit():
                known[word] = 0.0
            else:
                share = self.rarity(count) / self.greatest_rarity * (1 - self.everyday(word))
                known[word] = share if len(word) > 1 else share * _ONE_CHARACTER
        return known
