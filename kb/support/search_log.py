"""Searches that found no answer, and answers marked unhelpful. No entry says who asked."""

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select

from indexer.query import pasted_logs, syntax
from kb.accounts.roles import User, require
from kb.context import Context
from kb.db.database import now
from kb.db.tables.issues import search_log
from kb.documents.facet_counts import Filters
from kb.support.masking import masked
from kb.user_input import clean
from kb.views import Results

Outcome = Literal["unanswered", "unhelpful"]

KEPT_DAYS = 90
MAX_ENTRIES = 100_000
_MAX_QUERY = 300
_MAX_WAITING = 1000
_WRITE_SECONDS = 10
_EXPIRE_SECONDS = 3600


@dataclass(slots=True)
class Logged:
    query: str
    target: str | None
    count: int
    last: datetime


class Buffer:
    """Holds entries in memory, so that a search never waits for a write. When it is full, the oldest are lost."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, Outcome, str | None]] = deque(maxlen=_MAX_WAITING)
        self._written = -float("inf")

    def note(self, query: str, outcome: Outcome, target: str | None = None) -> None:
        self._waiting.append((query[: 16 * _MAX_QUERY], outcome, target))

    def note_if_unanswered(self, query: str, results: Results, filters: Filters, offset: int) -> None:
        """A filter or a later page may be why there is no answer, so those don't count."""
        if not (results.answer or filters or offset):
            self.note(query, "unanswered")

    def flush_if_due(self, context: Context) -> None:
        if time.monotonic() - self._written > (_WRITE_SECONDS if self._waiting else _EXPIRE_SECONDS):
            self.flush(context)

    def flush(self, context: Context) -> None:
        self._written, entries = time.monotonic(), []
        with suppress(IndexError):  # another thread may be emptying it too
            for _ in range(len(self._waiting)):
                entries.append(entry(*self._waiting.popleft()))
        with context.database.write() as connection:
            write(connection, entries)


def entry(query: str, outcome: Outcome, target: str | None = None) -> dict[str, object]:
    text = masked(clean(query), 16 * _MAX_QUERY)
    text = syntax.parse(text).text if pasted_logs.is_pasted(text) else text
    # The time is rounded to the hour, so that an entry can't be matched with a line of a proxy's access log.
    hour = now().replace(minute=0, second=0, microsecond=0)
    return {
        "query": " ".join(text.split())[:_MAX_QUERY],
        "outcome": outcome,
        "target": target and target[:200],
        "date": hour,
    }


def write(connection: Connection, entries: list[dict[str, object]]) -> None:
    """Store the entries, and delete those that are too old or too many."""
    if wanted := [one for one in entries if one["query"]]:
        connection.execute(insert(search_log), wanted)
    newest = connection.scalar(select(func.max(search_log.c.id))) or 0
    for expired in (search_log.c.date < now() - timedelta(days=KEPT_DAYS), search_log.c.id <= newest - MAX_ENTRIES):
        connection.execute(delete(search_log).where(expired))


def commonest(connection: Connection, outcome: Outcome, days: int, limit: int) -> list[Logged]:
    count, last = func.count(), func.max(search_log.c.date)
    query = select(search_log.c.query, search_log.c.target, count, last).group_by(
        search_log.c.query, search_log.c.target
    )
    recent = query.where(
        search_log.c.outcome == outcome, search_log.c.date >= now() - timedelta(days=min(days, KEPT_DAYS))
    )
    return [Logged(*row) for row in connection.execute(recent.order_by(count.desc(), last.desc()).limit(limit))]


def forget(context: Context, actor: User, query: str) -> None:
    """Delete a query's entries, once staff have dealt with it."""
    require(actor, "staff")
    with context.database.write() as connection:
        connection.execute(delete(search_log).where(search_log.c.query == clean(query)))
