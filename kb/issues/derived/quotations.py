"""A quotation is an answer posted as a ready reply. Words that it copied are removed once their source is not public.

Quotations never gain text, since that would let the author of the source write in an answer that staff have signed.
"""

from collections.abc import Collection
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, insert, select, update

from corpus.model import Reply
from corpus.text.markup import body_of, text_of
from kb.db.conditions import among
from kb.db.database import Row
from kb.db.tables.community import revisions
from kb.db.tables.content import documents, passages, replies
from kb.db.tables.issues import issues, quotations
from kb.documents import store
from kb.documents.passage_rows import html_of_post, visible_passages
from kb.issues.derived import copied_text
from kb.issues.views import PROSE_FIELDS


def add(connection: Connection, reply_id: int, body: str, address: str, issue_id: int | None) -> None:
    source = _PublicText(connection).of(address, issue_id, reply_id)
    pieces = copied_text.shared_pieces(body, source) + copied_text.shared_short_clauses(body, source)
    values = {"address": address, "issue_id": issue_id, "pieces": pieces}
    connection.execute(insert(quotations).values(reply_id=reply_id, **values))


def refresh(connection: Connection, document_ids: Collection[int], issue_ids: Collection[int]) -> set[int]:
    """Check the quotations of these changed or removed documents and issues. Returns the threads that lost words."""
    if connection.scalar(select(quotations.c.id).limit(1)) is None:
        return set()
    source = documents.alias()
    changed: ColumnElement[bool] = quotations.c.address.in_(
        select(source.c.address).where(among(source.c.id, document_ids))
    )
    removed = (
        quotations.c.address.is_not(None)
        & ~select(source.c.id).where(source.c.address == quotations.c.address).exists()
    )
    changed |= among(quotations.c.issue_id, issue_ids) | among(replies.c.document_id, document_ids)
    # An answer whose thread is withdrawn too may come back along with its source, and is looked at then.
    stale = select(quotations).select_from(quotations.join(replies).join(documents))
    stale = stale.where(removed | (changed & documents.c.withdrawn.is_(None)))
    public, threads = _PublicText(connection), set()
    for one in connection.execute(stale).all():
        if gone := copied_text.missing_from(public.of(one.address, one.issue_id, one.reply_id), one.pieces):
            threads.add(_take_out(connection, one, gone))
    connection.execute(update(quotations).where(removed).values(address=None))
    return threads


class _PublicText:
    """Reads each document and issue once, however many answers quote it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._documents: dict[str | None, list[tuple[int, str]]] = {}
        self._issues: dict[int | None, str] = {}

    def of(self, address: str | None, issue_id: int | None, before_reply: int) -> str:
        """Returns the public text. Only older quotations count in it, or two could keep each other's copy alive."""
        if address not in self._documents:
            query = visible_passages(False).add_columns(quotations.c.reply_id.label("quotation"))
            query = query.outerjoin(quotations, quotations.c.reply_id == passages.c.reply_id)
            rows = self._connection.execute(query.where(documents.c.address == address)).all()
            posts = {row.reply_id: row for row in rows}.values()
            self._documents[address] = [
                *((row.quotation or 0, copied_text.normalised(row.title, row.text)) for row in rows),
                *((row.quotation or 0, _post_text(self._connection, row)) for row in posts),
            ]
        if issue_id not in self._issues:
            row = self._connection.execute(select(*issues.c["public_view", "obsolete"]).filter_by(id=issue_id)).first()
            self._issues[issue_id] = _issue_text(row) if row and row.public_view else ""
        texts = (text for quotation, text in self._documents[address] if quotation < before_reply)
        return "\n".join([self._issues[issue_id], *texts])


def _post_text(connection: Connection, passage: Row) -> str:
    """An entry also copies what is in no passage: headings, labels, the addresses of links and the names of images."""
    body = body_of(html_of_post(connection, passage))
    names = (node.attributes.get(name) for node in body.css("a, img") for name in ("href", "title", "src", "alt"))
    return copied_text.normalised(text_of(body), *(form for name in names if name for form in {name, unquote(name)}))


def _issue_text(row: Row) -> str:
    view = row.public_view
    releases = [f"{view['product'] or ''} {version}" for version in view["fixed_in"]]
    return copied_text.normalised(*(view[name] for name in PROSE_FIELDS), row.obsolete, *releases)


def _take_out(connection: Connection, quotation: Row, gone: set[str]) -> int:
    """Remove the `gone` pieces from the answer and its revisions. Returns the id of its thread."""
    kept = [piece for piece in quotation.pieces if piece not in gone]
    connection.execute(update(quotations).where(quotations.c.id == quotation.id).values(pieces=kept))
    reply = connection.execute(select(replies).where(replies.c.id == quotation.reply_id)).one()
    thread = connection.execute(select(documents).where(documents.c.id == reply.document_id)).one()
    for revision in connection.execute(select(revisions).filter_by(document_id=thread.id, reply_id=reply.id)).all():
        content = revision.content | {"body": copied_text.without(revision.content["body"], gone)}
        connection.execute(update(revisions).where(revisions.c.id == revision.id).values(content=content))
    body = copied_text.without(reply.body, gone)
    store.put_local_reply(
        connection, thread, Reply(reply.key, body, visibility="staff" if reply.staff_only else "public"), reply
    )
    return int(thread.id)
