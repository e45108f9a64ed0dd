"""Write documents, with their replies and passages, and queue them for the index."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select, update

from corpus.fingerprints import fingerprint
from corpus.model import Document, Reply
from corpus.passages import Passage
from corpus.preparing import OPENING, Prepared
from indexer.entries import label
from kb.database import now
from kb.inserting import insert_all as insert_all
from kb.issues import syncing
from kb.tables import aliases, attachments, documents, facets, index_queue, originals, passages, replies

Values = dict[str, Any]

_DETAILS = ("tags", "category", "url", "license", "affected_versions", "fixed_versions", "duplicate_of", "comments")
_LEAD = 160


@dataclass(slots=True)
class Edition:
    """A document about to be stored. `columns` holds what the caller decides: address, source, digest."""

    document: Document
    prepared: Prepared
    columns: Values
    id: int | None = None  # of the row that it replaces


def earlier_html(connection: Connection, ids: Sequence[int]) -> dict[int, dict[str, str]]:
    """By document, then reply key: what `prepare` needs to keep anchors."""
    found: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for row in connection.execute(select(documents.c.id, documents.c.html).where(documents.c.id.in_(ids))):
        found[row.id][OPENING] = row.html
    query = select(replies.c.document_id, replies.c.key, replies.c.html).where(replies.c.document_id.in_(ids))
    for document_id, key, html in connection.execute(query):
        found[document_id][key] = html
    return found


def store(connection: Connection, editions: Sequence[Edition], *, urgent: bool = False) -> None:
    """Add or replace documents. Replies written on this site are left as they are."""
    replaced = [edition.id for edition in editions if edition.id]
    kept_replies = _clear(connection, replaced) if replaced else {}
    new = [edition for edition in editions if not edition.id]
    for edition in editions:
        if edition.id:
            connection.execute(update(documents).where(documents.c.id == edition.id), _document_values(edition))
    for edition, new_id in zip(new, insert_all(connection, documents, map(_document_values, new)), strict=True):
        edition.id = new_id
    reply_ids = _store_replies(connection, editions, kept_replies)
    rows: defaultdict[Table, list[Values]] = defaultdict(list)
    for edition in editions:
        document, prepared, owner = edition.document, edition.prepared, {"document_id": edition.id}
        for key, post in prepared.posts.items():
            place = owner | {"reply_id": reply_ids.get((edition.id, key))}
            rows[passages] += [place | passage_values(passage, prepared.product) for passage in post.passages]
        rows[facets] += [owner | one for one in _facet_values(document, prepared)]
        rows[attachments] += [
            owner | {"reference": file.reference, "name": file.name, "data": file.data} for file in document.attachments
        ]
        rows[aliases] += [owner | {"path": path} for path in document.old_paths]
        if document.original is not None:
            rows[originals].append(owner | {"text": document.original})
    rows[aliases] = _unclaimed(connection, rows[aliases])
    for table, values in rows.items():
        if values:
            connection.execute(insert(table), values)
    recount(connection, replaced)
    queue(connection, [edition.id for edition in editions if edition.id], urgent=urgent)


def queue(connection: Connection, ids: Iterable[int], *, urgent: bool = False) -> None:
    """After any change to these documents: redraws their known issues, and queues them for the index."""
    if rows := [{"document_id": one, "urgent": urgent} for one in ids]:
        syncing.sync(connection, [row["document_id"] for row in rows])
        connection.execute(insert(index_queue), rows)


def recount(connection: Connection, ids: Sequence[int]) -> None:
    """Bring the figures that lists show in line with the public replies."""
    if ids:
        public = (replies.c.document_id == documents.c.id) & replies.c.withdrawn.is_(None) & ~replies.c.staff_only
        counts = {
            "reply_count": select(func.count()).where(public).scalar_subquery(),
            "solved": select(replies.c.id).where(public, replies.c.accepted).exists(),
        }
        connection.execute(update(documents).where(documents.c.id.in_(ids)).values(counts))


def _clear(connection: Connection, ids: list[int]) -> dict[tuple[int | None, str], int]:
    """Remove what the next edition rebuilds. Replies keep their rows, which votes and links point to."""
    imported = replies.c.document_id.in_(ids) & ~replies.c.is_local
    rebuilt = passages.c.reply_id.is_(None) | passages.c.reply_id.in_(select(replies.c.id).where(imported))
    connection.execute(delete(passages).where(passages.c.document_id.in_(ids), rebuilt))
    for table in (facets, attachments, aliases, originals):
        connection.execute(delete(table).where(table.c.document_id.in_(ids)))
    connection.execute(update(replies).where(imported).values(withdrawn="no longer in its source"))
    found = connection.execute(select(replies.c.id, replies.c.document_id, replies.c.key).where(imported))
    return {(row.document_id, row.key): row.id for row in found}


def _store_replies(
    connection: Connection, editions: Sequence[Edition], ids: dict[tuple[int | None, str], int]
) -> dict[tuple[int | None, str], int]:
    new: dict[tuple[int | None, str], Values] = {}
    for edition in editions:
        for position, reply in enumerate(edition.document.replies):
            values = reply_values(reply, edition.prepared.posts[reply.id].html)
            values |= {"document_id": edition.id, "position": position}
            if known := ids.get((edition.id, reply.id)):
                connection.execute(update(replies).where(replies.c.id == known), values)
            else:
                new[edition.id, reply.id] = values
    return ids | dict(zip(new, insert_all(connection, replies, new.values()), strict=True))


def _post_values(post: Document | Reply, html: str) -> Values:
    return {
        "body": post.body,
        "markup": post.markup,
        "html": html,
        "author": post.author,
        "date": post.date,
        "votes": post.votes,
        "staff_only": post.visibility == "staff",
        "withdrawn": None,
    }


def reply_values(reply: Reply, html: str) -> Values:
    named = {"key": reply.id, "parent": reply.parent, "accepted": reply.accepted, "comments": reply.comments}
    return _post_values(reply, html) | named


def _document_values(edition: Edition) -> Values:
    document, prepared = edition.document, edition.prepared
    opening = prepared.posts[OPENING]
    public = [reply for reply in document.replies if reply.visibility == "public"]
    dates: list[datetime] = [date for date in (prepared.date, *(reply.date for reply in public)) if date]
    return {
        **_post_values(document, opening.html),
        "title": prepared.title,
        "kind": prepared.kind.value,
        "product": prepared.product,
        "version": prepared.version,
        "date": prepared.date,
        "state": document.state,
        "lead": " ".join(" ".join(passage.text[:_LEAD] for passage in opening.passages[:3]).split())[:_LEAD],
        "reply_count": len(public),
        "solved": any(reply.accepted for reply in public),
        "active": max(dates) if dates else now(),
        "details": {name: value for name in _DETAILS if (value := getattr(document, name))},
        **edition.columns,
    }


def passage_values(passage: Passage, product: str | None) -> Values:
    item_class = passage.item_class and passage.item_class.value
    return {
        "anchor": passage.anchor,
        "section": "\n".join(passage.section),
        "text": passage.text,
        "cells": passage.cells,
        "opens_section": passage.opens_section,
        "item_class": item_class,
        "version": passage.version,
        "date": passage.date,
        "fingerprint": fingerprint(passage.text, product or "", item_class) if item_class else None,
    }


def _facet_values(document: Document, prepared: Prepared) -> Iterable[Values]:
    named = [("kind", prepared.kind.value), ("product", prepared.product), ("version", prepared.version)]
    named += [("tag", tag) for tag in (*document.tags, document.category)]
    rows = [{"label": label(name, value), "name": name, "value": value} for name, value in named if value]
    return {row["label"]: row for row in rows}.values()


def _unclaimed(connection: Connection, rows: list[Values]) -> list[Values]:
    """Two old forums can share a path such as /t/1; the first to claim it keeps it."""
    by_path = {row["path"]: row for row in rows}
    paths = list(by_path)
    for start in range(0, len(paths), 5000):
        for taken in connection.scalars(select(aliases.c.path).where(aliases.c.path.in_(paths[start : start + 5000]))):
            del by_path[taken]
    return list(by_path.values())
