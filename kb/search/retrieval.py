"""From a question to ranked candidates, with this site's index, dictionary and synonyms."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from indexer.engines.protocol import Labels
from indexer.entries import PUBLIC
from indexer.lexicon import components
from indexer.lexicon.vocabulary import Vocabulary
from indexer.query import syntax
from indexer.query.concepts import ConceptBuilder
from indexer.query.planner import Plan, make_plan
from indexer.rank.ranking import Ranking, rank
from kb.db.database import Database
from kb.documents.facet_counts import Filters, labels_for
from kb.errors import TooLarge
from kb.index.manager import Index
from kb.index.site_words import synonym_groups
from kb.search.embeddings import Embeddings
from kb.settings import Settings

MAX_QUERY_BYTES = 64 * 1024
_MAX_CLAUSES = 50  # phrases, exclusions and filters
_SYNONYMS_KEPT = 1.0  # seconds before another process's edits are looked for


@dataclass(slots=True)
class Candidates:
    plan: Plan
    ranking: Ranking
    missing_phrases: list[str] = field(default_factory=list)  # Nothing has these, so their words were searched for.


def parse(query: str) -> syntax.Request:
    query = query.encode(errors="replace").decode()  # a shell can pass bytes that are not text
    if len(query.encode()) > MAX_QUERY_BYTES:
        raise TooLarge(f"a query may be {MAX_QUERY_BYTES // 1024} KB at most; paste the part around the error")
    return syntax.parse(query)


class Retriever:
    def __init__(self, settings: Settings, database: Database, index: Index) -> None:
        self._settings = settings
        self._database = database
        self._index = index
        self._vocabulary: tuple[float, Sequence[list[str]], Vocabulary] | None = None  # with its time and synonyms
        model = settings.embedding_model
        self.embeddings = Embeddings(settings, database, model) if model else None
        self._builders: dict[bool, ConceptBuilder] = {}

    def find(self, request: syntax.Request, filters: Filters, wanted: int, staff: bool) -> Candidates:
        return self._index.guarded(lambda: self._find(request, filters, wanted, staff))

    def _find(self, request: syntax.Request, filters: Filters, wanted: int, staff: bool) -> Candidates:
        builder = self.concept_builder(staff)
        labels: Labels = [*builder.visible, *labels_for(request.filters, filters)]
        if sum(map(len, (request.phrases, request.exclusions, *labels))) > _MAX_CLAUSES:
            raise TooLarge(f"a query may have {_MAX_CLAUSES} phrases, exclusions and filters at most")
        if request.component:
            labels = [*labels, [components.marker(components.name_of(request.component))]]
        rest = (builder.analyser, builder.vocabulary, builder.visible)
        builder.searcher.prefetch(lambda searcher: make_plan(request, ConceptBuilder(searcher, *rest)))
        plan = make_plan(request, builder)
        meaning = self.embeddings.near(request.gist) if self.embeddings else None
        ranking = rank(plan, labels, wanted, meaning)
        if ranking.hits or not request.phrases:
            return Candidates(plan, ranking)
        # People also put quotation marks around an error that they retype from memory.
        plan = replace(plan, request=replace(request, phrases={}))
        return Candidates(plan, rank(plan, labels, wanted, meaning), list(request.phrases.values()))

    def concept_builder(self, staff: bool) -> ConceptBuilder:
        live, vocabulary = self._index.live(), self.vocabulary()
        searcher, known = live.engine.searcher(), self._builders.get(staff)
        if known is None or known.searcher is not searcher or known.vocabulary is not vocabulary:
            visible = [] if staff else [[PUBLIC]]
            known = self._builders[staff] = ConceptBuilder(searcher, live.analyser, vocabulary, visible)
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
