"""The tables of Flarum as threads."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from html import escape

from corpus.model import Attachment, Record, Reply, Withdrawal
from corpus.readers.forums import text_formatter, threads, uploads
from corpus.readers.forums.sql.program import Forum, Program
from corpus.readers.forums.threads import Board, left_out, moment, skipped
from corpus.readers.toolkit.spool import Row, Table, is_false, is_true

_FLAGS = "hidden_at hide_time is_private is_approved"  # `hide_time` and `time` are the names in the early betas
TABLES = {
    "discussions": Table("id best_answer_post_id", f"title slug {_FLAGS}", required="id title slug"),
    "posts": Table(
        "id discussion_id number user_id",
        f"type content created_at time {_FLAGS}",
        index="discussion_id",
        required="id discussion_id number type content",
    ),
    "users": Table("id", "username nickname", index="id", required="id username"),
    "tags": Table("id parent_id", "name position is_restricted", required="id name is_restricted", guards=True),
    "discussion_tag": Table("discussion_id tag_id", index="discussion_id", guards=True),
    "discussions_tags": Table("discussion_id tag_id", index="discussion_id"),
    "group_permission": Table("group_id", "permission", index="group_id"),
    "post_likes": Table("post_id", index="post_id"),
}

GUESTS = 2
_MENTIONED_POST = re.compile(r'<POSTMENTION [^<>]*\bid="(\d+)"')


class _Reader:
    def __init__(self, forum: Forum) -> None:
        self._forum = forum
        self._spool = forum.spool
        granted = {row["permission"] for row in self._spool.find("group_permission", GUESTS)}

        def guests_view(scope: str) -> bool:
            return bool({f"{scope}viewForum", f"{scope}viewDiscussions"} & granted)

        self._needs_login = bool(self._spool.counts["group_permission"]) and not guests_view("")
        self._tags = {row["id"]: row for row in self._spool.query("SELECT * FROM tags")}
        self._boards = threads.inherit(
            {
                key: Board(
                    row["name"], row["parent_id"], is_true(row["is_restricted"]) and not guests_view(f"tag{key}.")
                )
                for key, row in self._tags.items()
            }
        )
        self._knows_permissions = bool({"tags", "group_permission"} & forum.declared)
        if any(board.restricted for board in self._boards.values()):
            self._knows_permissions = bool({"discussion_tag", "discussions_tags"} & forum.declared)

    def read(self) -> Iterator[Record]:
        rows = self._spool.query("SELECT * FROM discussions")
        return threads.each(rows, self._discussion, lambda row: f"discussion {row['id']}")

    def _discussion(self, row: Row) -> Iterator[Record]:
        key, place = str(row["id"]), f"discussion {row['id']}"
        links = self._spool.find("discussion_tag", row["id"]) + self._spool.find("discussions_tags", row["id"])
        tags = [link["tag_id"] for link in links]
        posts = [post for post in self._spool.find("posts", row["id"]) if post["type"] == "comment"]
        posts.sort(key=lambda post: post["number"])
        if cause := _why_withheld(row, "thread") or (_why_withheld(posts[0], "post") if posts else None):
            yield Withdrawal(key, cause)
        elif any(tag not in self._boards for tag in tags):
            yield left_out(threads.UNKNOWN_BOARD, place)
        elif self._needs_login or any(self._boards[tag].restricted for tag in tags):
            yield Withdrawal(key, threads.RESTRICTED_BOARD)
        elif not posts:
            yield skipped(threads.NO_OPENING_POST, place)
        else:
            yield from self._published(row, posts, tags)

    def _published(self, row: Row, posts: list[Row], tags: list[int]) -> Iterator[Record]:
        attachments: list[Attachment] = []
        kept = []
        for post in posts:
            if cause := _why_withheld(post, "post"):
                yield left_out(cause, f"post {post['id']}")
                continue
            body, hid = text_formatter.to_html(post["content"], partial(self._upload, attachments))
            if hid:
                yield left_out(threads.HIDDEN_TEXT, f"post {post['id']}")
            mentioned = _MENTIONED_POST.search(post["content"])
            users = self._spool.find("users", post["user_id"])
            reply = Reply(str(post["id"]), body, "html", date=moment(post["created_at"] or post["time"]))
            reply.author = users[0]["nickname"] or users[0]["username"] if users else None
            reply.accepted = post["id"] == row["best_answer_post_id"]
            reply.votes = len(self._spool.find("post_likes", post["id"]))
            reply.parent = mentioned[1] if mentioned else None
            kept.append(reply)
        document = threads.thread(
            row["title"], kept[0], kept[1:], id=str(row["id"]), site=None, seen=(post["id"] for post in posts)
        )
        # A tag with a position is one of the forum's sections.
        sections = [self._boards[tag].name for tag in tags if self._tags[tag]["position"]]
        document.category = max(sections, key=lambda name: name.count(" / "), default=None)
        document.tags = [self._tags[tag]["name"] for tag in tags]
        document.old_paths = [f"/d/{row['id']}", *([f"/d/{row['id']}-{row['slug']}"] if row["slug"] else [])]
        document.attachments = attachments
        document.visibility = "public" if self._knows_permissions else "staff"
        yield document

    def _upload(self, attachments: list[Attachment], tag: str, attributes: Mapping[str, str]) -> str | None:
        """The tags of the FoF Upload extension."""
        if not tag.startswith("UPL-"):
            return None
        address = attributes.get("url", "")
        name = attributes.get("content") or address.rpartition("/")[2] or "file"
        reference = self._forum.uploads.attach(address.partition("/assets/files/")[2], name, attachments)
        return uploads.shown(reference or escape(address) or None, name, is_image="IMAGE" in tag)


def _why_withheld(row: Row, noun: str) -> str | None:
    if row["hidden_at"] or row["hide_time"]:
        return f"deleted {noun}"
    if is_false(row["is_approved"]):
        return f"{noun} awaiting moderation"
    return f"private {noun}" if is_true(row["is_private"]) else None


PROGRAM = Program(TABLES, "discussions", "posts", "id", lambda forum: _Reader(forum).read())
