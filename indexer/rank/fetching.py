"""Fetch candidates from the engine, a window at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from indexer.engines.protocol import Query, Term
from indexer.entries import ITEM, PROSE, Candidate, Trait, candidate, document_word, issue_word, passage_word
from indexer.query.planner import Plan
from indexer.rank.matching import BODY

WINDOW = 64  # This many candidates are rescored together. Later pages add windows, so earlier pages never change.
_MOST_OF_A_WINDOW = WINDOW * 4 // 5
_MAX_CANDIDATES = 5000
_GENERAL = 0.3  # From this generality on, guides are fetched apart, since short fixes would crowd them out.


@dataclass(slots=True)
class Found:
    candidate: Candidate
    score: float  # the engine's
    copies: list[Candidate] = field(default_factory=list)  # the same line in other releases


def windows(plan: Plan, query: Query, wanted: int, near: Sequence[int]) -> Iterator[tuple[list[Found], bool]]:
    """Yield each window, and whether more may follow. `near` has the ids of the passages that are close in meaning."""
    first = _top(plan, query, WINDOW) if query.wanted or not plan.concepts else []
    more, seen = len(first) == WINDOW, set[int]()
    first += _crowded_out(plan, query, first) if more else []
    first += _with_words(plan, query, list(map(passage_word, near)), len(near), first)
    # A bug's report has the customer's words, and so leads to the line that fixes it.
    reported = {one.candidate.issue for one in first if not one.candidate.group}
    first += _with_words(plan, query, [issue_word(issue) for issue in reported if issue], WINDOW, first)
    if first:
        yield _distinct(first, seen), more
    fetched = WINDOW
    while more and fetched < _MAX_CANDIDATES:
        limit = WINDOW * max(2 * fetched // WINDOW, wanted // WINDOW + 1)
        found = _top(plan, query, limit, fetched)
        more = fetched + len(found) == limit
        for start in range(0, len(found), WINDOW):
            if window := _distinct(found[start : start + WINDOW], seen):
                yield window, more or start + WINDOW < len(found)
        fetched = limit


def _top(plan: Plan, query: Query, limit: int, skipped: int = 0) -> list[Found]:
    return [Found(candidate(payload), score) for score, payload in plan.builder.searcher.top(query, limit)[skipped:]]


def _crowded_out(plan: Plan, query: Query, first: list[Found]) -> list[Found]:
    """Fetch the kinds of passage that the engine's simple score ranks too low."""
    found = []
    prose = Counter(one.candidate.document for one in first if not one.candidate.group)
    for document, count in prose.most_common(1):
        if count > _MOST_OF_A_WINDOW:
            found += _top(plan, replace(query, excluded=[*query.excluded, Term(document_word(document))]), WINDOW // 2)
    if plan.generality >= _GENERAL:
        found += _top(plan, replace(query, labels=[*query.labels, [PROSE]]), WINDOW // 2)
    if plan.request.is_ticket or plan.symptoms:
        # A long page shares more words with a report than the one line that fixes its bug does.
        found += _top(plan, replace(query, labels=[*query.labels, [ITEM]]), WINDOW * (1 + plan.request.is_ticket))
    return found


def _with_words(plan: Plan, query: Query, words: list[str], limit: int, beside: list[Found]) -> list[Found]:
    """Fetch passages by their marker words, within the query's filters. They score as the weakest of `beside`."""
    if not words:
        return []
    least = min([one.score for one in beside], default=0.0)
    return [Found(one.candidate, least) for one in _top(plan, replace(query, wanted=[list(map(Term, words))]), limit)]


def _distinct(found: list[Found], seen: set[int]) -> list[Found]:
    """Leave out the passages in `seen`, and add the rest to it. Copies of a line are scored once."""
    kept: dict[object, Found] = {}
    for one in found:
        own = one.candidate
        if own.id not in seen:
            seen.add(own.id)
            wording = (own.group, own.traits & ~Trait.OPENS_SECTION.value, own.rows.split(b"\n", BODY)[BODY])
            first = kept.setdefault(wording if own.group else own.id, one)
            if first is not one:
                first.copies.append(own)
    return list(kept.values())
