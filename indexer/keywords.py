"""The words that characterise a text, by jieba's TF-IDF."""

import warnings
from functools import cache
from typing import Any

from indexer.analysis import analyser_for, is_han
from indexer.folding import fold
from indexer.vocabulary import stopwords


class _Words:
    """Stands in for jieba's own tokenizer, whose dictionary takes a second to load and is cached in /tmp."""

    def cut(self, text: str) -> list[str]:
        return [word for word in analyser_for().cut(text) if is_han(word) or word[0].isalpha()]


@cache
def _extractor() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it imports pkg_resources
        from jieba.analyse import TFIDF
    extractor = TFIDF()
    extractor.tokenizer = _Words()
    extractor.stop_words = stopwords()
    return extractor


def keywords(text: str, count: int) -> list[str]:
    return list(_extractor().extract_tags(fold(text[:5000]).lower(), count))
