"""Stored passages, as entries for the index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from indexer.analysis import Analyser
from indexer.engines.protocol import Entry
from indexer.entries import Source, Trait, make_entry
from kb.addresses import document_is_visible, reply_is_visible
from kb.database import Row
from kb.issues.tables import issues
from kb.tables import documents, facets, hints, passages, replies

_BY_CLASS = {None: 0, "fix": Trait.FIX.value, "known_issue": Trait.CAVEAT.value, "limitation": Trait.CAVEAT.value}
_PASSAGES = (
    select(
        *passages.c["id", "document_id", "reply_id", "section", "text", "opens_section"],
        *passages.c["item_class", "version", "fingerprint", "anchor", "issue_id"],
        (issues.c.obsolete.is_not(None) | documents.c.duplicate_id.is_not(None)).label("obsolete"),
        passages.c.cells.is_not(None).label("is_row"),
        *documents.c["title", "kind", "staff_only"],
        replies.c.accepted,
        replies.c.staff_only.label("reply_staff_only"),
    )
    .select_from(
        passages.join(documents)
        .outerjoin(replies, passages.c.reply_id == replies.c.id)
        .outerjoin(issues, passages.c.issue_id == issues.c.id)
    )
    .where(document_is_visible(staff=True), reply_is_visible(staff=True))
)


def entries(connection: Connection, ids: Sequence[int], analyser: Analyser) -> Iterator[Entry]:
    labelled: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    query = select(*facets.c["document_id", "name", "value"]).where(facets.c.document_id.in_(ids))
    for document_id, name, value in connection.execute(query.order_by(facets.c.document_id, facets.c.label)):
        labelled[document_id].append((name, value))
    hinted: defaultdict[tuple[int, str | None], list[str]] = defaultdict(list)
    for hint in connection.execute(select(hints).where(hints.c.document_id.in_(ids)).order_by(hints.c.id.desc())):
        hinted[hint.document_id, hint.anchor].append(hint.text)
    duplicates = select(*documents.c["duplicate_id", "title"]).where(documents.c.duplicate_id.in_(ids))
    for original_id, title in connection.execute(duplicates.where(document_is_visible(staff=False))):
        hinted[original_id, None].append(title)
    for row in connection.execute(_PASSAGES.where(passages.c.document_id.in_(ids)).order_by(passages.c.id)).all():
        own = labelled[row.document_id]
        if row.version and ("version", row.version) not in own:
            own = [*own, ("version", row.version)]
        section = row.section.split("\n") if row.section else []
        public = not (row.staff_only or row.reply_staff_only)
        group = row.fingerprint and (str(row.issue_id) if row.issue_id else row.fingerprint)
        source = Source(row.id, row.document_id, row.title, section, row.text, _traits(row), public, own, group)
        if hinted:
            source.hints = hinted.pop((row.document_id, row.anchor), []) + hinted.pop((row.document_id, None), [])
        yield make_entry(source, analyser)


def _traits(row: Row) -> int:
    traits = _BY_CLASS.get(row.item_class, Trait.CHANGE.value)
    if row.obsolete:
        traits |= Trait.OBSOLETE.value
    if row.is_row:
        traits |= Trait.ROW.value
    if row.reply_id:
        return traits | Trait.REPLY.value | (Trait.ACCEPTED.value if row.accepted else 0)
    if row.kind == "thread":
        traits |= Trait.ASKING.value
    return traits | (Trait.OPENS_SECTION.value if row.opens_section else 0)
