"""Search, ask and suggest. Ranking is slow to load, so it loads on first use."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.text.folding import language_of
from indexer.text.versions import as_stated
from kb.context import Context
from kb.documents.facet_counts import Filters, check_facets
from kb.errors import TooLarge, Unavailable
from kb.views import FACETS, MAX_DEPTH, MAX_LIMIT, Results, Suggestion, Summary

if TYPE_CHECKING:
    from indexer.query.syntax import Request
    from kb.search.retrieval import Candidates, Retriever


class SearchContext(Context):
    @cached_property
    def retriever(self) -> "Retriever":
        from kb.search.retrieval import Retriever

        return Retriever(self.settings, self.database, self.index)

    def search(
        self,
        query: str,
        *,
        filters: Filters | None = None,
        limit: int = 10,
        offset: int = 0,
        staff: bool = False,
        explain: bool = False,
    ) -> Results:
        from kb.search import hits, retrieval

        found = self._find(retrieval.parse(query), filters, limit, offset, staff)
        with self.database.read() as connection:
            return hits.results(connection, found, slice(offset, offset + limit), staff, explain)

    def ask(
        self,
        query: str,
        *,
        version: str | None = None,
        component: str | None = None,
        filters: Filters | None = None,
        limit: int = 10,
        offset: int = 0,
        staff: bool = False,
    ) -> Results:
        """Like `search`, but adds an answer if the best hit is likely to be one, or else the possible causes.

        `version` is the one that the asker runs. With `component`, only that component's release notes are searched.
        """
        from kb.search import hits, outcomes, retrieval

        request = retrieval.parse(query)
        request.version = as_stated(version) or request.version
        request.component = component
        found = self._find(request, filters, limit, offset, staff)
        with self.database.read() as connection:
            results = hits.results(connection, found, slice(offset, offset + limit), staff)
            outcomes.decide(connection, found, results, language_of(query), staff)
        return results

    def _find(self, request: "Request", filters: Filters | None, limit: int, offset: int, staff: bool) -> "Candidates":
        if not (1 <= limit <= MAX_LIMIT and 0 <= offset <= MAX_DEPTH - limit):
            raise TooLarge(f"limit must be 1 to {MAX_LIMIT}, and only the first {MAX_DEPTH} hits can be listed")
        check_facets(filters, FACETS)
        self.check_index()
        return self.retriever.find(request, filters or {}, offset + limit, staff)

    def suggest(self, typed: str, *, staff: bool = False) -> list[Suggestion]:
        from kb.search import suggestions

        self.check_index()
        with self.database.read() as connection:
            return self.index.guarded(lambda: suggestions.suggestions(connection, self.retriever, typed, staff))

    def related(self, address: str, *, staff: bool = False) -> list[Summary]:
        from kb.search import suggestions

        self.check_index()
        with self.database.read() as connection, suppress(Unavailable):  # a page can do without them
            return suggestions.related(connection, self.retriever, address, staff)
        return []
