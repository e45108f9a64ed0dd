"""Load passages with what a reader needs to know of their documents. Visibility is checked here again."""

from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, select

from kb.addresses import document_is_visible, reply_is_visible
from kb.database import Row
from kb.tables import documents, passages, replies
from kb.views import Status

_BY_CLASS: dict[str, Status] = {"fix": "fixed", "known_issue": "open", "limitation": "limitation"}
SECTION_JOINER = " › "


@cache
def visible_passages(staff: bool) -> Select[*tuple[Any, ...]]:
    return (
        select(
            passages,
            *documents.c["address", "title", "kind", "product", "state", "details", "staff_only"],
            documents.c.version.label("document_version"),
            documents.c.date.label("document_date"),
            replies.c.accepted,
            replies.c.staff_only.label("reply_staff_only"),
        )
        .select_from(passages.join(documents).outerjoin(replies, passages.c.reply_id == replies.c.id))
        .where(document_is_visible(staff), reply_is_visible(staff))
    )


@cache
def by_ids(staff: bool) -> Select[*tuple[Any, ...]]:
    return visible_passages(staff).where(passages.c.id.in_(bindparam("ids", expanding=True)))


def section_of(row: Row) -> str:
    return str(row.section.replace("\n", SECTION_JOINER))


def status_of(row: Row) -> Status:
    if row.item_class in _BY_CLASS:
        return _BY_CLASS[row.item_class]
    if row.kind == "known_issue" and (
        row.state == "fixed" or (row.state != "open" and "fixed_versions" in row.details)
    ):
        return "fixed"
    if row.accepted:
        return "solved"
    return "open" if row.kind == "known_issue" and row.state == "open" else "reference"
