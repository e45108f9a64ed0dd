from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from kb.views import Correction, Word
from web import create_app

QUESTION = "导出报表时 glyphcache 崩溃"


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def href(page, selector):
    return page.css_first(selector).attributes["href"]


def test_home_offers_ways_in(visit):
    home = visit("/")
    assert texts(home, ".entry-title")[0] == "Lantern 3.2.1 发布说明"
    assert texts(home, '.kinds [href$="kind=faq"]') == ["FAQ 5 documents"]
    assert not home.css(".banner")


def test_an_empty_site_says_how_to_import(base):
    client = create_app(base).test_client()
    assert "kb import" in client.get("/").text
    assert "There are no documents yet" in client.get("/browse").text
    assert "Nothing here matches" in client.get("/search?q=anything").text


def test_the_answer_card_quotes_and_links_its_source(visit):
    page = visit("/search", q=QUESTION)
    assert "3.2.1" in texts(page, ".verdict")[0]
    assert page.css_first(".verdict").attributes["lang"] == "zh-Hans"
    assert "glyphcache" in " ".join(texts(page, ".answer mark"))
    assert texts(page, ".answer .badge") == ["Fixed", "Lantern 3.2.1"]
    assert "#" in href(page, ".answer figcaption a")


@pytest.mark.parametrize(
    ("version", "verdict"),
    [("3.2.4", "has the fix"), ("3.2.0", "lacks the fix"), ("nightly", "don't say")],
)
def test_my_version(visit, version, verdict):
    assert verdict in texts(visit("/search", q=QUESTION, my_version=version), ".version-check output")[0]


def test_near_misses_are_not_passed_off_as_an_answer(visit):
    page = visit("/search", q="why does sourdough telemetry collapse in a volcano")
    assert page.css(".no-answer") and page.css(".hits .entry") and not page.css(".answer")
    assert "sourdough" in texts(page, ".words .missing dd")


def test_corrections_and_synonyms_are_explained(visit, library, monkeypatch):
    results = replace(
        library.ask("glyphcache"),
        corrections=[Correction("<glyphcahce>", "glyphcache")],
        words=[Word("crash", "崩溃", "synonym"), Word("LT", "LT", "exact")],
        candidates=[],
    )
    monkeypatch.setattr(library, "ask", lambda *_, **__: results)
    page = visit("/search", q="anything")
    assert texts(page, ".corrections") == ["Searched for glyphcache instead of “<glyphcahce>”."]
    assert texts(page, ".words dd") == ["crash → 崩溃 synonym", "LT"]


def test_a_fix_in_two_releases_is_one_hit(visit):
    assert texts(visit("/search", q="spoolwriter"), ".repeats a") in (["3.1.9"], ["3.2.1"])


def test_paging_reaches_every_hit_once(visit):
    page = visit("/search", q="telemetry")
    titles = texts(page, ".entry-title")
    while page.css('[rel="next"]'):
        page = visit(href(page, '[rel="next"]'))
        titles += texts(page, ".entry-title")
    assert len(titles) == len(set(titles)) == 25


@pytest.mark.parametrize("path", ["/search?q=telemetry", "/browse?tag=dashboards"])
def test_a_filter_narrows_to_its_count_and_comes_off_again(visit, path):
    option = '.filters a[href*="kind=faq"]'
    page = visit(path)
    assert texts(page, option) == ["FAQ 5"]
    narrowed = visit(href(page, option))
    assert len(narrowed.css(".entry")) == 5
    assert href(narrowed, '.chip[aria-label$="FAQ"]') == path


@pytest.mark.parametrize("path", ["/search?q=telemetry&", "/browse?"])
def test_odd_page_numbers(visit, path):
    for number in ("0", "-3", "two"):
        assert visit(f"{path}page={number}").css(".entry")
    for number in ("50", "9" * 30):
        assert texts(visit(f"{path}page={number}"), ".empty h2") == ["The list ends before this page"]


def test_empty_results_offer_a_way_on(visit):
    assert href(visit("/search", q="glyphcache", kind="faq"), ".empty .button") == "/search?q=glyphcache"
    assert href(visit("/browse", kind="no-such-kind"), ".empty .button") == "/browse"
    assert visit("/search", q="  ").css(".tips")


def test_a_pasted_log_stays_out_of_addresses(client):
    page = LexborHTMLParser(client.post("/search", data={"q": "token=hunter2\r\nenable telemetry"}).text)
    assert page.css_first("#ui-searched-log").text() == "token=hunter2\nenable telemetry"
    addresses = [node.attributes.get("href") or node.attributes["formaction"] for node in page.css("a, [formaction]")]
    assert page.css("[formaction]") and not any("hunter2" in address for address in addresses)


def test_a_document_has_contents_tables_and_code(visit, page_of):
    page = visit(page_of("glyphcache"))
    assert texts(page, ".contents a") == ["问题修复", "使用限制", "平台"]
    assert all(page.css(f'[id="{link.attributes["href"][1:]}"]') for link in page.css(".contents a"))
    assert page.css(".prose .table-scroll table") and page.css(".prose pre.highlight")


@pytest.mark.parametrize(
    "path",
    [
        "/t/12",
        "/t/12?page=2",
        "/d/12",
        "/viewtopic.php?t=12",
        "/viewtopic.php?f=2&t=12&sid=x",
        "/t/a-slug/12/3",
        "/?p=12",
    ],
)
def test_a_threads_old_address_leads_to_its_page(client, page_of, path):
    response = client.get(path)
    assert (response.status_code, response.location) == (301, page_of("E4417"))


def test_a_thread_marks_its_accepted_reply(visit, page_of):
    page = visit(page_of("E4417"))
    assert page.css_first("article.prose").attributes["lang"] == "zh-Hant"
    assert len(page.css(".reply")) == 2
    (accepted,) = texts(page, ".reply.accepted")
    assert "Accepted answer" in accepted and "proxy.enabled" in accepted
    assert href(page, ".provenance a") == "https://forum.example/t/12"


@pytest.mark.parametrize("word", ["glyphcache", "E4417"])
def test_ids_are_unique(visit, page_of, word):
    ids = [node.id for node in visit(page_of(word)).css("[id]")]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("path", ["/missing", "/d/missing", "/d/missing/original"])
def test_a_missing_page_still_offers_search(client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert LexborHTMLParser(response.text).css("#ui-query")


@pytest.mark.parametrize("size", [70_000, 1_000_000])
def test_an_oversized_log_names_the_limit(client, size):
    response = client.post("/search", data={"q": "x" * size})
    assert response.status_code == 413
    assert "That is too long to search" in response.text


def test_a_wrong_method_names_the_right_ones(client):
    response = client.post("/browse")
    assert response.status_code == 405
    assert "GET" in response.headers["Allow"]


@pytest.mark.parametrize(("path", "mimetype"), [("/search", "text/html"), ("/api/v1/ask", "application/json")])
def test_a_crash_gives_no_details_away(client, library, monkeypatch, path, mimetype):
    def crash(*_, **__):
        raise RuntimeError("/srv/secret")

    monkeypatch.setattr(library, "ask", crash)
    response = client.get(f"{path}?q=a")
    assert (response.status_code, response.mimetype) == (500, mimetype)
    assert "secret" not in response.text
