"""Choose the sentences of a passage that best answer a question."""

import numpy as np

from indexer.entries import Trait
from indexer.query.planner import Plan
from indexer.rank.highlighting import Span
from indexer.rank.matching import BODY, HEADING
from indexer.rank.ranking import Ranked
from indexer.text.analysis import sentence_spans

_MAX_SENTENCES = 3
_MID_SENTENCE = "，、,： "
_HEADING_ANSWERED = 0.6  # A heading asks the user's question if it has this share of what the passage matches.
_BEYOND = 0.1  # A passage with less than this share of the question adds nothing to its headings.


def best_span(plan: Plan, hit: Ranked, text: str, limit: int) -> Span:
    """Choose whole sentences of at most `limit` characters in all. If the heading asks the question, take the first."""
    if len(text) <= limit:
        return 0, len(text)
    spans = sentence_spans(text)
    return _widened(text, spans, *_best_sentences(plan, hit, spans, limit), limit)


def matching_span(plan: Plan, hit: Ranked, text: str, limit: int) -> Span:
    """The few sentences that fit the question best, without their neighbours."""
    spans = sentence_spans(text)
    first, last = _best_sentences(plan, hit, spans, limit)
    return spans[first][0], spans[last][1]


def matches_by_heading(plan: Plan, hit: Ranked) -> bool:
    """Whether the question names the hit's heading, and nothing that singles this passage out under it."""
    weights = plan.weights
    heading, above = hit.strength[HEADING], hit.strength[:BODY].max(0)
    beyond = np.maximum(hit.strength.max(0) - above, 0)
    return bool(heading @ weights > _HEADING_ANSWERED * weights.sum() and beyond @ weights < _BEYOND * weights.sum())


def _best_sentences(plan: Plan, hit: Ranked, spans: list[Span], limit: int) -> tuple[int, int]:
    strength = hit.strength
    if len(spans) > len(strength) - BODY:  # The text was edited after it was indexed.
        return 0, 0
    weights = plan.weights
    heading, body = strength[HEADING], strength[BODY : BODY + len(spans)]
    if hit.candidate.traits & Trait.UNDER_QUESTION.value and heading @ weights > _HEADING_ANSWERED * (
        hit.found @ weights
    ):
        return 0, 0
    # A concept counts for less if the heading or many sentences have it, since it then points to no one sentence.
    distinctive = weights * (1 - 0.6 * heading) / np.sqrt(np.maximum(body.sum(0), 1))
    own = body @ distinctive
    best, together, strongest = (-1.0, 0, 0), body, own
    for more in range(min(_MAX_SENTENCES, len(spans))):
        if more:
            together, strongest = np.maximum(together[:-1], body[more:]), np.maximum(strongest[:-1], own[more:])
        for first, score in enumerate((together @ distinctive + strongest).tolist()):
            if score > best[0] + 1e-9 and spans[first + more][1] - spans[first][0] <= limit:
                best = (score, first, first + more)
    return best[1], best[2]


def _widened(text: str, spans: list[Span], first: int, last: int, limit: int) -> Span:
    """Add neighbouring sentences while they fit: the next one first, since answers follow their subject."""
    grown = True
    while grown:
        grown = False
        if last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= limit:
            last, grown = last + 1, True
        if first > 0 and spans[last][1] - spans[first - 1][0] <= limit:
            first, grown = first - 1, True
    start, end = spans[first][0], spans[last][1]
    if last + 1 < len(spans) and text[end - 1] in _MID_SENTENCE:  # Quote as much of a long sentence as fits.
        end = max(end, *(text.rfind(mark, end, start + limit) + 1 for mark in _MID_SENTENCE))
    return start, end
