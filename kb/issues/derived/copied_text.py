"""Find the words that one text copied from another, and take them out again.

Texts are compared by pieces, short runs of normalised words: "Restart the broker" has the piece "restartthebroker".
"""

import re
from collections.abc import Collection, Iterable, Iterator

from indexer.text.folding import stored_fold

GAP = "[…]"

_WORD = re.compile(r"[a-z0-9]+|[^\W_]")
_CLAUSE_END = re.compile(r"([\n。；，！？]+|[.;,!?](?=\s))")
_GAPS = re.compile(rf"{re.escape(GAP)}(?:[^\w\n\[]*{re.escape(GAP)})+")
_PIECE_WEIGHT = 5  # five Chinese characters, three English words, or one thing like a password


def normalised(*texts: str | None) -> str:
    """Returns the texts without spaces, punctuation, case or script differences, for finding pieces in them."""
    return "\n".join("".join(_words(text)) for text in texts if text)


def pieces_of(text: str) -> set[str]:
    return {piece for clause in _CLAUSE_END.split(text) for piece in _pieces(_words(clause))}


def shared_pieces(text: str, source: str) -> list[str]:
    """Returns the pieces of `text` that occur in `source`, which must be normalised already."""
    return sorted(piece for piece in pieces_of(text) if piece in source)


def shared_short_clauses(text: str, source: str) -> list[str]:
    """Returns, as pieces, the shared clauses that are too short to have any. Use it on a text that is all copied."""
    clauses = (_words(clause) for clause in _CLAUSE_END.split(text) if "```" not in clause)
    short = {"".join(words) for words in clauses if not any(_pieces(words))}
    return sorted(piece for piece in short if not piece.isdigit() and piece and piece in source)


def missing_from(source: str, pieces: Iterable[str]) -> set[str]:
    return {piece for piece in pieces if piece not in source}


def without(text: str, pieces: Collection[str]) -> str:
    """Each clause that holds one of the pieces becomes a gap. The rest may be the writer's own words, and stays."""
    parts = _CLAUSE_END.split(text) if pieces else [text]
    for n, part in enumerate(parts):
        words = _words(part)
        if any(piece in pieces for piece in ("".join(words), *_pieces(words))):
            # A line keeps its indentation and quotation marks, or the code block around it would come apart.
            starts_a_line = n == 0 or parts[n - 1].endswith("\n")
            parts[n] = (part.removesuffix(part.lstrip("> ")) if starts_a_line else "") + GAP
    kept = "".join(parts)
    return text if kept == text else _GAPS.sub(GAP, kept)


def _words(text: str) -> list[str]:
    return _WORD.findall(stored_fold(text).lower())


def _pieces(words: list[str]) -> Iterator[str]:
    """Yields, starting at each word, the shortest run that two texts are unlikely to share by chance."""
    for start in range(len(words)):
        weight = 0
        for end, word in enumerate(words[start : start + _PIECE_WEIGHT], start + 1):
            if (weight := weight + _weight(word)) >= _PIECE_WEIGHT:
                yield "".join(words[start:end])
                break


def _weight(word: str) -> int:
    if not word.isascii():
        return 1
    if len(word) >= 6 and not word.isalpha():
        return _PIECE_WEIGHT
    return 3 if len(word) >= 8 else 2
