"""What staff do to records. It is kept apart from what the sources say, so re-importing never undoes it."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from corpus.issue_facts import MAX_FACT
from corpus.model import Document, Kind
from corpus.preparing import prepare
from kb import hints, storing, tallies
from kb.addresses import address_of, document_is_visible, reply_is_visible
from kb.community.refusals import Invalid, clean, within
from kb.database import Row, now
from kb.errors import KnowledgeBaseError, NotFound
from kb.inserting import insert_all
from kb.issues.drawing import redraw
from kb.issues.extracting import document_key
from kb.issues.reading import issue_row, view_of
from kb.issues.tables import issue_events, issue_keys, issues, links, mentions, proposals
from kb.issues.views import FIELDS, LIST_FIELDS, STATUSES
from kb.removing import address_in
from kb.tables import documents, passages, replies

_MAX_TEXT = 4000
_MAX_LIST = 100
_RECORD = "record"  # the key of a document that exists only to make a staff-written record searchable

Fields = Mapping[str, str | Sequence[str] | None]


def _checked(fields: Fields) -> dict[str, Any]:
    """None stands for "as the sources say"."""
    checked: dict[str, Any] = {}
    for name, value in fields.items():
        if name not in FIELDS:
            raise KnowledgeBaseError(f"an issue has no {name!r}; it has {', '.join(FIELDS)}")
        if value is None:
            checked[name] = None
        elif name in LIST_FIELDS:
            words = (
                clean(value).replace("，", ",").replace("、", ",").split(",")
                if isinstance(value, str)
                else map(clean, value)
            )
            items = [
                word.strip().lstrip("vV") if "version" in name or name == "fixed_in" else word.strip() for word in words
            ]
            checked[name] = list(dict.fromkeys(filter(None, items)))
            if len(checked[name]) > _MAX_LIST or any(len(item) > 100 for item in items):
                raise Invalid("A list may have %(limit)s entries of 100 characters at most.", limit=_MAX_LIST)
        elif not isinstance(value, str):
            raise KnowledgeBaseError(f"{name} must be text")
        else:
            checked[name] = within(clean(value).strip(), _MAX_TEXT)
    if checked.get("symptom") == "":
        raise Invalid("A record needs a symptom.")
    if checked.get("status") not in (None, *STATUSES):
        raise Invalid("Choose one of %(choices)s.", choices=", ".join(STATUSES))
    return checked


def edit(connection: Connection, reference: str | int, fields: Fields, staff_only: bool = False) -> int:
    """Edits of a record that the public can't see stay staff-only, even if it later gains a public source."""
    row, changes = issue_row(connection, reference, staff=True), _checked(fields)
    audience = "staff" if staff_only or row.public_status is None else "public"
    edits = {name: dict(row.edits.get(name, {})) for name in ("public", "staff")}
    for name, value in changes.items():
        edits["staff"].pop(name, None)
        if not staff_only:
            edits["public"].pop(name, None)
        if value is not None:
            edits[audience][name] = value
    connection.execute(update(issues).where(issues.c.id == row.id).values(edits=edits))
    redraw(connection, [row.id])
    if changes:
        tallies.note_change(connection, only_adds=False)
    _make_searchable(connection, issue_row(connection, row.id, staff=True))
    return int(row.id)


def _make_searchable(connection: Connection, row: Row) -> None:
    """Only documents are searched: rewrite the record's own, or else hint at its sources with the new symptom."""
    query = select(*documents.c["id", "key", "source_id", "staff_only"], mentions.c.anchor)
    told = connection.execute(
        query.join(mentions, mentions.c.document_id == documents.c.id).where(mentions.c.issue_id == row.id)
    ).all()
    owner = f"issue {row.id}"
    hints.forget(connection, owner)
    for one in told:
        view, edits = (row.staff_view, row.edits["staff"]) if one.staff_only else (row.public_view, row.edits["public"])
        if one.source_id is None and one.key == _RECORD:
            _store_record(connection, view, one.staff_only, one.id)
        elif "symptom" in edits:
            hints.add(connection, owner, one.id, edits["symptom"], one.anchor or None)


def _store_record(connection: Connection, fields: Mapping[str, Any], staff_only: bool, document_id: int | None) -> int:
    body = "\n\n".join(filter(None, (fields.get(name) for name in ("symptom", "cause", "workaround"))))
    document = Document(
        fields["symptom"], body, kind=Kind.KNOWN_ISSUE, product=fields.get("product") or None, date=now()
    )
    document.visibility = "staff" if staff_only else "public"
    earlier = storing.earlier_html(connection, [document_id])[document_id] if document_id else None
    columns = {} if document_id else {"address": address_of(_RECORD, secrets.token_hex(16)), "key": _RECORD}
    edition = storing.Edition(document, prepare(document, earlier), columns, document_id)
    storing.store(connection, [edition], urgent=True)
    return edition.id or 0


def create(connection: Connection, fields: Fields, thread: str | None, staff_only: bool) -> int:
    if thread:
        return _create_from(connection, thread, fields, staff_only)
    if not (checked := _checked(fields)).get("symptom"):
        raise Invalid("A record needs a symptom.")
    document_id = _store_record(connection, checked, staff_only, None)
    return edit(
        connection,
        connection.scalar(select(mentions.c.issue_id).where(mentions.c.document_id == document_id)) or 0,
        fields,
    )


def _create_from(connection: Connection, link: str, fields: Fields, staff_only: bool) -> int:
    """From a thread: its title is the symptom, and a public accepted reply the workaround."""
    query = select(*documents.c["id", "address", "kind"]).where(documents.c.address == address_in(link))
    if not (thread := connection.execute(query.where(document_is_visible(staff=True))).first()):
        raise NotFound(f"no document is at {link[:80]}")
    if thread.kind == "release_note":
        raise Invalid("A release note's fixes, known issues and limitations are records already.")
    key = document_key(thread.address)
    if known := connection.scalar(select(issue_keys.c.issue_id).where(issue_keys.c.key == key)):
        return edit(connection, known, fields, staff_only)
    (issue_id,) = insert_all(connection, issues, [{"edits": {}}])
    connection.execute(insert(issue_keys).values(key=key, issue_id=issue_id))
    storing.queue(connection, [thread.id], urgent=True)
    accepted = select(passages.c.text).join(replies).where(replies.c.document_id == thread.id, replies.c.accepted)
    text = connection.scalar(accepted.where(reply_is_visible(staff=False)).order_by(passages.c.id))
    return edit(connection, issue_id, {"workaround": text and text[:MAX_FACT], **fields}, staff_only)


def review(
    connection: Connection, reference: str, verified: bool | None, obsolete: str | None, staff_only: bool = False
) -> int:
    """`obsolete` is the reason, which readers see; an empty one lifts the mark. None leaves either as it is."""
    if obsolete and staff_only:
        raise Invalid("Everyone who sees a record sees why it is obsolete, so the reason can't be staff-only.")
    row = issue_row(connection, reference, staff=True)
    reason = row.obsolete if obsolete is None else clean(obsolete).strip()[:MAX_FACT] or None
    values = {"verified": row.verified if verified is None else verified, "obsolete": reason}
    connection.execute(update(issues).where(issues.c.id == row.id).values(values))
    _requeue(connection, row.id)
    return int(row.id)


def merge(connection: Connection, reference: str, into: str) -> int:
    gone, kept = issue_row(connection, reference, staff=True), issue_row(connection, into, staff=True)
    if gone.id == kept.id:
        raise Invalid("Those are one record already.")
    for table in (issue_keys, links):
        connection.execute(update(table).where(table.c.issue_id == gone.id).values(issue_id=kept.id))
    edits = _joined_edits(gone, kept)
    connection.execute(
        update(issues).where(issues.c.id == kept.id).values(edits=edits, watched=gone.watched or kept.watched)
    )
    connection.execute(
        update(issues).where((issues.c.id == gone.id) | (issues.c.merged_into == gone.id)).values(merged_into=kept.id)
    )
    _requeue(connection, gone.id)
    redraw(connection, [kept.id])
    _announce_merge(connection, gone, kept.id)
    return int(kept.id)


def _joined_edits(*rows: Row) -> dict[str, dict[str, Any]]:
    """The later record's text wins. An edit must not hide the other record's versions, devices, tickets or fix."""
    edits: dict[str, dict[str, Any]] = {"public": {}, "staff": {}}
    for row in rows:
        edits["public" if row.public_status else "staff"] |= row.edits.get("public", {})  # it may be hidden by now
        edits["staff"] |= row.edits.get("staff", {})
    for audience, fields in edits.items():
        views = [view for row in rows if (view := view_of(row, audience == "staff"))]
        for name in {*edits["public"], *fields}.intersection(LIST_FIELDS):
            fields[name] = list(dict.fromkeys(item for view in views for item in view[name]))
        if fields.get("status") == "open" and any(view["status"] == "fixed" for view in views):
            del fields["status"]
    return edits


def _announce_merge(connection: Connection, gone: Row, kept_id: int) -> None:
    """For those who waited on an open record, being merged into a fixed one is its fix."""
    kept = issue_row(connection, kept_id, staff=True)
    if ("open", "fixed") in ((gone.staff_status, kept.staff_status), (gone.public_status, kept.public_status)):
        connection.execute(delete(issue_events).where(issue_events.c.issue_id == kept_id, ~issue_events.c.announced))
        connection.execute(
            insert(issue_events).values(issue_id=kept_id, staff_only=kept.public_status != "fixed", date=now())
        )


def split(connection: Connection, reference: str, keys: Sequence[str]) -> int:
    """Move the sources with these keys to a new record."""
    row = issue_row(connection, reference, staff=True)
    present = set(connection.scalars(select(mentions.c.key).where(mentions.c.issue_id == row.id)))
    if not keys or not set(keys) < present:
        raise Invalid("Choose some, but not all, of the sources.")
    (issue_id,) = insert_all(connection, issues, [{"edits": {}}])
    connection.execute(update(issue_keys).where(issue_keys.c.key.in_(keys)).values(issue_id=issue_id))
    _requeue(connection, row.id)
    return issue_id


def dismiss_proposal(connection: Connection, reference: str, fix: str) -> int:
    ids = [issue_row(connection, one, staff=True).id for one in (reference, fix)]
    connection.execute(
        update(proposals).where(proposals.c.issue_id == ids[0], proposals.c.fix_id == ids[1]).values(dismissed=True)
    )
    return int(ids[0])


def _requeue(connection: Connection, issue_id: int) -> None:
    """Queuing its documents draws their mentions again, and updates their passages in the index."""
    ids = set(connection.scalars(select(mentions.c.document_id).where(mentions.c.issue_id == issue_id)))
    storing.queue(connection, ids, urgent=True)
