"""Read stored passages and turn them into entries for the index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

from sqlalchemy import Connection, Text, case, cast, func, select

from corpus.releases.issue_facts import component_of
from indexer.engines.protocol import Entry
from indexer.entries import Facets, PassageText, Trait, make_entry
from indexer.text.analysis import Analyser
from kb.db.conditions import among
from kb.db.tables.content import documents, facets, hints, passages, replies
from kb.db.tables.issues import issues
from kb.documents.addresses import document_is_visible, reply_is_visible

_IS_OPENING = passages.c.reply_id.is_(None)
_TRAITS = {
    Trait.FIX: passages.c.item_class == "fix",
    Trait.CAVEAT: passages.c.item_class.in_(["known_issue", "limitation"]),
    Trait.CHANGE: passages.c.item_class.in_(["feature", "compatibility"]),
    Trait.OPENS_SECTION: _IS_OPENING & passages.c.opens_section,
    Trait.ACCEPTED: replies.c.accepted,
    Trait.OBSOLETE: issues.c.obsolete.is_not(None) | documents.c.duplicate_id.is_not(None),
}
# Items of release notes count as repeats if they belong to one known issue or, failing that, have the same words.
_REPEATED = func.coalesce(cast(passages.c.issue_id, Text), passages.c.fingerprint)
_GROUP = case((passages.c.fingerprint.is_not(None), _REPEATED))
_PASSAGES = (
    select(
        *passages.c["id", "document_id"],
        documents.c.title,
        *passages.c["section", "text"],
        reduce(add, (case((condition, trait.value), else_=0) for trait, condition in _TRAITS.items())),
        documents.c.staff_only | replies.c.staff_only.is_(True),
        passages.c.version,
        _GROUP,
        *passages.c["anchor", "issue_id"],
    )
    .select_from(
        passages.join(documents)
        .outerjoin(replies, passages.c.reply_id == replies.c.id)
        .outerjoin(issues, passages.c.issue_id == issues.c.id)
    )
    .where(document_is_visible(staff=True), reply_is_visible(staff=True))
)


def entries(connection: Connection, ids: Sequence[int], analyser: Analyser) -> Iterator[Entry]:
    labelled: defaultdict[int, Facets] = defaultdict(tuple)
    query = select(*facets.c["document_id", "name", "value"]).where(among(facets.c.document_id, ids))
    for document_id, name, value in connection.execute(query.order_by(*facets.primary_key)).all():
        labelled[document_id] += ((name, value),)
    hinted: defaultdict[tuple[int, str | None], list[str]] = defaultdict(list)
    for hint in connection.execute(select(hints).where(among(hints.c.document_id, ids)).order_by(hints.c.id.desc())):
        hinted[hint.document_id, hint.anchor].append(hint.text)
    duplicates = select(*documents.c["duplicate_id", "title"]).where(among(documents.c.duplicate_id, ids))
    for original_id, title in connection.execute(duplicates.where(document_is_visible(staff=False))):
        hinted[original_id, None].append(title)
    rows = connection.execute(_PASSAGES.where(among(passages.c.document_id, ids)).order_by(passages.c.id)).all()
    for passage_id, document_id, title, section, text, traits, hidden, version, group, anchor, issue in rows:
        own = labelled[document_id]
        if version and ("version", version) not in own:
            own += (("version", version),)
        headings = (title, *section.split("\n")) if section else (title,)
        passage = PassageText(passage_id, document_id, headings, text, traits, not hidden, own, group, version)
        passage.component, passage.issue = component_of(headings[1:]) if group else None, issue
        if hinted:
            passage.hints = hinted.pop((document_id, anchor), []) + hinted.pop((document_id, None), [])
        yield make_entry(passage, analyser)
