"""The tables of phpBB 3 as threads."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import unescape

from corpus.model import Attachment, Record, Reply, Withdrawal
from corpus.readers.forums import bbcode, text_formatter, threads, uploads
from corpus.readers.forums.sql.program import Forum, Program
from corpus.readers.forums.threads import Board, left_out, moment, skipped
from corpus.readers.toolkit.addresses import site_of
from corpus.readers.toolkit.spool import Row, Table, is_false

_GRANT = "forum_id auth_option_id auth_role_id auth_setting"
TABLES = {
    "topics": Table(
        "topic_id forum_id topic_first_post_id topic_moved_id",
        "topic_title topic_visibility topic_approved",
        required="topic_id topic_title topic_first_post_id topic_moved_id",
    ),
    "posts": Table(
        "post_id topic_id poster_id post_time",
        "post_username post_text bbcode_uid post_visibility post_approved",
        index="topic_id",
        required="post_id topic_id post_text",
    ),
    "forums": Table("forum_id parent_id", "forum_name forum_password", required="forum_id forum_name", guards=True),
    "users": Table("user_id", "username", index="user_id", required="user_id username"),
    "groups": Table("group_id", "group_name", required="group_id group_name"),
    "acl_groups": Table(f"group_id {_GRANT}", required=_GRANT, guards=True),
    "acl_users": Table(f"user_id {_GRANT}", required=_GRANT),
    "acl_options": Table("auth_option_id", "auth_option", required="auth_option"),
    "acl_roles_data": Table("role_id auth_option_id auth_setting", required="role_id auth_setting"),
    "attachments": Table(
        "attach_id post_msg_id in_message is_orphan", "physical_filename real_filename mimetype", index="post_msg_id"
    ),
    "config": Table(texts="config_name config_value", index="config_name"),
}

ANONYMOUS = 1
NEVER, YES = 0, 1
_GUEST_SETTINGS = f"""
    SELECT given.forum_id, coalesce(role.auth_setting, given.auth_setting)
    FROM (
        SELECT {_GRANT.replace(" ", ", ")} FROM acl_groups JOIN "groups" USING (group_id) WHERE group_name = 'GUESTS'
        UNION ALL SELECT {_GRANT.replace(" ", ", ")} FROM acl_users WHERE user_id = {ANONYMOUS}
    ) AS given
    LEFT JOIN acl_roles_data AS role ON role.role_id = given.auth_role_id
    JOIN acl_options AS asked ON asked.auth_option_id = coalesce(role.auth_option_id, given.auth_option_id)
    WHERE asked.auth_option = ?
"""
_OLD_SMILEY = re.compile(r"<!-- s(\S{1,50}) --><img [^<>]*><!-- s\1 -->")
_QUOTED_POST = re.compile(r'<QUOTE [^<>]*post_id="(\d+)"')


class _Reader:
    def __init__(self, forum: Forum) -> None:
        self._forum = forum
        self._spool = forum.spool
        host = self._setting("server_name")
        self._path = self._setting("script_path").rstrip("/")
        self._origin = (self._setting("server_protocol") or "https://") + host
        forum.site = site_of(self._origin + self._path) if host not in ("", "localhost") else None
        self._knows_permissions = all(self._spool.counts[name] for name in ("forums", "acl_groups", "acl_options"))
        self._downloads = self._guests_may("f_download")
        self._readable = self._guests_may("f_read")
        # A password covers the boards below it. Permissions are given board by board.
        self._boards = threads.inherit(
            {
                row["forum_id"]: Board(unescape(row["forum_name"]), row["parent_id"], bool(row["forum_password"]))
                for row in self._spool.query("SELECT * FROM forums")
            }
        )

    def read(self) -> Iterator[Record]:
        rows = self._spool.query("SELECT * FROM topics")
        return threads.each(rows, self._topic, lambda row: f"topic {row['topic_id']}")

    def _setting(self, name: str) -> str:
        return self._spool.text("config", name, "config_value")

    def _guests_may(self, option: str) -> set[int]:
        settings = defaultdict(set)
        for board, setting in self._spool.query(_GUEST_SETTINGS, option):
            settings[board].add(setting)
        return {board for board, given in settings.items() if YES in given and NEVER not in given}

    def _topic(self, row: Row) -> Iterator[Record]:
        key, place = str(row["topic_id"]), f"topic {row['topic_id']}"
        board = self._boards.get(row["forum_id"])
        posts = self._spool.find("posts", row["topic_id"])
        posts.sort(key=lambda post: (post["post_id"] != row["topic_first_post_id"], post["post_time"], post["post_id"]))
        # In 3.0 an announcement for every board is in board 0.
        readable = row["forum_id"] in self._readable or (row["forum_id"] == 0 and self._readable)
        if row["topic_moved_id"]:
            yield left_out("link to a moved thread", place)
        elif not _is_approved(row, "topic") or (posts and not _is_approved(posts[0], "post")):
            yield Withdrawal(key, "deleted or unapproved thread")
        elif (board and board.restricted) or (self._knows_permissions and not readable):
            yield Withdrawal(key, threads.RESTRICTED_BOARD)
        elif not posts:
            yield skipped(threads.NO_OPENING_POST, place)
        else:
            yield from self._published(row, posts)

    def _published(self, row: Row, posts: list[Row]) -> Iterator[Record]:
        key, board = str(row["topic_id"]), self._boards.get(row["forum_id"])
        attachments: list[Attachment] = []
        kept = []
        for post in posts:
            if not _is_approved(post, "post"):
                yield left_out("deleted or unapproved post", f"post {post['post_id']}")
                continue
            body, hid = self._body(post, attachments, may_download=row["forum_id"] in self._downloads)
            if hid:
                yield left_out(threads.HIDDEN_TEXT, f"post {post['post_id']}")
            users = self._spool.find("users", post["poster_id"]) if post["poster_id"] != ANONYMOUS else []
            author = unescape(users[0]["username"] if users else post["post_username"])
            quoted = _QUOTED_POST.search(post["post_text"])
            parent = quoted[1] if quoted else None
            kept.append(
                Reply(str(post["post_id"]), body, "html", author or None, moment(post["post_time"]), parent=parent)
            )
        document = threads.thread(
            unescape(row["topic_title"]), kept[0], kept[1:], id=key, site=None, seen=(post["post_id"] for post in posts)
        )
        document.category = board.name if board else None
        document.old_paths = [f"{self._path}/viewtopic.php?{query}t={key}" for query in ("", f"f={row['forum_id']}&")]
        document.url = self._origin + document.old_paths[0] if self._forum.site else None
        document.attachments = attachments
        document.visibility = "public" if self._knows_permissions else "staff"
        yield document

    def _body(self, post: Row, attachments: list[Attachment], *, may_download: bool) -> tuple[str, bool]:
        # A private message's attachment is in the same table, under an id that a post may share.
        rows = self._spool.find("attachments", post["post_id"])
        rows = [row for row in rows if may_download and not row["in_message"] and not row["is_orphan"]]
        files = {str(index): row for index, row in enumerate(sorted(rows, key=lambda row: -row["attach_id"]))}

        def shown(index: str) -> str:
            if (row := files.pop(index, None)) is None:
                return ""
            name = unescape(row["real_filename"])
            reference = self._forum.uploads.attach(row["physical_filename"], name, attachments)
            return uploads.shown(reference, name, is_image=row["mimetype"].startswith("image/"))

        text = post["post_text"]
        if text_formatter.is_xml(text):
            html, hid = text_formatter.to_html(
                text, lambda name, attributes: shown(attributes.get("index", "")) if name == "ATTACHMENT" else None
            )
        else:
            if post["bbcode_uid"]:
                text = re.sub(rf"(?::[a-z])?:{re.escape(post['bbcode_uid'])}\]", "]", text)
            text, hid = bbcode.without_hidden(_OLD_SMILEY.sub(r"\1", text))
            html = bbcode.to_html(text, escaped=True, attachment=shown)
        # An attachment that the text does not show may be one from its hidden part.
        return html + ("" if hid else "".join(f"<p>{shown(index)}</p>" for index in list(files))), hid


def _is_approved(row: Row, kind: str) -> bool:
    """3.1 replaced the flag `approved` with `visibility`, where 1 alone means public."""
    return row[f"{kind}_visibility"] in ("", "1") and not is_false(row[f"{kind}_approved"])


PROGRAM = Program(TABLES, "topics", "posts", "topic_id", lambda forum: _Reader(forum).read())
