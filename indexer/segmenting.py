"""Cut a question into the pieces that carry its meaning, preferring terms that the lexicon knows."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from indexer import numerals
from indexer.analysis import Analyser, Token, is_han, tokens
from indexer.folding import fold
from indexer.vocabulary import Vocabulary, stopwords

_JOINER = re.compile(r"[./-]|_+|::")
_LONGEST_TERM = 60
_LONGEST_STOPWORD = 5  # atoms
# The cheapest cut wins: few pieces, and lexicon terms where they don't fight the segmenter.
_TERM, _WORD, _STRAY_CHARACTER, _ACROSS_A_WORD = 0.9, 1.0, 1.3, 0.25


class Piece(NamedTuple):
    text: str  # as typed
    key: str
    start: int
    end: int
    is_stopword: bool = False
    is_name: bool = False  # Latin runs joined by marks: max_workspace_size


def segment(text: str, analyser: Analyser, vocabulary: Vocabulary, *, whole: bool = True) -> list[Piece]:
    """Without `whole`, the text is cut at least once if it can be: this gives a term's parts."""
    found = list(tokens(text))
    atoms = [atom for token in found for atom in _atoms(token)]
    key = " ".join(token.text for token in found)
    starts = list(_places(atoms, key))
    ends = [start + len(atom.text) for start, atom in zip(starts, atoms, strict=True)]
    atom_ending = {end: n + 1 for n, end in enumerate(ends)}
    word_ends = _word_ends(found, analyser)
    counts = {count.start(): count.end() for count in numerals.COUNT.finditer(key)}
    folded = fold(text)
    gaps = [folded[left.end : right.start] for left, right in pairwise(atoms)]

    def candidates(n: int) -> Iterator[tuple[int, float]]:
        aligned = n == 0 or n in word_ends
        yield n + 1, _WORD if aligned and n + 1 in word_ends else _STRAY_CHARACTER
        if aligned:
            yield next(end for end in range(n + 1, len(atoms) + 1) if end in word_ends), _WORD
        if name_end := _name_end(atoms, gaps, n):
            yield name_end, _TERM / 2
        terms = [starts[n] + len(term) for term in vocabulary.terms_starting(key[starts[n] :][:_LONGEST_TERM])]
        reach = [atom_ending.get(end) for end in (*terms, counts.get(starts[n], -1))]
        for end in range(n + 1, min(n + _LONGEST_STOPWORD, len(atoms)) + 1):
            if (end > n + 1 or (aligned and end in word_ends)) and is_stopword(n, end):
                reach.append(end)
        for end in filter(None, reach):
            if all(len(gap) <= 1 and gap in " -_/" for gap in gaps[n : end - 1]):
                yield end, _TERM + _ACROSS_A_WORD * ((not aligned) + (end not in word_ends))

    def is_stopword(n: int, end: int) -> bool:
        written = folded[atoms[n].start : atoms[end - 1].end]
        return written.lower() in stopwords() and not (written.isupper() and written != "I" and not text.isupper())

    best: list[tuple[float, int]] = [(0.0, 0)] * (len(atoms) + 1)
    for n in reversed(range(len(atoms))):
        allowed = [(end, cost) for end, cost in candidates(n) if whole or (n, end) != (0, len(atoms)) or end == 1]
        best[n] = min((cost + best[end][0], end) for end, cost in allowed)
    pieces, n = [], 0
    while n < len(atoms):
        end = best[n][1]
        first, last = atoms[n].start, atoms[end - 1].end
        name = _name_end(atoms, gaps, n) == end
        pieces.append(Piece(text[first:last], key[starts[n] : ends[end - 1]], first, last, is_stopword(n, end), name))
        n = end
    return pieces


def _atoms(token: Token) -> list[Token]:
    if not is_han(token.text):
        return [token]
    return [Token(char, at, at + 1) for at, char in enumerate(token.text, token.start)]


def _places(atoms: list[Token], key: str) -> Iterator[int]:
    at = 0
    for atom in atoms:
        at += key[at] == " "
        yield at
        at += len(atom.text)


def _word_ends(found: list[Token], analyser: Analyser) -> set[int]:
    """After how many atoms each of the segmenter's words ends."""
    sizes = [size for token in found for size in (map(len, analyser.cut(token.text)) if is_han(token.text) else [1])]
    return set(accumulate(sizes))


def _name_end(atoms: list[Token], gaps: list[str], n: int) -> int | None:
    def joins(left: int) -> bool:
        latin = not (is_han(atoms[left].text) or is_han(atoms[left + 1].text))
        return latin and _JOINER.fullmatch(gaps[left]) is not None

    if n > 0 and joins(n - 1):
        return None
    end = n + 1
    while end < len(atoms) and joins(end - 1):
        end += 1
    return end if end > n + 1 else None
