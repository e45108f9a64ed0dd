"""Suggestions while typing, and related documents."""

import re

from sqlalchemy import Connection

from indexer.engines.protocol import Term
from indexer.query import syntax
from indexer.text.analysis import stem
from kb.documents import document_lists
from kb.documents.document_view import document_row
from kb.documents.passage_rows import SECTION_JOINER
from kb.search import hits as searching
from kb.search.retrieval import Retriever, parse
from kb.views import Hit, Suggestion, Summary

_COUNT = 6
_MAX_TYPED = 200
_MAX_LABEL = 80
_LEAD_USED = 40
_LEAST_RELATED = 0.2  # coverage of the document's title and first words


def suggestions(connection: Connection, retriever: Retriever, typed: str, staff: bool) -> list[Suggestion]:
    found = retriever.find(parse(_completed(typed[:_MAX_TYPED], retriever, staff)), {}, 2 * _COUNT, staff)
    hits = searching.results(connection, found, slice(2 * _COUNT), staff).hits
    urls = {_label(hit): hit.url for hit in reversed(hits)}
    return [Suggestion(label, urls[label]) for label in dict.fromkeys(map(_label, hits))][:_COUNT]


def _completed(typed: str, retriever: Retriever, staff: bool) -> str:
    """Returns the typed text with its last Latin word completed, unless that is a whole word already."""
    if not (last := re.search(r"[A-Za-z][A-Za-z0-9]+$", typed)):
        return typed
    concept_builder = retriever.concept_builder(staff)
    words = concept_builder.searcher.words_from(last[0].lower(), concept_builder.visible)[:200]
    if not words or stem(last[0]) in words or concept_builder.vocabulary.is_term(stem(last[0])):
        return typed
    counts = concept_builder.searcher.frequencies([Term(word) for word in words])
    return typed[: last.start()] + max(zip(counts, words, strict=True), key=lambda pair: (pair[0], -len(pair[1])))[1]


def _label(hit: Hit) -> str:
    heading = hit.section.rpartition(SECTION_JOINER)[2]
    if hit.section_highlights and hit.section_highlights[-1][0] >= len(hit.section) - len(heading):
        label = heading
    elif hit.highlights and (hit.kind == "release_note" or not hit.title_highlights):
        label = " ".join(hit.text[slice(*hit.excerpt)].split())
    else:
        label = hit.title
    return label if len(label) <= _MAX_LABEL else label[: _MAX_LABEL - 1] + "…"


def related(connection: Connection, retriever: Retriever, address: str, staff: bool) -> list[Summary]:
    row = document_row(connection, address, staff)
    request = syntax.plain(f"{row.title} {row.lead[:_LEAD_USED]}")
    request.other_than = row.id
    hits = retriever.find(request, {}, 1, staff).ranking.hits
    close = [hit.candidate.document for hit in hits if hit.signal("coverage") >= _LEAST_RELATED]
    return document_lists.summaries(connection, list(dict.fromkeys(close))[: _COUNT - 1], staff)
