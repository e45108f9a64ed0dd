"""From a pasted ticket to a copied reply and a recorded link, in Chromium."""

import pytest
from playwright.sync_api import expect

from kb.accounts.roles import OPERATOR
from kb.support import actions as support

TICKET = "我用的 7.1.2\n备份超大表时任务卡住"


@pytest.fixture
def copied(page, load, notes):
    load(*notes)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied():
        expect(page.locator("#ui-toast")).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    return copied


def test_a_ticket_is_answered_and_linked_by_keyboard(page, copied, base, find, staff):
    page.goto("/desk")
    page.get_by_label("Name").fill("staff")
    page.get_by_label("Password").fill(staff.password)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Paste a ticket or log")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.insert_text(TICKET)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".candidate").first).to_be_focused()

    page.keyboard.press("c")
    issue, reply = find("卡住"), copied()
    assert "7.1.2 不含此修复" in reply and reply.endswith(page.url.removesuffix("/desk") + issue.url)

    page.keyboard.press("l")
    page.keyboard.type("SUP-1042\n")
    expect(page.locator(".candidate:has([name=unlink])")).to_be_focused()
    assert [link.issue for link in support.links(base, OPERATOR, ticket="SUP-1042")] == [issue.id]

    page.keyboard.press("u")
    expect(page.locator("[name=unlink]")).to_have_count(0)
    assert support.links(base, OPERATOR, ticket="SUP-1042") == []


def test_a_passage_gives_a_reply_in_the_customers_script(page, copied, find):
    page.goto(find("卡住").sources[0].url)
    page.locator(".passage-tools").get_by_text("Ready reply").click()
    page.get_by_label("Customer's language").select_option("zh-Hant")
    expect(page.locator(".reply-preview")).to_contain_text("備份超大表")
    page.get_by_label("Customer's version").fill("6.5.9")
    page.get_by_role("button", name="Copy as Markdown").click()
    assert "> 修復備份" in (reply := copied()) and "6.5.9 已包含此修復" in reply


def test_possible_causes_claim_nothing_and_take_a_version_in_one_click(page, load, notes):
    load(*notes)
    page.goto("/search?q=卡住")
    expect(page.get_by_role("heading", name="Possible causes")).to_be_visible()
    expect(page.locator(".answer, .causes .status-fixed")).to_have_count(0)
    expect(page.get_by_role("link", name="Ask the community")).to_be_visible()
    page.locator(".refinement .choice", has_text="6.5").click()
    expect(page.get_by_label("My exact version")).to_have_value("6.5")
