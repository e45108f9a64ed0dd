"""Known issues through the pages and the API."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import event

from kb.accounts.roles import OPERATOR
from kb.channels import announcements, webhooks


@pytest.fixture
def hang(load, notes, find):
    load(*notes)
    return find("卡住")


def texts(caller, path, selector):
    response = caller.client.get(path)
    assert response.status_code == 200
    return [" ".join(node.text().split()) for node in LexborHTMLParser(response.text).css(selector)]


def test_the_browser_filters_and_exports(hang, visitor):
    assert len(texts(visitor, "/issues?status=limitation&device=K30", ".entry")) == 1
    assert texts(visitor, "/issues?version=6.5", ".entry .issue-id") == [hang.id]
    assert visitor.client.get("/issues.csv?version=6.5").text.count("KB-") == 2  # its ID and its address
    assert visitor.api("GET", "/issues?version=6.5")["total"] == 1


def test_an_issue_page_judges_versions_and_old_ids_redirect(hang, find, visitor, staff):
    assert texts(visitor, hang.url, ".branches .first") == ["✓6.5.6 Has the fix", "✓7.1.3 Has the fix"]
    assert texts(visitor, f"{hang.url}?version=v7.1.2", "output") == ["Your version lacks the fix"]
    assert visitor.client.get(hang.url.lower()).location == hang.url
    assert visitor.client.get(f"/search?q={hang.id}").location == hang.url
    other = find("时区")
    assert staff.submit(f"{other.url}/merge", into="nonsense").status_code == 422
    staff.submit(f"{other.url}/merge", into=hang.id)
    assert visitor.client.get(other.url).location == hang.url
    key = next(one["key"] for one in visitor.api("GET", f"/issues/{hang.id}")["sources"] if one["version"] == "7.1.2")
    assert "时区" in staff.api("POST", f"/issues/{hang.id}/split", 201, sources=[key])["symptom"]
    assert [one["action"] for one in staff.api("GET", "/audit")["entries"][:2]] == ["split_issue", "merge_issue"]


def test_saving_the_form_publishes_only_what_was_changed(hang, base, visitor, staff):
    staff.api("PATCH", f"/issues/{hang.id}", cause="内部代号", staff_only=True)
    staff.submit(f"{hang.url}/edit", cause="内部代号", was_cause="内部代号", workaround="<b>分批</b>备份")
    staff.submit(f"{hang.url}/review", obsolete="已停止维护")
    assert base.issues.get(hang.id).cause is None
    assert texts(visitor, "/search?q=备份卡住", ".cause .workaround span") == ["<b>分批</b>备份"]
    assert "已停止维护" in texts(visitor, "/search?q=备份卡住", ".cause-fix")[0]
    assert "内部代号" not in staff.client.get(f"/reply?target={hang.url}").text


def test_the_upgrade_report(hang, visitor):
    assert hang.id in texts(visitor, "/upgrade?product=Lantern&from=7.1.2&to=7.1.3", "#ui-gained .issue-id")
    assert visitor.api("GET", "/upgrade?product=Lantern&start=7.1.3&end=7.2.0")["lost"]
    assert visitor.client.get("/upgrade?product=Lantern&from=new&to=7.1.3").status_code == 422


def test_links_are_for_staff(hang, visitor, member, staff):
    body = {"ticket": "SUP-1", "target": hang.sources[0].url}
    for caller, status in ((visitor, 401), (member, 403)):
        caller.api("POST", "/links", status, **body)
        caller.api("GET", "/links?ticket=SUP-1", status)
    link = staff.api("POST", "/links", 201, **body)
    assert body.items() <= staff.api("GET", "/links?ticket=SUP-1")["links"][0].items()
    staff.api("POST", "/links", 422, ticket=" ", target=hang.id)
    staff.api("DELETE", f"/links/{link['id']}", 204)
    assert staff.api("GET", "/links?ticket=SUP-1") == {"links": []}


def test_a_host_that_looks_like_an_id_is_not_one(hang, staff):
    url = hang.sources[0].url
    assert staff.api("POST", "/links", ticket="SUP-1", target=f"https://kb-2.example{url}")["target"] == url


def test_references_get_titles_and_backlinks(hang, asker, staff, visitor):
    source = hang.sources[0].url
    question = asker.ask(body=f"见{hang.id}和 http://localhost{source} `{hang.id}` https://other.example{hang.url}")
    assert texts(visitor, f"/d/{question}", ".reference") == [f"{hang.id} {hang.symptom}", hang.sources[0].title]
    staff.ask("内部", hang.id, visibility="staff")
    asker.ask("别处", f"https://other.example{hang.url}")
    for target in (hang.url, source.partition("#")[0]):
        assert texts(visitor, target, ".backlinks a") == ["显卡驱动安装失败"]
    asker.edit(question, body="没有了")
    assert texts(visitor, hang.url, ".backlinks a") == []


def test_staff_answer_with_an_existing_answer(hang, asker, staff):
    question = asker.ask(version="7.1.2")
    assert staff.submit(f"/d/{question}/answer-with", target=hang.id).status_code == 303
    assert "7.1.2 不含此修复" in texts(asker, f"/d/{question}", ".reply .prose")[0]
    assert texts(asker, f"/d/{question}", ".reference") == [f"{hang.id} {hang.symptom}"]


def test_a_threads_reply_quotes_its_accepted_answer(asker, staff):
    question = asker.ask()
    asker.api("POST", f"/answers/{staff.answer(question)}/accept")
    assert "先卸载旧版本" in asker.api("GET", f"/reply?target=/d/{question}")["text"]


def test_every_reply_and_passage_on_a_page_can_be_quoted(asker, staff):
    question = asker.ask(body="## 现象\n\n报错。\n\n- 第一次\n- 第二次\n\n```\nerror 7\n```")
    staff.answer(question, "## 办法\n\n重装。\n\n再重启。")
    for node in LexborHTMLParser(asker.client.get(f"/d/{question}").text).css(".prose [id], .reply"):
        assert asker.client.get("/reply", query_string={"target": f"/d/{question}#{node.id}"}).status_code == 200


def test_a_follower_hears_of_the_fix(base, asker, staff):
    url = staff.submit(f"/d/{asker.ask()}/issue").location.removesuffix("/edit")
    asker.submit(f"{url}/follow")
    staff.api("POST", "/links", ticket="SUP-7", target=url)
    staff.submit(f"{url}/edit", fixed_in="2.0.1")
    announcements.announce(base)
    assert "An issue that you follow was fixed" in asker.client.get("/inbox").text
    assert "SUP-7" in staff.client.get("/dashboard").text


def test_failed_searches_reach_the_dashboard_without_a_write(hang, base, visitor, admin):
    statements = []
    event.listen(base.database._engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    visitor.client.get("/search?q=quokka password=hunter2")
    visitor.api("GET", "/ask?q=wombat")
    visitor.api("GET", "/search?q=numbat")
    visitor.client.post("/unhelpful", data={"q": "备份卡住", "target": hang.url})
    assert not [one for one in statements if re.match("BEGIN|INSERT|UPDATE|DELETE", one)]
    searched = ".chart > li > a[href^='/search']"
    assert set(texts(admin, "/dashboard", searched)) == {"quokka password=***", "wombat", "备份卡住"}
    admin.submit("/dashboard/synonym", term=["wombat", "备份"], query="wombat")
    admin.submit("/articles/new?query=备份卡住", title="备份卡住", body="分批备份即可。")
    assert texts(admin, "/dashboard", searched) == ["quokka password=***"]
    assert visitor.finds("wombat") and visitor.finds("分批 kind:article")


def test_a_webhooks_secret_is_shown_once(base, admin):
    assert admin.submit("/admin/webhooks", url="no address", format="json").status_code == 422
    page = admin.submit("/admin/webhooks", url="https://hooks.example/private-key", format="json").text
    secret = LexborHTMLParser(page).css_first(".secret").text()
    admin.submit("/admin/webhooks/1/test")  # only queued: nothing delivers in this test
    later = admin.client.get("/admin/webhooks").text
    assert "1 waiting" in later and secret not in later and "private-key" not in later
    admin.submit("/admin/webhooks/1/remove")
    assert webhooks.listed(base, OPERATOR) == []


@pytest.mark.parametrize("path", ["/issues", "/KB-1", "/upgrade", "/reply?target=/KB-1", "/search?q=备份卡住"])
def test_pages_keep_to_a_prefix(hang, visitor, path):
    page = visitor.client.get(path, environ_overrides={"SCRIPT_NAME": "/help"}).text
    assert not re.findall(r'(?:href|action|src|data-copy-link)="/(?!help)[^"]*', page)
