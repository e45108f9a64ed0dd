"""Links between tickets and answers. They are for staff alone: callers check that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from indexer.query import syntax
from kb.db.database import Row, now
from kb.db.inserts import insert_all
from kb.db.tables.content import documents, passages, replies
from kb.db.tables.issues import issues, links, mentions
from kb.documents.addresses import address_in, url_of
from kb.documents.passage_rows import visible_passages
from kb.errors import Invalid, NotFound
from kb.index import hints
from kb.issues import queries
from kb.issues.views import Link, issue_url, name_of
from kb.support.masking import masked
from kb.user_input import clean

MAX_TICKET = 500
_MAX_LISTED = 1000


@dataclass(slots=True)
class Target:
    passage: Row
    anchor: str | None  # as the link gave it, which may differ from the passage's own
    is_issue: bool  # the link names the record, and `passage` is one of its sources


def find_target(connection: Connection, link: str, staff: bool) -> Target:
    """Find the passage that `link` names. It may be an ID such as KB-123, a hit's url or a full URL."""
    link, query = clean(link).strip(), visible_passages(staff).order_by(passages.c.id)
    if queries.REFERENCE.search(link):
        issue_id = queries.issue_row(connection, link, staff).id
        # A thread comes last among a record's sources, since its opening post only asks.
        sources = visible_passages(staff).where(passages.c.issue_id == issue_id)
        if passage := connection.execute(sources.order_by(documents.c.kind == "thread", passages.c.id)).first():
            return Target(passage, None, True)
    rows = connection.execute(query.where(documents.c.address == address_in(link))).all()
    anchor = link.partition("#")[2]
    if not rows:
        raise NotFound(f"nothing is at {link[:80]}; give a hit's url or an ID such as KB-123")
    if not anchor:
        return Target(rows[0], None, False)
    if passage := next((row for row in rows if row.anchor == anchor or row.anchor.startswith(f"{anchor}-")), None):
        return Target(passage, anchor, False)
    return Target(_passage_around(connection, rows, anchor), anchor, False)


def _passage_around(connection: Connection, rows: Sequence[Row], anchor: str) -> Row:
    """Find the passage for an anchor that starts none: a heading, or a block since joined to the one before it."""
    posts = [(None, connection.scalar(select(documents.c.html).where(documents.c.id == rows[0].document_id)))]
    posts += connection.execute(
        select(replies.c.id, replies.c.html).where(replies.c.id.in_({row.reply_id for row in rows}))
    ).all()
    for reply_id, html in posts:
        if html and (at := html.find(f'id="{anchor}"')) >= 0:
            placed = [(html.find(f'id="{row.anchor}"'), row) for row in rows if row.reply_id == reply_id]
            before, after = [row for place, row in placed if place < at], [row for place, row in placed if place > at]
            is_heading = re.match(r"(?:r-\w+-)?h-", anchor)
            if nearest := (after[:1] if is_heading else []) or before[-1:] or after[:1]:
                return nearest[0]
    raise NotFound(f"that page has no passage #{anchor[:60]}")


def add(connection: Connection, ticket: str, link: str, query: str | None, linked_by: str | None) -> int:
    """Returns the link's id. Linking the same ticket and target again only replaces the stored query."""
    if not 0 < len(ticket := ticket.strip()) <= MAX_TICKET or not ticket.isprintable():
        raise Invalid("Give the ticket's ID or address, on one line of up to %(limit)s characters.", limit=MAX_TICKET)
    target = find_target(connection, link, staff=True)
    passage = target.passage
    place = {"document_id": None if target.is_issue else passage.document_id, "anchor": target.anchor}
    place |= {"issue_id": passage.issue_id if target.is_issue else None, "ticket": ticket}
    link_id = connection.scalar(select(links.c.id).filter_by(**place))
    link_id = link_id or insert_all(connection, links, [place | {"linked_by": linked_by, "date": now()}])[0]
    connection.execute(update(issues).where(issues.c.id == passage.issue_id).values(watched=True))
    if query and (words := _hint_text(query)):
        hints.forget(connection, f"link {link_id}")
        hints.add(connection, f"link {link_id}", [hints.Hint(passage.document_id, passage.anchor, words)])
    return int(link_id)


def _hint_text(query: str) -> str:
    """Returns the masked words that should find the target. From a log, it takes the lines about the failure."""
    text = masked(clean(query), 2**14)
    return syntax.parse(text).text[:300].strip()


def remove(connection: Connection, link_id: int) -> None:
    if not 0 < link_id < 2**31 or not connection.execute(delete(links).where(links.c.id == link_id)).rowcount:
        raise NotFound(f"there is no link {link_id}")
    hints.forget(connection, f"link {link_id}")


# A link to a passage belongs to the issue that the passage currently mentions, so it follows merges and splits.
_MENTIONED = select(mentions.c.issue_id).where(mentions.c.document_id == links.c.document_id)
ISSUE_OF_LINK = func.coalesce(
    links.c.issue_id,
    _MENTIONED.where((mentions.c.anchor == links.c.anchor) | (mentions.c.anchor == ""))
    .limit(1)
    .correlate(links)
    .scalar_subquery(),
)


def listed(
    connection: Connection,
    ticket: str | None = None,
    target: str | None = None,
    link_id: int | None = None,
    issue_ids: Sequence[int] | None = None,
) -> list[Link]:
    """Returns links, newest first. A target without an anchor stands for its whole document or issue."""
    conditions: list[ColumnElement[bool]] = [links.c.id == link_id] if link_id else []
    if issue_ids is not None:
        conditions.append(issues.c.id.in_(issue_ids))
    if ticket:
        conditions.append(links.c.ticket == clean(ticket).strip())
    if target and queries.REFERENCE.search(target):
        conditions.append(issues.c.id == queries.issue_row(connection, target, staff=True).id)
    elif target:
        anchor = target.partition("#")[2]
        conditions += [documents.c.address == address_in(target), *([links.c.anchor == anchor] if anchor else [])]
    query = select(
        links, *documents.c["address", "title"], issues.c.id.label("issue"), *issues.c["staff_view", "staff_status"]
    )
    query = query.select_from(links.outerjoin(documents).outerjoin(issues, issues.c.id == ISSUE_OF_LINK))
    return [
        Link(
            row.id,
            row.ticket,
            url_of(row.address, row.anchor or "") if row.address else issue_url(row.issue),
            row.staff_view["symptom"] if row.staff_view else row.title or "",
            row.issue and name_of(row.issue),
            row.staff_status,
            row.linked_by,
            row.date,
        )
        for row in connection.execute(query.where(*conditions).order_by(links.c.id.desc()).limit(_MAX_LISTED))
    ]
