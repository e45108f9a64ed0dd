"""From a question to ranked candidates, with this site's index, dictionary and synonyms."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from indexer import syntax
from indexer.concepts import Conceiver
from indexer.engines import prefetch
from indexer.engines.protocol import Labels
from indexer.entries import PUBLIC
from indexer.planning import Plan, make_plan
from indexer.ranking import Ranking, rank
from indexer.vocabulary import Vocabulary
from kb.database import Database
from kb.errors import TooLarge
from kb.faceting import Filters, labels_for
from kb.indexing import Index
from kb.meaning import Meaning
from kb.settings import Settings
from kb.site_words import synonym_groups

MAX_QUERY_BYTES = 64 * 1024
_MAX_CLAUSES = 50  # phrases, exclusions and filters
_SYNONYMS_KEPT = 1.0  # seconds before another process's edits are looked for


@dataclass(slots=True)
class Found:
    plan: Plan
    ranking: Ranking


class Understanding:
    def __init__(self, settings: Settings, database: Database, index: Index) -> None:
        self._settings = settings
        self._database = database
        self._index = index
        self._vocabulary: tuple[float, Sequence[list[str]], Vocabulary] | None = None
        model = settings.embedding_model
        self.meaning = Meaning(settings, database, model) if model else None
        self._conceivers: dict[bool, Conceiver] = {}

    def find(self, query: str, filters: Filters, wanted: int, staff: bool) -> Found:
        query = query.encode(errors="replace").decode()  # a shell can pass bytes that are not text
        if len(query.encode()) > MAX_QUERY_BYTES:
            raise TooLarge(f"a query may be {MAX_QUERY_BYTES // 1024} KB at most; paste the part around the error")
        return self.find_parsed(syntax.parse(query), filters, wanted, staff)

    def find_parsed(self, request: syntax.Request, filters: Filters, wanted: int, staff: bool) -> Found:
        return self._index.guarded(lambda: self._find(request, filters, wanted, staff))

    def _find(self, request: syntax.Request, filters: Filters, wanted: int, staff: bool) -> Found:
        conceiver = self.conceiver(staff)
        labels: Labels = [*conceiver.visible, *labels_for(request.filters, filters)]
        if sum(map(len, (request.phrases, request.exclusions, *labels))) > _MAX_CLAUSES:
            raise TooLarge(f"a query may have {_MAX_CLAUSES} phrases, exclusions and filters at most")
        rest = (conceiver.analyser, conceiver.vocabulary, conceiver.visible)
        prefetch(conceiver.searcher, lambda searcher: make_plan(request, Conceiver(searcher, *rest)))
        plan = make_plan(request, conceiver)
        closeness = partial(self.meaning.closeness, request.text) if self.meaning else None
        return Found(plan, rank(plan, conceiver.searcher, labels, wanted, closeness))

    def conceiver(self, staff: bool) -> Conceiver:
        live, vocabulary = self._index.live(), self.vocabulary()
        searcher, known = live.engine.searcher(), self._conceivers.get(staff)
        if known is None or known.searcher is not searcher or known.vocabulary is not vocabulary:
            known = self._conceivers[staff] = Conceiver(
                searcher, live.analyser, vocabulary, [] if staff else [[PUBLIC]]
            )
        return known

    def vocabulary(self) -> Vocabulary:
        kept = self._vocabulary
        if kept is None or time.monotonic() - kept[0] > _SYNONYMS_KEPT:
            with self._database.read() as connection:
                groups = synonym_groups(connection)
            vocabulary = kept[2] if kept and kept[1] == groups else Vocabulary(self._settings.cache, groups)
            kept = self._vocabulary = (time.monotonic(), groups, vocabulary)
        return kept[2]

    def forget_synonyms(self) -> None:
        self._vocabulary = None
