"""Quote a table row: its subject, and the cells that answer."""

from corpus.text.blocks import Cell, cells_text
from indexer.rank.highlighting import Highlighter
from indexer.text.analysis import sentence_spans
from kb.search.quoting import wording
from kb.search.quoting.sentences import ELLIPSIS, MAX_QUOTE, shortened

_LEAST_SHOWN = 30  # characters of a long cell


def row_quote(cells: list[Cell], highlighter: Highlighter) -> str:
    """A question either names the columns that it wants, or repeats some cells and wants the others."""
    subject = {mark.concept for mark in highlighter.marks(cells[0][1])}
    by_name = _singled_out([name for name, _ in cells], highlighter, subject)
    matched = _singled_out([f"{name}\n{value}" for name, value in cells], highlighter, subject)
    parts = [wording.part_opened_by(name) for name, _ in cells]
    remedies = [n for part in ("remedy", "cause") for n in range(len(cells)) if parts[n] == part]
    asked = [n for n in matched if n in by_name and parts[n] != "symptom"]
    chosen: list[int] = []
    for n in dict.fromkeys([0, *asked, *remedies, *matched, *([] if asked else range(len(cells)))]):
        least = [(cells[m][0], cells[m][1][:_LEAST_SHOWN]) for m in (*chosen, n)]
        if len(chosen) < 2 or len(cells_text(least)) <= MAX_QUOTE:
            chosen.append(n)
    # Short cells are quoted whole, and the long ones share what is left. One that answers gets a triple share.
    shares = {n: 3 if n in (*asked, *remedies) else 1 for n in chosen}
    room, values = MAX_QUOTE - len(cells_text([(cells[n][0], "") for n in chosen])), {}
    for n in sorted(chosen, key=lambda n: len(cells[n][1]) / shares[n]):
        limit = max(room * shares[n] // sum(shares[m] for m in chosen if m not in values), 2)
        values[n] = _excerpt(cells[n][1], limit, highlighter if n in matched and n not in remedies else None)
        room -= len(values[n])
    return cells_text([(cells[n][0], values[n]) for n in sorted(chosen)])[:MAX_QUOTE]


def _singled_out(texts: list[str], highlighter: Highlighter, subject: set[int]) -> list[int]:
    """The cells after the first whose texts hold the most of the question, best first."""
    named = [{mark.concept for mark in highlighter.marks(text)} - subject for text in texts]
    # A word that many columns share, such as 支持, singles none out.
    scores = [sum(1 / sum(concept in other for other in named) for concept in own) for own in named]
    most = max(scores[1:], default=0)
    return sorted((n for n in range(1, len(texts)) if 0 < scores[n] >= 0.6 * most), key=lambda n: -scores[n])


def _excerpt(value: str, limit: int, highlighter: Highlighter | None) -> str:
    """The cell's start, or else the sentence that matches, unless a condition comes before that."""
    if highlighter and len(value) > limit:
        spans = [span for span in sentence_spans(value) if span[0] == 0 or value[span[0] - 1] in "。."]
        start, _ = max(spans, key=lambda span: len({mark.concept for mark in highlighter.marks(value[slice(*span)])}))
        if start and not wording.condition_in(value[:start]):
            value = ELLIPSIS + value[start:].lstrip()
    return shortened(value, limit) or value[: limit - 1] + ELLIPSIS
