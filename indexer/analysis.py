"""The one analyser, for text and questions alike.

Text is first cut into *tokens*: runs of Chinese characters, and Latin words reduced to stems. A word or
phrase is known everywhere by its *key*, its tokens joined by spaces. From the tokens come *words*, which
are what is usually searched for, and *atoms*, single characters and stems in order, which find phrases
and whatever the segmenter cut differently.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from threading import Lock
from typing import Any, NamedTuple

import rjieba
import Stemmer

from indexer.folding import HAN, fold

VERSION = 4  # raise it when terms change, so that indexes rebuild
MAX_WORD = 64
MAX_SENTENCE = 120

_LETTER = rf"[^\W_{HAN}]"
_RUN = rf"[vV]?\d+(?:\.\d+)+|{_LETTER}+(?:(?<=[A-Za-z])(?:\+\+|(?<![A-Za-z]{{2}})#|'[a-z]{{1,2}}\b)|(?<=\d)\+\+)?"
_LATIN_RUN = re.compile(_RUN)
# A stretch is Latin runs with nothing but a space or a joining mark between them.
_LATIN_STRETCH = re.compile(rf"(?:{_RUN})(?:(?:[ ./-]|_+|::)(?:{_RUN}))*")
_STRETCH = re.compile(rf"([{HAN}]+)|({_LATIN_STRETCH.pattern})")
_TOKEN = re.compile(rf"[{HAN}]+|{_RUN}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+)")
_SENTENCE = re.compile(r".(?:[^\n。！？；.!?;]+|[.!?;](?! [A-Z]))*+(?:[。！？；]+[”」』）]?|[.!?;])?")
_CLAUSE = re.compile(r".*[，、,： ]")
_IS_HAN = re.compile(f"[{HAN}]")
_NEVER_JOINED = frozenset("a an and are as at be by for from if in is it of on or that the this to was with".split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = Lock()


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Analysed(NamedTuple):
    tokens: list[str]
    words: list[str]
    atoms: list[str]


@lru_cache(2**14)
def is_han(text: str) -> bool:
    return _IS_HAN.match(text) is not None


@lru_cache(2**17)
def stem(run: str) -> str:
    word = run.lower()[:MAX_WORD]
    if not word.replace("'", "").isalpha():
        return version[1] if (version := _VERSION.fullmatch(word)) else word
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def tokens(text: str) -> Iterator[Token]:
    """With their offsets in `text`."""
    for found in _TOKEN.finditer(fold(text)):
        yield Token(found[0] if is_han(found[0]) else stem(found[0]), *found.span())


def key_of(text: str) -> str:
    return " ".join(run if is_han(run) else stem(run) for run in _TOKEN.findall(fold(text)))


def atoms_of(key: str) -> list[str]:
    return [atom for token in key.split() for atom in (token if is_han(token) else [token])]


@lru_cache(2**16)
def name_parts(run: str) -> list[str]:
    """StreamSync → Stream, Sync; resnet50 → resnet, 50. A short code such as i20 stays whole."""
    parts = _PART.findall(run)
    return parts if len(parts) > 1 and run.isascii() and run.isalnum() and any(map(_is_word, parts)) else []


def _is_word(part: str) -> bool:
    return len(part) > 2 and part.isalpha()


def joined(runs: Iterable[str]) -> str:
    """One term for every way of writing a name: BERT Large, bert-large, bertlarge."""
    return stem("".join(runs))


def latin_stretches(folded: str) -> Iterator[re.Match[str]]:
    return _LATIN_STRETCH.finditer(folded)


@lru_cache(2**16)
def latin_terms(stretch: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The stems of a stretch, and its other terms: parts, joins and the branches of a version."""
    runs = _LATIN_RUN.findall(stretch)
    others: list[str] = []
    for run in runs:
        if parts := name_parts(run):
            others += [stem(part) for part in parts if len(part) > 1]
            others += map(joined, itertools.pairwise(parts)) if len(parts) > 2 else ()
        elif "." in run and (version := _VERSION.fullmatch(run.lower())):
            numbers = version[1].split(".")[:6]
            others += [".".join(numbers[:size]) for size in range(2, len(numbers))]
    for pair in itertools.pairwise(runs):
        if pair[0].lower() not in _NEVER_JOINED and pair[1].lower() not in _NEVER_JOINED and not pair[0].isdigit():
            others.append(joined(pair))
    if len(runs) > 2 and len(runs) > stretch.count(" ") + 2:
        others += [joined(name) for name in map(_LATIN_RUN.findall, stretch.split()) if len(name) > 2]
    return tuple(map(stem, runs)), tuple(others)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Sentences and lines; a long one is cut between clauses."""
    spans = []
    for found in _SENTENCE.finditer(text):
        start, end = found.span()
        while end - start > MAX_SENTENCE:
            clause = _CLAUSE.match(text, start + MAX_SENTENCE // 3, start + MAX_SENTENCE)
            spans.append((start, start := clause.end() if clause else start + MAX_SENTENCE))
        spans.append((start, end))
    return spans or [(0, len(text))]


class Analyser:
    """Holds the segmenter, with a site's own words added."""

    def __init__(self, dictionary: tuple[str, ...] = ()) -> None:
        # The module holds a segmenter already, and a second one costs time and memory.
        self._jieba: Any = rjieba.Jieba() if dictionary else rjieba
        for word in dictionary:
            self._jieba.add_word(fold(word), None, None)

    def cut(self, han: str) -> list[str]:
        # Without the hidden Markov model, which invents words such as 上八卡 that no question contains.
        return list(self._jieba.cut(han, False))

    def knows(self, word: str) -> bool:
        return bool(self._jieba.has_word(word))

    def analyse(self, text: str) -> Analysed:
        return self.analyse_folded(fold(text))

    def analyse_folded(self, folded: str) -> Analysed:
        found: list[str] = []
        words: list[str] = []
        atoms: list[str] = []
        cut = self._jieba.cut_for_search
        for han, latin in _STRETCH.findall(folded):
            if han:
                found.append(han)
                words += cut(han, False)
                atoms += han
            else:
                stems, others = latin_terms(latin)
                found += stems
                atoms += stems
                words += stems
                words += others
        return Analysed(found, words, atoms)


@cache
def analyser_for(dictionary: tuple[str, ...] = ()) -> Analyser:
    return Analyser(dictionary)
