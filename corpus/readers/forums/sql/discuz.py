"""The tables of Discuz! X as threads."""

import hashlib
import re
from collections.abc import Iterator
from html import unescape

from corpus.model import Attachment, Comment, Notice, Record, Reply, Withdrawal
from corpus.readers.forums import bbcode, discuz_addresses, threads, uploads
from corpus.readers.forums.sql.program import Forum, Program
from corpus.readers.forums.threads import Board, left_out, moment, skipped
from corpus.readers.toolkit.addresses import site_of
from corpus.readers.toolkit.spool import Row, Table

TABLES = {
    "forum_thread": Table(
        "tid fid typeid readperm price dateline displayorder special closed status recommends hidden",
        "subject",
        required="tid fid subject displayorder",
    ),
    "forum_post": Table(
        "pid tid first authorid dateline invisible anonymous htmlon bbcodeoff status position",
        "author message tags",
        index="tid",
        required="pid tid first message invisible",
    ),
    "forum_forum": Table("fid fup status", "name type", required="fid name", guards=True),
    "forum_forumfield": Table(
        "fid price",
        "password viewperm formulaperm gviewperm getattachperm",
        index="fid",
        required="fid viewperm",
        guards=True,
    ),
    "forum_postcomment": Table("tid pid authorid dateline rpid", "author comment", index="tid"),
    "forum_attachment": Table(
        "aid pid readperm price isimage", "filename attachment", index="pid", required="aid pid attachment"
    ),
    "forum_hotreply_number": Table("pid support against", index="pid"),
    "forum_threadclass": Table("typeid", "name", index="typeid"),
    "common_member": Table("uid groupid", required="uid groupid"),
    "common_usergroup": Table("groupid", "allowvisit", index="groupid"),
    "common_usergroup_field": Table("groupid", "readaccess", index="groupid"),
    "common_setting": Table(texts="skey svalue", index="skey"),
}

GUESTS = 7
BANNED_GROUPS = (4, 5)
REWARD = 3
_UNPUBLISHED = {-1: "deleted thread", -2: "thread awaiting moderation", -3: "rejected thread", -4: "draft"}
_INSTALLER_ADDRESS = re.compile(r"https?://(?:www\.)?(?:comsenz\.com|discuz\.\w+|dismall\.com)")
# A serialised PHP array, which is stored even when it asks for no formula, medal or named user.
_FORMULA = re.compile(r'i:[01];s:[1-9]|"medal";a:[1-9]|"users";s:[1-9]')
_EDIT_NOTE = re.compile(r"\A\s*\[i=s\][^\[]{0,200}\[/i\]\s*")
_SMILEY = re.compile(r"\{:[\w]{1,20}:\}")
_QUOTE_LINK = re.compile(r"\[url=[^\]\s]{0,200}goto=findpost[^\]]{0,200}\](.{0,300}?)\[/url\]")
_BACK_ARROW = re.compile(r"\[img\][^\[]{0,200}/back\.gif\[/img\]")
_ATTACHED = re.compile(r"\[attach(?:img)?\](\d+)\[", re.IGNORECASE)


class _Reader:
    def __init__(self, forum: Forum) -> None:
        self._forum = forum
        self._spool = forum.spool
        address = self._setting("siteurl").rstrip("/")
        self._home = address if site_of(address) and not _INSTALLER_ADDRESS.match(address) else None
        banned = self._spool.query("SELECT uid FROM common_member WHERE groupid IN (?, ?)", *BANNED_GROUPS)
        self._masked = {uid for (uid,) in banned} if self._setting("bannedmessages") in ("1", "3", "5", "7") else set()
        threshold = self._setting("threadhidethreshold")
        self._votes_to_hide = int(threshold) if threshold.isdigit() else 0
        self._knows_permissions = {"forum_forum", "forum_forumfield"} <= forum.declared
        self._boards = threads.inherit(
            {
                row["fid"]: Board(_text(row["name"]), row["fup"], self._is_restricted(row))
                for row in self._spool.query("SELECT * FROM forum_forum")
            }
        )
        downloaders = self._spool.query("SELECT fid, getattachperm FROM forum_forumfield")
        self._no_downloads = {
            fid for fid, groups in downloaders if groups.split() and str(GUESTS) not in groups.split()
        }
        # The address is only the link in the page's footer, and two forums of one company may share it.
        forum.site = site_of(self._home)
        if installation := self._setting("siteuniqueid"):
            forum.site = f"{forum.site or 'discuz'}-{hashlib.sha256(installation.encode()).hexdigest()[:8]}"

    def read(self) -> Iterator[Record]:
        rows = self._spool.query("SELECT * FROM forum_thread")
        return threads.each(rows, self._thread, lambda row: f"thread {row['tid']}")

    def _setting(self, key: str) -> str:
        return self._spool.text("common_setting", key, "svalue")

    def _is_restricted(self, board: Row) -> bool:
        if board["status"] == 0 or any(
            row["allowvisit"] == "0" for row in self._spool.find("common_usergroup", GUESTS)
        ):
            return True
        guests_read = all(row["readaccess"] != "0" for row in self._spool.find("common_usergroup_field", GUESTS))
        for field in self._spool.find("forum_forumfield", board["fid"]):
            viewers = field["viewperm"].split()
            members_only = board["status"] == 3 and board["type"] == "sub" and field["gviewperm"] != "1"
            if field["password"] or field["price"] or members_only or _FORMULA.search(field["formulaperm"]):
                return True
            if viewers:
                return str(GUESTS) not in viewers
        return not guests_read and board["type"] != "group"

    def _why_private(self, row: Row) -> str | None:
        if row["displayorder"] < 0:
            return _UNPUBLISHED.get(row["displayorder"], "deleted thread")
        if row["fid"] in self._boards and self._boards[row["fid"]].restricted:
            return threads.RESTRICTED_BOARD
        if row["readperm"] > 0:
            return "thread that needs reading permission"
        if row["price"] > 0 and row["special"] == 0:
            return "paid thread"
        return "hidden thread" if 0 < self._votes_to_hide <= row["hidden"] else None

    def _why_withheld(self, post: Row) -> str | None:
        if post["invisible"] != 0:
            return "deleted or unapproved post"
        if post["status"] & 1:
            return "masked post"
        if "[/password]" in post["message"].lower():
            return "password-protected post"
        return "post by a banned user" if post["authorid"] in self._masked else None

    def _thread(self, row: Row) -> Iterator[Record]:
        tid, place = str(row["tid"]), f"thread {row['tid']}"
        if cause := self._why_private(row):
            yield Withdrawal(tid, cause)
            return
        if self._boards and row["fid"] not in self._boards:
            yield left_out(threads.UNKNOWN_BOARD, place)
            return
        posts = sorted(
            self._spool.find("forum_post", row["tid"]), key=lambda p: (not p["first"], p["position"], p["pid"])
        )
        if not posts or not posts[0]["first"]:
            moved = row["closed"] > 1
            yield left_out("link to a moved thread", place) if moved else skipped(threads.NO_OPENING_POST, place)
            return
        if cause := self._why_withheld(posts[0]):
            yield Withdrawal(tid, cause)
            return
        # Nothing marks the best answer but its time, which is set to one second after the question's.
        winning_time = row["dateline"] + 1 if row["special"] == REWARD and row["price"] < 0 else None
        comments, may_download = self._comments(row["tid"]), row["fid"] not in self._no_downloads
        attachments: list[Attachment] = []
        notices: list[Notice] = []
        kept: list[Reply] = []
        for post in posts:
            for_author = bool(kept) and row["status"] & 2
            if cause := "reply for the thread's author only" if for_author else self._why_withheld(post):
                notices.append(left_out(cause, f"post {post['pid']}"))
                continue
            reply = self._post(post, attachments, notices, may_download)
            reply.accepted = post["dateline"] == winning_time
            reply.comments = comments.get(post["pid"], [])
            kept.append(reply)
        document = threads.thread(
            unescape(row["subject"]), kept[0], kept[1:], id=tid, site=None, seen=(post["pid"] for post in posts)
        )
        document.category = self._boards[row["fid"]].name if self._boards else None
        document.tags = [_text(kind["name"]) for kind in self._spool.find("forum_threadclass", row["typeid"])]
        document.tags += [tag.partition(",")[2] for tag in posts[0]["tags"].split("\t") if "," in tag]
        document.votes = row["recommends"]
        document.old_paths = discuz_addresses.old_paths(tid)
        document.url = self._home and self._home + document.old_paths[0]
        document.attachments = attachments
        document.visibility = "public" if self._knows_permissions else "staff"
        yield from notices
        yield document

    def _comments(self, tid: int) -> dict[int, list[Comment]]:
        comments: dict[int, list[Comment]] = {}
        for row in self._spool.find("forum_postcomment", tid):
            # Author -1 is the program's sum of ratings. `rpid` marks the echo of a reply, which may since be gone.
            if row["authorid"] != -1 and not row["rpid"]:
                text = bbcode.to_html(bbcode.without_hidden(row["comment"])[0], escaped=True)
                comments.setdefault(row["pid"], []).append(
                    Comment(text, row["author"] or None, moment(row["dateline"]))
                )
        return comments

    def _post(self, post: Row, attachments: list[Attachment], notices: list[Notice], may_download: bool) -> Reply:
        message, hid = bbcode.without_hidden(post["message"])
        if hid:
            notices.append(left_out(threads.HIDDEN_TEXT, f"post {post['pid']}"))
        files = self._files(post, message, attachments, notices, may_download)
        message = _SMILEY.sub("", _EDIT_NOTE.sub("", message))  # the note would name an anonymous author
        quoted = discuz_addresses.POST_LINK.search(message)
        if quoted:
            message = _QUOTE_LINK.sub(r"\1", _BACK_ARROW.sub("", message))
        if post["bbcodeoff"] == 1:  # -1 means only that the post has no BBCode
            body = message if post["htmlon"] else bbcode.plain(message)
        else:
            body = bbcode.to_html(message, escaped=bool(post["htmlon"]), attachment=lambda aid: files.pop(aid, ""))
        return Reply(
            id=str(post["pid"]),
            body=body + "".join(f"<p>{html}</p>" for html in files.values()),
            markup="html",
            author=None if post["anonymous"] else post["author"] or None,
            date=moment(post["dateline"]),
            votes=sum(
                row["support"] - row["against"] for row in self._spool.find("forum_hotreply_number", post["pid"])
            ),
            parent=quoted[1] if quoted else None,
        )

    def _files(
        self, post: Row, visible: str, attachments: list[Attachment], notices: list[Notice], may_download: bool
    ) -> dict[str, str]:
        """The HTML of each of the post's attachments that anyone may have, by its number."""
        files = {}
        for row in self._spool.find("forum_attachment", post["pid"]):
            aid, name = str(row["aid"]), unescape(row["filename"])
            hidden = _ATTACHED.findall(post["message"]).count(aid) > _ATTACHED.findall(visible).count(aid)
            if hidden or row["readperm"] or row["price"] or not may_download:
                notices.append(left_out("hidden, paid or restricted attachment", f"post {post['pid']}"))
            else:
                reference = self._forum.uploads.attach(row["attachment"], name, attachments)
                files[aid] = uploads.shown(reference, name, is_image=row["isimage"] != 0)
        return files


def _text(name: str) -> str:
    """Administrators colour the names of boards and thread types with HTML or BBCode."""
    return unescape(re.sub(r"<[^<>]*>|\[/?(?:b|i|u|color)(?:=[^\[\]]*)?\]", "", name)).strip()


PROGRAM = Program(TABLES, "forum_thread", "forum_post", "tid", lambda forum: _Reader(forum).read())
