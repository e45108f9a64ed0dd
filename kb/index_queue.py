"""The changes that wait to be indexed. Writers take turns, so whatever commits later has a higher id."""

import time
from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import ColumnElement, delete, func, select, update

from kb.conditions import among
from kb.database import Database
from kb.tables import index_queue

STEP = 1000  # documents; a person's post waits for no more than these
_COMMIT_SECONDS = 4.0  # frequent commits leave many segments, and a search pays for each

Work = Sequence[tuple[int, int]]  # places in the queue, with their documents


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def size(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.count()).where(~index_queue.c.done)) or 0

    def last(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.max(index_queue.c.id))) or 0

    def has_work(self, up_to: int, posts_only: bool) -> bool:
        return bool(self._pending(index_queue.c.id <= up_to, *[index_queue.c.urgent] * posts_only, limit=1))

    def steps(self, posts_only: bool, wait_for_more: Callable[[], bool]) -> Iterator[Work]:
        """The work for one commit, which ends as soon as it holds a post, or a post waits. No document comes twice."""
        heard, deadline = self.last(), time.monotonic() + _COMMIT_SECONDS
        posts = self._pending(index_queue.c.urgent, limit=STEP)
        work = [] if posts_only else self._pending(~index_queue.c.urgent, limit=STEP // 2 if posts else STEP)
        if posts or not work:
            yield [*posts, *work]
            return
        taken: set[int] = set()
        while taken.isdisjoint(documents := [document for _, document in work]):
            if work:
                taken.update(documents)
                after = work[-1][0]
                yield work
            elif not wait_for_more():
                return
            since, heard = heard, self.last()
            if time.monotonic() > deadline or self._pending(index_queue.c.urgent, index_queue.c.id > since, limit=1):
                return
            work = self._pending(index_queue.c.id > after, limit=STEP)

    def finish(self, places: Sequence[int]) -> None:
        applied = among(index_queue.c.id, places)
        with self._database.write() as connection:
            # An index that is being built may have read these documents already, so it needs to hear of them too.
            if self._database.is_locked("rebuild"):
                connection.execute(update(index_queue).values(done=True).where(applied))
            else:
                connection.execute(delete(index_queue).where(applied | index_queue.c.done))

    def documents_between(self, after: int, last: int) -> list[int]:
        """Whether the index that serves has them or not."""
        query = select(index_queue.c.document_id).where(index_queue.c.id > after, index_queue.c.id <= last)
        with self._database.read() as connection:
            return sorted(set(connection.scalars(query)))

    def forget(self, up_to: int) -> None:
        with self._database.write() as connection:
            connection.execute(delete(index_queue).where(index_queue.c.id <= up_to))

    def _pending(self, *conditions: ColumnElement[bool], limit: int) -> Work:
        query = select(index_queue.c.id, index_queue.c.document_id).where(~index_queue.c.done, *conditions)
        with self._database.read() as connection:
            return connection.execute(query.order_by(index_queue.c.id).limit(limit)).all()
