"""A ready reply sends the whole entry."""

import pytest

from corpus.text.markup import body_of, to_html
from kb.accounts.roles import OPERATOR
from kb.importing import actions as imports
from kb.issues import actions as issues
from kb.support import actions as support
from kb.support.ready_replies import ready_reply

CODE = "lark set --name '后台_任务' \\\n    --all"
STEPS = f"启动失败，并提示以下错误：\n\n```\nno quokka\n```\n\n{'这是说明。' * 150}\n\n请执行：\n\n```sh\n{CODE}\n```"


def last_code(html):
    return body_of(html).css("pre")[-1].text().strip()


def assert_whole(reply):
    assert "啟動失敗" in reply.text and f"請執行：\n{CODE}\n" in reply.text
    assert last_code(reply.html) == last_code(to_html(reply.markdown, "markdown")) == CODE


def test_code_is_sent_whole_and_unconverted(base, load):
    load({"title": "手册", "body": f"## 无法启动\n\n{STEPS}"})
    assert_whole(support.reply(base, base.search("quokka").hits[0].url, "zh-Hant"))


def test_a_record_from_a_thread_sends_the_accepted_reply(base, asker, member, staff):
    question = asker.ask()
    asker.api("POST", f"/answers/{member.answer(question, STEPS)}/accept")
    staff.api("POST", "/issues", thread=question)
    assert_whole(support.reply(base, "KB-1", "zh-Hant"))
    staff.api("PATCH", "/issues/KB-1", workaround="换一台机器。")
    assert "quokka" not in support.reply(base, "KB-1", "zh-Hant").text


def test_a_written_workaround_keeps_its_label_and_code(base):
    issues.create(base, OPERATOR, {"symptom": "任务停住", "workaround": f"请执行：\n```\n{CODE}\n```"})
    reply = support.reply(base, "KB-1", "zh-Hant")
    assert f"暫時解法：請執行：\n{CODE}" in reply.text and last_code(reply.html) == CODE


@pytest.mark.parametrize(
    ("rest", "end"), [("### 甲\n\n重启。\n\n## 乙\n\n无关。", "重启。"), ("## 乙\n\n无关。", "[…]")]
)
def test_a_reply_never_ends_at_a_colon(base, load, rest, end):
    load({"title": "手册", "body": f"## 排查\n\nquokka 的处理方法如下：\n\n{rest}"})
    reply = support.reply(base, base.search("quokka").hits[0].url, "zh-Hans")
    assert reply.text.split("\n\n")[-2].endswith(end)


def test_an_answers_link_names_its_own_error_among_several(base, load):
    load({"title": "错误码", "body": "E1001 磁盘已满\n\n请清理。\n\nE1002 证书过期\n\n请续签。"})
    reply = support.reply(base, base.ask("E1002 证书过期").answer.url, "zh-Hans")
    assert "请续签" in reply.text and "请清理" not in reply.text


def test_links_are_full_urls(base, load):
    load({"title": "手册", "body": "## 排查\n\n见 quokka 的[上文](#排查)。"})
    url = base.search("quokka").hits[0].url
    with base.database.read() as connection:
        reply = ready_reply(connection, url, "zh-Hans", None, "https://kb.example")
    assert f"[上文](https://kb.example{url.partition('#')[0]}#h-排查)" in reply.markdown


def test_a_posted_entry_loses_its_headings_links_and_code_with_its_source(base, load, asker, staff):
    body = f"## 内部代号 wombat 的排查\n\n[看](https://numbat.example.com/private/x)\n\n{STEPS}"
    run, question = load({"title": "手册", "body": body}).run, asker.ask()
    staff.submit(f"/d/{question}/answer-with", target=base.search("quokka").hits[0].url)
    posted = base.document(question).replies[0].html
    assert last_code(posted) == CODE and "wombat" in posted and "numbat" in posted
    imports.undo(base, OPERATOR, run)
    posted = base.document(question).replies[0].html
    assert not any(word in posted for word in ("wombat", "numbat", "quokka", "lark"))
    assert "详情" in body_of(posted).css("p")[-1].text()


def test_a_posted_entry_does_not_keep_a_file_public(asker, staff, visitor):
    file, source, other = staff.upload(b"zebrafish"), asker.ask(), asker.ask("又停住了")
    answer = staff.answer(source, f"请用这个脚本：{file['markdown']}")
    asker.api("POST", f"/answers/{answer}/accept")
    staff.submit(f"/d/{other}/answer-with", target=f"/d/{source}")
    assert "a.log" in visitor.client.get(f"/d/{other}").text
    staff.edit(answer, visibility="staff")
    assert visitor.client.get(file["url"]).status_code == 404
