"""Edits, their history, and the differences between them."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from difflib import SequenceMatcher
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from kb import storing
from kb.base import KnowledgeBase
from kb.community import audit, notifications, posts, reputation, uploads
from kb.community.content import Content, rendered
from kb.community.people import User, is_staff, require
from kb.community.posts import Post, PostId
from kb.community.refusals import Conflict, one_line, within
from kb.community.tables import revisions, users
from kb.community.writing import Posted, publishing
from kb.database import now

MAX_SHOWN = 50
_PIECE = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)
_MAX_COMPARED = 1500  # lines or pieces; comparing takes time that grows with the square


@dataclass(slots=True)
class Change:
    kind: Literal["same", "added", "removed"]
    text: str


@dataclass(slots=True)
class Revision:
    editor: str | None
    date: datetime | None
    reason: str
    content: Content
    changes: list[Change]  # from the revision before


@dataclass(slots=True)
class Source:
    """A post as it was typed. Send `stamp` back with an edit."""

    content: Content
    stamp: str
    url: str
    thread_title: str


def source(base: KnowledgeBase, reader: User | None, post_id: PostId, *, to_edit: bool = False) -> Source:
    with base.database.read() as connection:
        if reader and to_edit:
            post = posts.find_editable(connection, reader, post_id)
        else:
            post = posts.find(connection, reader, post_id)
    content = Content.of(post)
    return Source(content, content.stamp, post.url, post.document.title)


def edit(base: KnowledgeBase, actor: User, post_id: PostId, content: Content, stamp: str, reason: str = "") -> Posted:
    with publishing(base) as connection:
        post = posts.find_editable(connection, actor, post_id)
        before = Content.of(post)
        if stamp != before.stamp:
            raise Conflict("Someone changed this post while you were editing. Merge their changes, then save again.")
        after = content.checked(is_answer=post.reply is not None, before=before)
        if after.visibility != before.visibility:
            require(actor, "staff")
        rendered(after.body, post.row.markup)
        # Tidying alone is no change, and must not pin an imported field against its source.
        tidied = asdict(before) | {"body": before.body.replace("\r\n", "\n").strip("\n").rstrip()}
        if changed := {name: value for name, value in asdict(after).items() if value != tidied[name]}:
            _remember(connection, post, before, after, actor, within(one_line(reason), 200))
            storing.revise(connection, post.document, post.reply, changed)
            post.set(connection, edited=now())
            uploads.attach(connection, actor, post, after.body, before.body)
            if "visibility" in changed:
                reputation.recount_around(connection, post)
            if not post.is_by(actor):
                audit.record(connection, actor, "edit", after.title or post.document.title, post.url)
                notifications.notify(connection, [post.row.user_id], notifications.Event.about("edit", post, actor.id))
    return Posted(post.id, post.url, post.row.hidden == posts.PENDING)


def _remember(connection: Connection, post: Post, before: Content, after: Content, actor: User, reason: str) -> None:
    if post.row.hidden or (post.reply and (post.document.hidden or post.document.staff_only)):
        # What is edited out before a post is published or restored must not come out with it.
        before, after = (replace(content, visibility="staff") for content in (before, after))
    last = connection.scalar(select(revisions.c.content).where(post.within(revisions)).order_by(revisions.c.id.desc()))
    rows = [{"user_id": actor.id, "date": now(), "content": asdict(after), "reason": reason}]
    if last is None or last["visibility"] != before.visibility or (post.is_imported and last != asdict(before)):
        rows.insert(0, {"user_id": post.row.user_id, "date": post.row.date, "content": asdict(before), "reason": ""})
    connection.execute(insert(revisions), [row | post.key for row in rows])


def history(base: KnowledgeBase, reader: User | None, post_id: PostId) -> list[Revision]:
    """Newest first. What a post said while the public could not read it stays with staff."""
    with base.database.read() as connection:
        post = posts.find(connection, reader, post_id)
        query = select(revisions, users.c.name).outerjoin(users).where(post.within(revisions))
        rows = connection.execute(query.order_by(revisions.c.id.desc()).limit(MAX_SHOWN)).all()
    shown = [row for row in rows if row.content["visibility"] == "public" or is_staff(reader)]
    contents = [Content(**row.content) for row in shown]
    return [
        Revision(row.name, row.date, row.reason, content, differences(earlier, content))
        for row, content, earlier in zip(shown, contents, [*contents[1:], *contents[-1:]], strict=True)
    ]


def erase_history(base: KnowledgeBase, actor: User, post_id: PostId) -> None:
    """For a secret that was pasted by mistake and edited out."""
    require(actor, "staff")
    with base.database.write() as connection:
        post = posts.find(connection, actor, post_id)
        connection.execute(delete(revisions).where(post.within(revisions)))
        audit.record(connection, actor, "erase_history", post.document.title, post.url)


def differences(before: Content, after: Content) -> list[Change]:
    """By line, and within changed lines by word or Chinese character."""
    return _compare(_lines(before), _lines(after), refine=True)


def _lines(content: Content) -> list[str]:
    facts = [*content.tags, content.category, content.product, content.version, content.device]
    parts = (content.title, " · ".join(filter(None, facts)), content.body)
    return ("\n\n".join(filter(None, parts)) + "\n").splitlines(keepends=True)


def _compare(old: list[str], new: list[str], *, refine: bool) -> list[Change]:
    if old == new:
        return [Change("same", "".join(old))]
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    middle = _compare_all(old[start : len(old) - end], new[start : len(new) - end], refine=refine)
    changes = [Change("same", "".join(old[:start])), *middle, Change("same", "".join(old[len(old) - end :]))]
    return [change for change in changes if change.text]


def _common_length(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (one, other) in pairs if one != other), min(len(old), len(new)))


def _compare_all(old: list[str], new: list[str], *, refine: bool) -> list[Change]:
    if len(old) + len(new) > _MAX_COMPARED:
        return [Change("removed", "".join(old)), Change("added", "".join(new))]
    changes = []
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if operation == "equal":
            changes.append(Change("same", added))
        elif operation == "replace" and refine:
            changes += _compare(_PIECE.findall(removed), _PIECE.findall(added), refine=False)
        else:
            changes += [Change("removed", removed), Change("added", added)]
    return changes
