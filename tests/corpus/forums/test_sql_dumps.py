import base64
import gzip
import re
from datetime import datetime

import pytest


def test_discuz(read, sample):
    result = read({"dump.sql": sample("discuz.sql")})
    question, survey = result.documents
    assert (question.title, question.category, question.tags) == ('安裝 "驅動" 不成功', "產品 / 安裝", ["求助", "驅動"])
    assert (question.site, question.votes, question.date) == ("bbs.example.com", 4, datetime(2023, 11, 14, 22, 13, 20))
    assert "<pre><code>C:\\drv&gt; a[i] &lt;'x'&gt;);</code></pre>" in question.body
    assert "/thread-1-1-1.html" in question.old_paths
    best, thanks = question.replies
    assert best.accepted and [comment.text for comment in best.comments] == ["我也成功了"]
    assert (thanks.accepted, thanks.parent, thanks.author) == (False, "2", None)
    assert (survey.body, survey.replies) == ("請留下意見", [])
    assert result.withdrawn == {str(tid) for tid in range(3, 12)}
    assert result.records[-1] is result.snapshots[0] and not result.skipped


@pytest.mark.parametrize("name", ["discuz-gbk.sql", "discuz-big5.sql"])
def test_discuz_in_legacy_encodings(read, sample, name):
    assert read({"dump.sql": sample(name)}).records == read({"dump.sql": sample("discuz.sql")}).records


def test_declared_encoding_outlasts_a_long_ascii_start(read, sample):
    padded = sample("discuz-gbk.sql").replace(b"DROP TABLE", b"-- nothing here\n" * 80_000 + b"DROP TABLE", 1)
    assert read({"dump.sql": padded}).records == read({"dump.sql": sample("discuz.sql")}).records


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("name", ["discuz.sql", "phpbb.sql", "flarum.sql", "discourse.sql"])
def test_dump_saved_again(read, sample, name, encoding):
    resaved = sample(name).decode(errors="ignore").replace("\n", "\r\n").encode(encoding, "ignore")
    assert read({"dump.sql": resaved}).records == read({"dump.sql": sample(name)}).records


def discuz_backup(dump: bytes) -> dict[str, bytes]:
    """The GBK dump as Discuz! writes it: every table declared first, text in hex, no column lists, many volumes."""
    text = dump.decode("gbk", "ignore")
    escapes = {"n": "\n", "r": "\r"}

    def in_hex(found):
        value = re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), found[1])
        return "0x" + value.encode("gbk").hex() if value else "''"

    rows = [
        f"INSERT INTO {table} VALUES " + re.sub(r"'((?:[^'\\]|\\.)*)'", in_hex, values)
        for table, values in re.findall(r"(?m)^INSERT INTO `(\w+)` \(.*?\) VALUES (.*)", text)
        if "syscache" not in table
    ]
    parts = ["\n".join(re.findall(r"(?ms)^CREATE TABLE.*?;$", text)).replace("`", "")]
    parts += ["\n".join(rows[at : at + 5]) for at in range(0, len(rows), 5)]
    volumes = {}
    for number, part in enumerate(parts, 1):
        identify = base64.b64encode(f"{1700000000 + number},X3.4,discuz,multivol,{number},bbs_,gbk".encode()).decode()
        header = f"# Identify: {identify}\n# <?php exit();?>\n# Discuz! Multi-Volume Data Dump Vol.{number}\n#\n\n"
        volumes[f"backup-{number}.sql"] = f"{header}{part}\n".encode("gbk")
    return volumes


def test_discuz_backup_in_volumes(read, sample):
    volumes = discuz_backup(sample("discuz-gbk.sql"))
    assert len(volumes) > 10
    result = read(volumes)
    assert result.documents == read({"backup-1.sql": sample("discuz.sql")}).documents
    assert result.snapshots and not result.skipped


@pytest.mark.parametrize("missing", [[1], [4], [9], [11, 12, 13, 14]])
def test_discuz_backup_with_volumes_missing(read, sample, missing):
    volumes = discuz_backup(sample("discuz-gbk.sql"))
    result = read({name: data for name, data in volumes.items() if int(name[7:-4]) not in missing})
    assert result.skipped and not result.snapshots


def test_discuz_uploads(read, sample):
    files = {"shown.png": b"\x89PNG", "hidden.txt": "SECRET", "paid.txt": "SECRET"}
    files = {f"data/attachment/forum/202311/14/{name}": data for name, data in files.items()}
    question = read({"dump.sql.gz": gzip.compress(sample("discuz.sql")), **files}).documents[0]
    [image] = question.attachments
    assert (image.name, image.data) == ("畫面.png", b"\x89PNG") and f'src="{image.reference}"' in question.body


def test_warning_above_the_banner(read, sample):
    warning = b"mysqldump: [Warning] Using a password on the command line interface can be insecure.\n"
    assert read({"dump.sql": warning + sample("phpbb.sql")}).records == read({"dump.sql": sample("phpbb.sql")}).records


def test_without_permissions_threads_are_for_staff(read, sample):
    dump = sample("discuz.sql").replace(b"forum_forumfield", b"other").replace(b"SECRET", b"x")
    assert {document.visibility for document in read({"dump.sql": dump}).documents} == {"staff"}


def test_two_forums_in_one_dump(read, sample):
    result = read({"dump.sql": sample("flarum.sql") + b"USE other;\n" + sample("flarum.sql")})
    assert len({document.site for document in result.documents}) == len(result.snapshots) == 2


def test_discourse_backup(read, sample):
    files = {
        "dump.sql.gz": gzip.compress(sample("discourse.sql")),
        "meta.json": '{"source":"discourse","version":20240101000000}',
        f"uploads/default/original/1X/{'a' * 40}.png": b"\x89PNG",
        f"uploads/default/original/1X/{62:040x}.txt": "log",
        f"uploads/default/original/1X/{'b' * 40}.txt": "SECRET",
    }
    result = read(files)
    first = result.documents[0]
    assert (first.category, first.tags, first.url) == ("产品 / 部署", ["升级"], "https://ask.example.com/t/topic/1")
    assert "C:\\new\tx\n\\.\n" in first.body
    assert [(reply.id, reply.votes, reply.parent) for reply in first.replies] == [("11", 3, None), ("12", 0, "11")]
    assert [attachment.data for attachment in first.attachments] == [b"\x89PNG", b"log"]
    assert [document.replies[0].accepted for document in result.documents] == [True] * 3
    assert result.withdrawn == {"4", "5", "6", "7"} and result.snapshots and not result.skipped


def test_phpbb(read, sample):
    result = read({"dump.sql": sample("phpbb.sql")})
    [topic] = result.documents
    assert (topic.title, topic.url) == ("启动 & 退出时报错", "https://example.com/board/viewtopic.php?t=1")
    assert topic.replies[0].body == "<ul><li>删除缓存</li></ul><pre><code>a &lt; b[0]</code></pre>"
    assert [reply.parent for reply in topic.replies] == [None, "2"]
    assert result.withdrawn == {"2", "3", "4", "5"}


def test_flarum(read, sample):
    result = read({"dump.sql": sample("flarum.sql")})
    [discussion] = result.documents
    assert (discussion.category, discussion.tags) == ("求助", ["求助", "插件"])
    assert [(reply.accepted, reply.votes, reply.parent) for reply in discussion.replies] == [
        (True, 1, None),
        (False, 0, "2"),
    ]
    assert result.withdrawn == {"2", "3", "4", "5"}


@pytest.mark.parametrize("name", ["discuz.sql", "phpbb.sql", "flarum.sql", "discourse.sql"])
def test_dump_cut_anywhere_says_so_and_leaks_nothing(read, sample, name):
    dump = sample(name)
    for end in range(300, len(dump) - 450, 271):
        result = read({"dump.sql": dump[:end]})
        assert result.skipped and not result.snapshots, end


def test_bad_row_costs_only_itself(read, sample):
    result = read({"dump.sql": sample("phpbb.sql").replace(b"(3,1,2,'192", b"(3,1,'192")})
    assert len(result.documents[0].replies) == len(result.skipped) == 1 and not result.snapshots


def test_bad_row_among_permissions_stops_the_import(read, sample):
    result = read({"dump.sql": sample("discuz.sql").replace(b"(5,'SECRET',", b"(5,")})
    assert result.skipped and not result.documents


def test_filtered_dump_is_no_snapshot(read, sample):
    assert not read(
        {"dump.sql": sample("flarum.sql").replace(b"LOCK TABLES", b"-- WHERE:  id<9\nLOCK TABLES", 1)}
    ).snapshots


@pytest.mark.parametrize(
    "dump",
    [
        "CREATE TABLE keys (k text);\nINSERT INTO keys VALUES ('SECRET');",
        "/* Navicat */\nSET NAMES utf8;\nINSERT INTO `keys` VALUES ('SECRET');",
        "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\nCREATE TABLE k(v);\nINSERT INTO k VALUES('SECRET');",
        "/*\n Navicat Premium Data Transfer\n*/\nDROP SEQUENCE s;\nINSERT INTO k VALUES ('SECRET');",
        "USE [shop]\nGO\n" + "INSERT [dbo].[users] ([hash]) VALUES (N'SECRET')\n" * 6,
        "PGDMP\x01SECRET",
    ],
)
def test_unknown_dump_is_refused(read, dump):
    result = read({"dump": dump})
    assert len(result.skipped) == 1 and not result.documents


def test_notes_about_sql_are_documents(read):
    notes = {"a.md": "# 建表\n\nCREATE TABLE t (id int);\n", "b.txt": "Use this:\nINSERT INTO t VALUES (1);"}
    assert len(read(notes).documents) == 2


@pytest.mark.parametrize("name", ["discuz.sql", "phpbb.sql", "flarum.sql", "discourse.sql"])
def test_only_a_whole_dump_has_every_reply(read, sample, name):
    thread = read({"dump.sql": sample(name)}).documents[0]
    assert thread.hidden_replies and not thread.may_lack_replies
    assert not set(thread.hidden_replies) & {reply.id for reply in thread.replies}
    cut = b"COPY x (a) FROM stdin;\n" if name == "discourse.sql" else b"INSERT INTO x VALUES ("
    assert read({"dump.sql": sample(name) + cut}).documents[0].may_lack_replies


@pytest.mark.parametrize(("groups", "kept"), [("\\t7\\t10\\t", 1), ("\\t10\\t", 0)])
def test_a_discuz_board_may_keep_its_files_from_guests(read, sample, groups, kept):
    row = f"INSERT INTO bbs_forum_forumfield (fid, viewperm, getattachperm) VALUES (2, '', '{groups}');\n"
    dump = sample("discuz.sql").replace(b"UNLOCK TABLES;", row.encode() + b"UNLOCK TABLES;", 1)
    result = read({"dump.sql": dump, "data/attachment/forum/202311/14/shown.png": b"\x89PNG"})
    assert len(result.documents[0].attachments) == kept


@pytest.mark.parametrize(("version", "is_cut"), [("3.3.9", False), ("4.9.0", True)])
def test_old_phpmyadmin_writes_no_closing_lines(read, sample, version, is_cut):
    body = sample("flarum.sql").partition(b"dump")[2].partition(b"\n")[2].partition(b"/*!40103 SET TIME_ZONE=@OLD")[0]
    result = read({"dump.sql": f"-- phpMyAdmin SQL Dump\n-- version {version}\n".encode() + body})
    assert result.documents and bool(result.skipped) == is_cut


def test_flarum_without_its_tag_links_is_for_staff(read, sample):
    dump = sample("flarum.sql").replace(b"discussion_tag", b"other").replace(b"SECRET", b"x")
    assert {document.visibility for document in read({"dump.sql": dump}).documents} == {"staff"}
