"""Find the concepts that one part of a question mentions."""

import re
from dataclasses import replace

from indexer.engines.protocol import Phrase
from indexer.query.concepts import Concept, ConceptBuilder
from indexer.query.segmentation import Piece, segment
from indexer.text.analysis import is_han, joined, name_parts

NEGATIONS = frozenset(["不", "没", "没有", "未", "无法", "不能", "不会", "not", "cannot", "can't", "doesn't", "won't"])

_COHESION = 0.02  # Characters make a word if they stand together in this share of the rarest one's passages.
_SYLLABLE = re.compile(r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouv]{1,3}(?:ng?|r)?")  # of pinyin
_MAX_NAME_WORDS = 8


def pieces_of(text: str, builder: ConceptBuilder) -> list[Piece]:
    """Segment the text, and join pieces that the site's own text treats as one word: 飞 + 桨, BERT + Large."""
    pieces = segment(text, builder.analyser, builder.vocabulary)
    result: list[Piece] = []
    n = 0
    while n < len(pieces):
        runs = [pieces[n : n + size] for size in (4, 3, 2) if n + size <= len(pieces)]
        run = next((run for run in runs if _is_one_word(text, run, builder)), pieces[n : n + 1])
        result.append(_merged(text, run) if len(run) > 1 else run[0])
        n += len(run)
    return result


def _is_one_word(text: str, run: list[Piece], builder: ConceptBuilder) -> bool:
    searcher = builder.searcher
    if all(len(piece.key) == 1 and is_han(piece.key) for piece in run) and run[-1].end - run[0].start == len(run):
        if run[0].is_stopword or run[-1].is_stopword or run[0].key in NEGATIONS:
            return False
        characters = tuple(piece.key for piece in run)
        whole, *each = searcher.frequencies([Phrase(characters), *(Phrase((one,)) for one in characters)])
        return whole > _COHESION * min(each) and builder.occurs(builder.own_variants(_merged(text, run)))
    if len(run) == 2 and not any(piece.is_stopword or " " in piece.key or is_han(piece.key) for piece in run):
        if text[run[0].end : run[1].start] != " " or run[0].key.isdigit():
            return False
        # If the site writes the two as one word somewhere, searching for them separately would miss that.
        return bool(searcher.frequencies([Phrase((joined(piece.text for piece in run),))])[0])
    return False


def concepts_of(text: str, pieces: list[Piece], builder: ConceptBuilder) -> list[Concept]:
    """Make concepts of the pieces. A run of pieces that the index lacks may be pinyin, or a mistyped homophone."""
    concepts: list[Concept] = []
    n = 0
    while n < len(pieces):
        runs = [pieces[n : n + size] for size in (4, 3, 2, 1) if n + size <= len(pieces)]
        fixed = next(((run, concept) for run in runs if (concept := _respelled(text, run, builder))), None)
        if fixed or not pieces[n].is_stopword:
            concepts.append(fixed[1] if fixed else builder.concept(pieces[n]))
        n += len(fixed[0]) if fixed else 1
    return concepts


def _respelled(text: str, run: list[Piece], builder: ConceptBuilder) -> Concept | None:
    chinese = is_han(run[0].key)
    if any(piece.is_stopword for piece in run) if chinese else not all(_SYLLABLE.fullmatch(one.text) for one in run):
        return None
    vocabulary, whole = builder.vocabulary, _merged(text, run)
    if all(map(is_han, whole.key)) and 1 < len(whole.key) == len(whole.text) <= 6:
        if vocabulary.is_word(whole.key):
            return None
        # Such a typo changes one character or one short word, and only a known term is worth the guess.
        keys = [key for key in vocabulary.sounding_like(whole.key) if vocabulary.is_term(key)]
        keys = [key for key in keys if any(a == b for a, b in zip(key, whole.key, strict=True))]
    elif len(run) > 1 and whole.text.count(" ") == len(run) - 1:
        if all(piece.is_stopword or vocabulary.is_term(piece.key) for piece in run):
            return None
        keys = [key for key in vocabulary.spelled(whole.text.replace(" ", "")) if len(key) == len(run)]
    else:
        return None
    if not keys or builder.occurs(builder.own_variants(whole)) or not (variants := builder.corrections(keys)):
        return None
    typed = builder.concept(whole)
    meant = builder.concept(Piece(variants[0].key, variants[0].key, 0, 0))
    parts = [(part, share * 0.8) for part, share in typed.parts] if is_han(whole.key) else []
    return replace(meant, text=whole.text, key=whole.key, variants=variants, parts=parts)


def _merged(text: str, run: list[Piece]) -> Piece:
    start, end = run[0].start, run[-1].end
    glue = "" if is_han(run[0].key) else " "
    return Piece(text[start:end], glue.join(piece.key for piece in run), start, end)


def within_name(concept: Concept, builder: ConceptBuilder) -> list[Concept]:
    """A setting or a function names its feature: enable_plan_cache, setFetchSize."""
    if not concept.is_name or concept.component:
        return []
    words = [word for run in re.findall(r"[^\W_]+", concept.text) for word in name_parts(run) or [run]]
    pieces = pieces_of(" ".join(words[-_MAX_NAME_WORDS:]), builder) if len(words) > 1 else []
    inner = [builder.concept(piece) for piece in pieces if not piece.is_stopword]
    return [one for one in inner if one.key != concept.key and one.variants]
