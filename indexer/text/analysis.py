"""The one analyser, for text and questions alike.

Text is first cut into *tokens*: runs of Chinese characters, and stems of Latin words. The *key* of a word or
phrase is its tokens joined by spaces: "Disks 已滿" has the key "disk 已满". Text is indexed as *words*, which the
segmenter finds, and as *atoms*, the single characters and stems in order (disk, 已, 满). Most searches use words.
Atoms find phrases, and words that the segmenter cut differently.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from threading import Lock
from typing import Any, NamedTuple

import Stemmer

from indexer.text.folding import HAN, fold, unaccented, without_invisibles

VERSION = 7  # Raise this when the same text would give different terms, so that indexes are rebuilt.
MAX_WORD = 64
MAX_SENTENCE = 120

# Unicode's classes are slow to test, so the usual characters are named first.
_LETTER = rf"[^\0-/:-@\[-`{{-\x7f，。、{HAN}\W]"
_SUFFIX = r"\+(?<=[A-Za-z\d]\+)\+|#(?<=[A-Za-z]#)(?<![A-Za-z]{2}#)|'(?<=[A-Za-z]')[a-z]{1,2}\b"  # C++, C#, can't
_WORD = rf"{_LETTER}[A-Za-z0-9]*+{_LETTER}*+(?:{_SUFFIX}|)"
_RUN = rf"[vV]?\d++(?:\.\d++)++|{_WORD}"
_LATIN_RUN = re.compile(_RUN)
_INSIDE_A_RUN = re.compile(rf"{_LETTER}|[.']")
# A stretch is Chinese characters, or Latin words with nothing but a space or a joining mark between them.
_GAP = re.compile("[ ./-]|_++|::")
_STRETCH = re.compile(rf"([{HAN}]++)|({_WORD}(?:(?:{_GAP.pattern}){_WORD})*+)")
_TOKEN = re.compile(rf"[{HAN}]+|{_RUN}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+)")
_SENTENCE = re.compile(r".(?:[^\n。！？；.!?;]+|[.!?;](?! [A-Z]))*+(?:[。！？；]+[”」』）]?|[.!?;])?")
_CLAUSE = re.compile(r".*[，、,： ]")
_IS_HAN = re.compile(f"[{HAN}]")
_NEVER_JOINED = frozenset("a an and are as at be by for from if in is it of on or that the this to was with".split())

_IRREGULAR = {"panick": "panic", "mimick": "mimic"}  # The stemmer leaves the k of "panicked".
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = Lock()


class Token(NamedTuple):
    text: str
    start: int
    end: int


# One analysed sentence: its row (see `entries.Candidate`), its words, its atoms, its Chinese characters, and its
# length in words. It is a plain tuple because an import makes millions of them.
Analysed = tuple[str, str, str, str, int]


def _word_list(name: str) -> frozenset[str]:
    lines = (files("indexer") / "data" / name).read_text("utf-8").splitlines()
    return frozenset(word for line in lines if line and line[0] != "#" for word in line.split(", "))


@cache
def stopwords() -> frozenset[str]:
    """These are in lower case but not stemmed, because stems would confuse "doing" with "do"."""
    return _word_list("stopwords.txt")


@cache
def frame_words() -> frozenset[str]:
    """These are keys."""
    return frozenset(map(key_of, _word_list("frame_words.txt")))


@cache
def everyday_english() -> frozenset[str]:
    """These are stems."""
    return frozenset(map(stem, _word_list("everyday_english.txt")))


@lru_cache(2**14)
def is_han(text: str) -> bool:
    return _IS_HAN.match(text) is not None


@lru_cache(2**16)
def stem(run: str) -> str:
    word = unaccented(run.lower()[:MAX_WORD])
    if not word.replace("'", "").isalpha():
        return version[1] if (version := _VERSION.fullmatch(word)) else word
    with _stemmer_lock:
        stemmed = str(_stemmer.stemWord(word))
    return _IRREGULAR.get(stemmed, stemmed)


def tokens(text: str) -> Iterator[Token]:
    """Yield the tokens with their offsets in `text`."""
    for found in _TOKEN.finditer(fold(text)):
        yield Token(found[0] if is_han(found[0]) else stem(found[0]), *found.span())


def key_of(text: str) -> str:
    return " ".join(run if is_han(run) else stem(run) for run in _TOKEN.findall(fold(text)))


def needle(key: str) -> str:
    """Return the string that finds a key in a longer one. A Latin word needs a space beside it; Chinese does not."""
    return ("" if is_han(key) else " ") + key + ("" if is_han(key[-1]) else " ")


def atoms_of(key: str) -> list[str]:
    return [atom for token in key.split() for atom in (token if is_han(token) else [token])]


def name_parts(run: str) -> list[str]:
    """StreamSync → Stream, Sync; resnet50 → resnet, 50; 778812A → 778812, A. A short code such as i20 stays whole."""
    parts = _PART.findall(run)
    if len(parts) < 2 or not (run.isascii() and run.isalnum()):
        return []
    has_serial = len(parts) <= 3 and any(len(part) > 4 and part.isdigit() for part in parts)
    return parts if has_serial or any(map(_is_word, parts)) else []


def _is_word(part: str) -> bool:
    return len(part) > 2 and part.isalpha()


def joined(runs: Iterable[str]) -> str:
    """Return the one term that all spellings of a name share, such as BERT Large, bert-large and bertlarge."""
    return stem("".join(runs))


def runs_at(folded: str, places: list[int]) -> Iterator[re.Match[str]]:
    """Yield the runs (Latin words or version numbers) that cover these offsets, which must be in ascending order."""
    done = 0
    for place in places:
        start = place
        while start > done and _INSIDE_A_RUN.match(folded, start - 1):
            start -= 1
        while done <= place and (run := _LATIN_RUN.search(folded, start)):
            start = done = run.end()
            if done > place:
                yield run


def following_run(run: re.Match[str]) -> re.Match[str] | None:
    """Return the next run, if at most a space or a joining mark such as - or _ comes before it."""
    gap = _GAP.match(run.string, run.end())
    return _LATIN_RUN.match(run.string, gap.end() if gap else run.end())


@lru_cache(2**15)
def run_terms(run: str) -> tuple[str, ...]:
    """Return a run's terms besides its stem: the parts of a name, or the prefixes of a version (2.4 for 2.4.1)."""
    if parts := name_parts(run):
        joins = map(joined, itertools.pairwise(parts)) if len(parts) > 2 else ()
        return (*[stem(part) for part in parts if len(part) > 1], *joins)
    if "." in run and (version := _VERSION.fullmatch(run.lower())):
        numbers = version[1].split(".")[:6]
        return tuple(".".join(numbers[:size]) for size in range(2, len(numbers)))
    return ()


@lru_cache(2**15)
def _latin_terms(stretch: str) -> tuple[str, list[str], int]:
    """Return a stretch's stems, its other terms, and how many there are in all."""
    runs = _LATIN_RUN.findall(stretch)
    others: list[str] = []
    before = ""
    for run in runs:
        others += run_terms(run)
        if run.lower() in _NEVER_JOINED:
            before = ""
            continue
        if before:
            others.append(stem(before + run))
        before = "" if run.isdigit() else run
    if len(runs) > stretch.count(" ") + 2:
        others += [joined(name) for name in map(_LATIN_RUN.findall, stretch.split()) if len(name) > 2]
    return " ".join(map(stem, runs)), others, len(runs) + len(others)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence or line. A long one is cut between clauses."""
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
        self._dictionary = dictionary
        self.words_of = lru_cache(2**14)(self._words_of)

    @cached_property
    def _jieba(self) -> Any:
        import rjieba  # Importing it loads its dictionary, which is slow.

        # The module holds a segmenter already, and a second one costs time and memory.
        segmenter = rjieba.Jieba() if self._dictionary else rjieba
        for word in self._dictionary:
            segmenter.add_word(fold(word), None, None)
        return segmenter

    def cut(self, han: str) -> list[str]:
        # The hidden Markov model is off, because it invents words such as 上八卡 that no question contains.
        return self._jieba.cut(han, False)

    def _words_of(self, key: str) -> list[str]:
        """Return the words that a passage would be indexed by for this key: its stems, and its Chinese words."""
        return [word for word in self._jieba.cut_for_search(key, False) if is_han(word)] + key.split()

    def knows(self, word: str) -> bool:
        return bool(self._jieba.has_word(word))

    def analyse(self, folded: str) -> Analysed:
        found: list[str] = []
        atoms: list[str] = []
        chinese: list[str] = []
        bridged: list[str] = []  # This joins Chinese across spaces and marks, since hard wrapping splits words.
        stems: list[str] = []
        derived: list[str] = []
        length = 0
        for han, latin in _STRETCH.findall(without_invisibles(folded)):
            if han:
                found.append(han)
                chinese.append(han)
                bridged.append(han)
                atoms.append(han.replace("", " "))
            else:
                stemmed, others, count = _latin_terms(latin)
                found.append(stemmed)
                bridged.append(" ")
                stems.append(stemmed)
                atoms.append(stemmed)
                derived += others
                length += count
        if chinese:
            cut = self._jieba.cut_for_search(" ".join(chinese), False)
            derived += cut
            length += len(cut) - len(chinese) + 1  # The segmenter returns the spaces too.
        words = " ".join(derived)
        line = f" {' '.join(found)} \t {words} \n"
        return line, f"{' '.join(stems)} {words}", " ".join(atoms), "".join(bridged), length


@cache
def analyser_for(dictionary: tuple[str, ...] = ()) -> Analyser:
    return Analyser(dictionary)
