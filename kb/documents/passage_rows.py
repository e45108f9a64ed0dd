"""Load passages with what a reader needs to know of their documents. Visibility is checked here again."""

from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, select

from kb.db.conditions import among
from kb.db.database import Row
from kb.db.tables.content import documents, passages, replies
from kb.db.tables.issues import issues
from kb.documents.addresses import document_is_visible, reply_is_visible
from kb.views import Status

SECTION_JOINER = " › "


@cache
def visible_passages(staff: bool) -> Select[*tuple[Any, ...]]:
    return (
        select(
            passages,
            *documents.c["address", "title", "kind", "product", "state", "staff_only"],
            documents.c.version.label("document_version"),
            documents.c.date.label("document_date"),
            replies.c.accepted,
            replies.c.staff_only.label("reply_staff_only"),
            (issues.c.staff_status if staff else issues.c.public_status).label("issue_status"),
            issues.c.obsolete,
        )
        .select_from(
            passages.join(documents)
            .outerjoin(replies, passages.c.reply_id == replies.c.id)
            .outerjoin(issues, passages.c.issue_id == issues.c.id)
        )
        .where(document_is_visible(staff), reply_is_visible(staff))
    )


@cache
def by_ids(staff: bool) -> Select[*tuple[Any, ...]]:
    return visible_passages(staff).where(among(passages.c.id, "ids"))


def answer_of_thread(connection: Connection, document_id: int, staff: bool) -> Row | None:
    """Returns the first passage of the accepted reply, or else of the best reply with a positive score."""
    score = replies.c.votes + replies.c.local_votes
    endorsed = visible_passages(staff).where(passages.c.document_id == document_id, replies.c.accepted | (score > 0))
    return connection.execute(endorsed.order_by(replies.c.accepted.desc(), score.desc(), passages.c.id)).first()


def html_of_post(connection: Connection, passage: Row) -> str:
    posts, post_id = (replies, passage.reply_id) if passage.reply_id else (documents, passage.document_id)
    return connection.scalar(select(posts.c.html).where(posts.c.id == post_id)) or ""


def section_of(row: Row) -> str:
    return row.section.replace("\n", SECTION_JOINER)


def status_of(row: Row) -> Status:
    if row.issue_status in ("fixed", "open", "limitation"):
        return row.issue_status
    return "solved" if row.accepted else "reference"
