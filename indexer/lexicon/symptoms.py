"""Tell which kinds of symptom a text describes, such as a crash or a wrong result."""

from enum import IntFlag
from functools import cache
from importlib.resources import files

from ahocorasick_rs import AhoCorasick, MatchKind

from indexer.lexicon import dictionaries
from indexer.text.analysis import key_of, needle


class Symptom(IntFlag):
    CRASH = 1
    HANG = 2
    MEMORY = 4
    SLOW = 8
    WRONG_RESULT = 16
    DATA_LOSS = 32
    NO_EFFECT = 64
    ERROR = 128  # Most faults come with an error, so this kind says least.


GRAVE = Symptom.CRASH | Symptom.HANG | Symptom.MEMORY  # Neither a report nor a fix leaves one of these unmentioned.

_DENIALS = ("没", "没有", "不", "不会", "未", "无", "不是", " no ", " not ", " without ", " never ")


class _Finder:
    def __init__(self) -> None:
        self.kinds: dict[str, Symptom] = {}
        listed = []
        for line in (files("indexer") / "data" / "symptom_kinds.txt").read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                name, _, terms = line.partition(": ")
                kind = Symptom[name.upper().replace(" ", "_")]
                listed += [(key_of(term), kind) for term in terms.split(" | ")]
        for key, kind in reversed(listed):
            self.kinds[key] = kind
        heads = dict(self.kinds)
        for same, _ in dictionaries.concepts(dictionaries.symptom_lines()):
            if kind_of_line := heads.get(same[0]):
                for key in same:
                    if len(key) > 1:  # A character alone has too many senses: 卡 is also a card.
                        self.kinds.setdefault(key, kind_of_line)
        self.kind_by_number = list(self.kinds.values())
        self.automaton = AhoCorasick(list(map(needle, self.kinds)), matchkind=MatchKind.LeftmostLongest)


_finder = cache(_Finder)


def described_in(key: str) -> int:
    """Return the `Symptom` flags of a text, given as its key. One that is denied, as in 没有报错, does not count."""
    finder, text, found = _finder(), f" {key} ", 0
    for number, start, _ in finder.automaton.find_matches_as_indexes(text):
        before = text[max(start - 9, 0) : start + (text[start] == " ")]
        if not before.endswith(_DENIALS):
            found |= finder.kind_by_number[number].value
    return found


def terms_of(kind: Symptom) -> list[str]:
    return [key for key, its_kind in _finder().kinds.items() if its_kind is kind]
