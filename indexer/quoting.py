"""Choose the sentences of a passage that best answer a question."""

import numpy as np

from indexer.analysis import sentence_spans
from indexer.highlighting import Span
from indexer.matching import BODY, HEADING
from indexer.planning import Plan
from indexer.ranking import Ranked

_HEADING_ANSWERED = 0.6  # of what the whole passage matches


def best_span(plan: Plan, hit: Ranked, text: str, limit: int) -> Span:
    """Whole sentences, at most `limit` characters of them. Under a heading that matches, the first ones."""
    if len(text) <= limit:
        return 0, len(text)
    spans = sentence_spans(text)
    strength = hit.strength
    if len(spans) > len(strength) - BODY:  # edited since it was indexed
        return 0, limit
    weights = np.array([concept.weight for concept in plan.concepts])
    heading, body = strength[HEADING], strength[BODY : BODY + len(spans)]
    if hit.signals["question heading"] > _HEADING_ANSWERED * hit.signals["coverage"]:
        first = last = 0
    else:
        # What the heading or many sentences say doesn't single one out.
        telling = weights * (1 - 0.6 * heading) / np.sqrt(np.maximum(body.sum(0), 1))
        own = body @ telling
        first, last = max(
            ((start, end) for start in range(len(spans)) for end in _ends(spans, start, limit)),
            key=lambda pair: (
                body[pair[0] : pair[1] + 1].max(0) @ telling + own[pair[0] : pair[1] + 1].max(),
                pair[0] - pair[1],
                -pair[0],
            ),
        )
    return _widened(spans, first, last, limit)


def _ends(spans: list[Span], start: int, limit: int) -> list[int]:
    return [end for end in range(start, min(start + 3, len(spans))) if spans[end][1] - spans[start][0] <= limit]


def _widened(spans: list[Span], first: int, last: int, limit: int) -> Span:
    """Add neighbouring sentences while they fit: the next one first, since answers follow their subject."""
    grown = True
    while grown:
        grown = False
        if last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= limit:
            last, grown = last + 1, True
        if first > 0 and spans[last][1] - spans[first - 1][0] <= limit:
            first, grown = first - 1, True
    return spans[first][0], spans[last][1]
