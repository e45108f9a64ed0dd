"""Lists of documents, and counts."""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, select

from kb.addresses import document_is_visible, reply_is_visible, url_of
from kb.database import Row
from kb.faceting import by_facet, is_one_of
from kb.passage_rows import visible_passages
from kb.storing import UNDATED
from kb.tables import documents, facets, passages, replies
from kb.tallies import tally
from kb.understanding import Filters, labels_for
from kb.views import FACETS, Listing, Stats, Summary

MANY = 1500  # matches, past which walking the sort order beats collecting and sorting them all
_QUESTION_MARK = re.compile(r"^(?:问题?|問題?|Q(?:uestion)?)\s*\d*\s*[:：.、]\s*", re.IGNORECASE)
SUMMARY_COLUMNS = documents.c[
    "id",
    "address",
    "title",
    "kind",
    "product",
    "version",
    "date",
    "lead",
    "details",
    "reply_count",
    "solved",
    "staff_only",
    "score",
    "author",
    "active",
]


def summary(row: Row) -> Summary:
    category = row.details.get("category")
    tags = list(dict.fromkeys([*([category] if category else []), *row.details.get("tags", [])]))
    return Summary(
        row.title,
        url_of(row.address),
        row.kind,
        row.product,
        row.version,
        row.date,
        row.lead,
        tags,
        row.reply_count,
        row.solved,
        row.staff_only,
        row.score,
        row.author,
        None if row.active == UNDATED else row.active,
    )


def summaries(connection: Connection, ids: Sequence[int], staff: bool) -> list[Summary]:
    query = select(*SUMMARY_COLUMNS).where(documents.c.id.in_(ids), document_is_visible(staff))
    rows = {row.id: row for row in connection.execute(query)}
    return [summary(rows[one]) for one in ids if one in rows]


def matching(filters: Filters, staff: bool, many: bool = False) -> list[ColumnElement[bool]]:
    conditions = [document_is_visible(staff)]
    labelled = facets.alias()
    for labels in labels_for(filters):
        wanted = is_one_of(labelled.c.label, labels)
        ids = select(labelled.c.document_id).where(wanted)
        conditions.append(
            ids.where(labelled.c.document_id == documents.c.id).exists() if many else documents.c.id.in_(ids)
        )
    return conditions


def listing(connection: Connection, filters: Filters, limit: int, offset: int, staff: bool) -> Listing:
    key = ("facets", str(labels_for(filters)), staff)
    counts = tally(connection, key, lambda connection: _facet_counts(connection, filters, staff))
    total = sum(counts["kind"].values())
    conditions = matching(filters, staff, total > MANY)
    newest = select(*SUMMARY_COLUMNS).where(*conditions).order_by(documents.c.active.desc(), documents.c.id.desc())
    found = [summary(row) for row in connection.execute(newest.limit(limit).offset(offset))]
    return Listing(found, total, counts)


def _facet_counts(connection: Connection, filters: Filters, staff: bool) -> dict[str, dict[str, int]]:
    conditions = matching(filters, staff)
    counted = select(facets.c.name, func.min(facets.c.value), func.count()).join(documents).where(*conditions)
    rows = connection.execute(counted.group_by(facets.c.label, facets.c.name)).all()
    return by_facet(rows, FACETS)


def stats(connection: Connection, staff: bool) -> Stats:
    queries = (
        select(func.count()).select_from(documents).where(document_is_visible(staff)),
        select(func.count())
        .select_from(replies.join(documents))
        .where(document_is_visible(staff), reply_is_visible(staff)),
        visible_passages(staff).with_only_columns(func.count()),
    )
    return Stats(*(connection.scalar(query) or 0 for query in queries))


def example_questions(connection: Connection, count: int) -> list[str]:
    """Questions that this site is known to answer: solved threads, and the headings of FAQs."""
    return tally(connection, ("examples", count), lambda connection: _examples(connection, count))


def _examples(connection: Connection, count: int) -> list[str]:
    solved = select(documents.c.title).where(document_is_visible(False), documents.c.solved)
    titles = connection.scalars(solved.order_by(documents.c.active.desc()).limit(count)).all()
    faqs = select(facets.c.document_id).where(facets.c.label == "kind:faq").limit(40)
    openings = visible_passages(False).where(passages.c.document_id.in_(faqs), passages.c.opens_section)
    asked: dict[int, str] = {}
    for row in connection.execute(openings.with_only_columns(*passages.c["document_id", "section"], documents.c.title)):
        heading = _QUESTION_MARK.sub("", row.section.rpartition("\n")[2] or row.title)
        if heading.endswith(("?", "？")) and 8 <= len(heading) <= 32:
            asked.setdefault(row.document_id, heading)
    return [*(_QUESTION_MARK.sub("", title) for title in titles if len(title) <= 60), *asked.values()][:count]
