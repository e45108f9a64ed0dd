"""What search promises, on every local engine. Most documents have a near twin that must lose."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb import KnowledgeBase
from kb.accounts.roles import OPERATOR
from kb.errors import KnowledgeBaseError, TooLarge
from kb.issues import queries
from kb.search import words
from kb.search.retrieval import parse

TEXTS = {
    "memory": "长时间运行后出现内存泄漏。",
    "printer": "印表機的驅動程式需要重新安裝。",
    "cluster": "从集群移除节点之后，副本会自动补齐。",
    "english": "The certificate expired and the handshake failed.",
    "bert": "BERT Large 的精度已经对齐。",
    "workspace": "调大 max_workspace_size 即可。",
    "stream": "调用 StreamSync 会阻塞。",
    "c++": "示例用 C++ 编写。",
    "c#": "示例用 C# 编写。",
    "c": "示例用 C 编写。",
    "2.4.136": "固件 2.4.136 可以下载。",
    "2.40": "固件 2.40 可以下载。",
    "eight": "八卡推理的吞吐量。",
    "four": "四卡推理的吞吐量。",
    "i20": "i20 的风扇噪音很大。",
    "t20": "T20 的风扇噪音很大。",
    "supported": "社区版支持热备份。",
    "unsupported": "社区版不支持热备份。",
    "-110": "probe returned -110",
    "fusion": "编译时加上 --no-fusion 选项。",
    "in order": "device not found on the bus",
    "out of order": "found the docker device, not the bus",
    "log": "renew_lease 报 lease keeper stalled 时，请校准时钟。",
    "other log": "2024-05-01 10:00:00 pid 4242 10.1.2.3:80 started",
    "code": "错误码 E4012 表示配额用尽。",
    "typo": "Prometheus 抓取指标的间隔。",
    "pinyin": "显卡的显存可以共享。",
    "pair": "我们把潮汐调度 (TDS) 用于夜间任务。",
    "pair used": "潮汐调度的窗口是两小时。",
    "paddle": "飞桨需要先初始化。",
}
FIX = "## Bug 修复\n\n- 修复导出报表时网关崩溃的问题"
RECORDS = [
    *({"id": name, "title": f"№{chr(0x3B1 + n)}", "body": text} for n, (name, text) in enumerate(TEXTS.items())),
    {"title": "灯塔 3.1.9 发布说明", "body": f"{FIX}\n\n## 已知问题\n\n- 夏令时切换当天定时器会重复触发"},
    {"title": "灯塔 3.2.1 发布说明", "body": f"{FIX}\n\n## 使用限制\n\n- 单个租户最多创建 64 个队列"},
    {
        "title": "灯塔常见问题",
        "tags": ["账号", "入门"],
        "body": "## 如何重置管理员密码？\n\n在主机上执行 lantern passwd。\n\n## 网关的端口是多少？\n\n默认是 8443。",
    },
    {"title": "机型", "body": "| 型号 | 功耗 | 重量 |\n|---|---|---|\n| LX100 | 75W | 2kg |\n| LX200 | 150W | 3kg |"},
    {"title": "长手册", "body": "".join(f"## 第 {n} 节\n\n巡检项目 {n}：巡检机房。\n\n" for n in range(40))},
    {"title": "短文", "body": "每周安排一次巡检，并把结果记在值班表里。"},
    {
        "title": "邮件通知收不到",
        "body": "配好以后邮件通知一直收不到。",
        "replies": [
            {"body": "我也遇到了。"},
            {"body": "把发件域名加入白名单。", "accepted": True},
            {"body": "Escalated to Quillfeather.", "visibility": "staff"},
        ],
    },
    {
        "title": "Zephyrine 收购计划",
        "body": "Zephyrine 的网关将并入。巡检 (ZQX) 照旧。",
        "visibility": "staff",
        "product": "Zephyrine",
        "tags": ["zephyrine"],
    },
]


@pytest.fixture(scope="module", params=["tantivy", "whoosh"])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "records.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    with KnowledgeBase(folder / "home", request.param) as base:
        base.import_paths([folder / "records.jsonl"])
        yield base


def names(results):
    by_text = {text: name for name, text in TEXTS.items()}
    return [by_text.get(hit.text, hit.title) for hit in results.hits]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("內存洩漏", "memory"),
        ("記憶體洩漏", "memory"),
        ("memory leak", "memory"),
        ("请问一下为什么会内存泄漏呢", "memory"),
        ("打印机驱动", "printer"),
        ("從叢集移除節點", "cluster"),
        ("removing a node from the cluster", "cluster"),
        ("证书过期", "english"),
        ("expiring certificates", "english"),
        ("bertlarge", "bert"),
        ("bert-large", "bert"),
        ("ＢＥＲＴ", "bert"),
        ("max_workspace_size", "workspace"),
        ("maxWorkspaceSize", "workspace"),
        ("workspace size", "workspace"),
        ("stream sync", "stream"),
        ("streamsync", "stream"),
        ("c++ 示例", "c++"),
        ("C# 示例", "c#"),
        ("C 示例", "c"),
        ("固件 2.4", "2.4.136"),
        ("固件 v2.40", "2.40"),
        ("8卡推理", "eight"),
        ("4 卡推理", "four"),
        ("i20 风扇", "i20"),
        ("t20风扇", "t20"),
        ("不支持热备份", "unsupported"),
        ("支持热备份", "supported"),
        ("-110", "-110"),
        ("--no-fusion", "fusion"),
        ("2024-05-01 10:00:00 ERROR pid 4242 10.1.2.3:80 renew_lease: lease keeper stalled", "log"),
        ('Traceback (most recent call last):\n  File "a.py", line 3, in renew_lease\nOSError: keeper stalled', "log"),
    ],
)
def test_the_wanted_passage_is_first(site, query, first):
    assert names(site.search(query))[:1] == [first]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("2.4", {"2.4.136"}),
        ('"device not found"', {"in order"}),
        ("device bus -docker", {"in order"}),
        ("吞吐量 -四卡", {"eight"}),
        ("网关 kind:faq", {"灯塔常见问题"}),
        ("网关 tag:帳號 tag:入门", {"灯塔常见问题"}),
        ("网关 tag:账号 tag:别的", set()),
        ("网关 product:灯塔 version:3.1", {"灯塔 3.1.9 发布说明"}),
        ("version:v3.2.1", {"灯塔 3.2.1 发布说明"}),
        ("version:3.2.x", {"灯塔 3.2.1 发布说明"}),
    ],
)
def test_exactly_these_documents_match(site, query, found):
    assert set(names(site.search(query))) == found


@pytest.mark.parametrize(
    ("typed", "searched", "first"),
    [("promethues", "Prometheus", "typo"), ("xiancun", "显存", "pinyin"), ("内存泄楼", "泄漏", "memory")],
)
def test_slips_are_corrected_and_shown(site, typed, searched, first):
    results = site.search(typed)
    assert names(results)[:1] == [first]
    assert searched in results.corrections[0].searched


@pytest.mark.parametrize("query", ["E4013", "2.4.137", "8444", "Prometheus"])
def test_numbers_codes_and_known_words_are_never_corrected(site, query):
    assert site.search(query).corrections == []


def test_a_pair_is_learned_from_the_text(site):
    assert "pair used" in names(site.search("TDS"))


def test_highlights_and_words_say_what_matched(site):
    results = site.search("記憶體 长时间 xylophone")
    hit = results.hits[0]
    assert [hit.text[start:end] for start, end in hit.highlights] == ["长时间", "内存"]
    assert [(word.matched, word.via) for word in results.words] == [
        ("内存", "synonym"),
        ("长时间", "exact"),
        (None, None),
    ]


def test_one_long_document_does_not_fill_the_page(site):
    assert "短文" in names(site.search("巡检", limit=5))


def test_pages_follow_on_from_each_other(site):
    pages = [hit.url for offset in (0, 2, 4) for hit in site.search("示例 固件 风扇", limit=2, offset=offset).hits]
    assert pages == [hit.url for hit in site.search("示例 固件 风扇", limit=6).hits]


def test_one_fix_in_two_releases_is_one_hit_and_one_answer(site):
    results = site.ask("导出报表时网关崩溃")
    (hit,) = [hit for hit in results.hits if "报表" in hit.text]
    assert {hit.version, *(repeat.version for repeat in hit.repeats)} == {"3.1.9", "3.2.1"}
    assert (results.answer.status, results.answer.fixed_in) == ("fixed", ["3.1.9", "3.2.1"])


@pytest.mark.parametrize(("version", "verdict"), [("v3.2.1", "has_fix"), ("3.2.0", "lacks_fix"), ("x", "unknown")])
def test_the_askers_version_is_judged(site, version, verdict):
    assert site.ask("导出报表时网关崩溃", version=version).answer.your_version == verdict


@pytest.mark.parametrize(
    ("question", "status", "quoted"),
    [
        ("夏令时定时器重复触发", "open", "夏令时切换当天"),
        ("一个租户最多创建多少队列", "limitation", "64"),
        ("怎么重置管理员密码", "reference", "lantern passwd"),
        ("LX200 的功耗", "reference", "型号: LX200 | 功耗: 150W"),
        ("邮件通知收不到", "solved", "白名单"),
    ],
)
def test_the_answer_quotes_what_answers(site, question, status, quoted):
    answer = site.ask(question).answer
    assert answer.status == status and quoted in answer.quote


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("导出报表时网关崩溃", "已知问题"),
        ("匯出報表時閘道崩潰", "已知問題"),
        ("gateway crashes exporting a report", "known issue"),
    ],
)
def test_the_verdict_is_in_the_questions_language(site, question, words):
    assert words in site.ask(question).answer.text


@pytest.mark.parametrize("question", ["红烧肉怎么做", "网关支持量子加密和卫星链路吗", "错误码 E4013", "为什么", ""])
def test_silence_when_nothing_answers(site, question):
    assert site.ask(question).answer is None


_PIECES = ['"', "-", " ", "\n", "kind:", "tag:", "version:", "网关", "不", "2.4", "C++", "(", "*", "\\", "\0", "\ud800"]


@given(query=st.lists(st.sampled_from(_PIECES) | st.text(max_size=5), max_size=10).map("".join))
def test_any_text_is_a_valid_query(site, query):
    for hit in site.ask(query).hits:
        assert all(0 <= start < end <= len(hit.text) for start, end in hit.highlights)
    assert all(one.url.startswith("/d/") for one in site.suggest(query))


def test_a_long_log_is_searched_and_a_longer_one_refused(site):
    log = "2024-05-01 10:00:00 INFO heartbeat ok\n" * 1600 + "2024-05-01 10:00:01 ERROR lease keeper stalled\n"
    assert names(site.search(log))[0] == "log"
    with pytest.raises(TooLarge):
        site.search(log * 2)


@pytest.mark.parametrize("options", [{"limit": 0}, {"offset": -1}, {"filters": {"colour": ["red"]}}])
def test_bad_options_are_refused(site, options):
    with pytest.raises(KnowledgeBaseError):
        site.search("网关", **options)


@pytest.mark.parametrize(
    "query", ["Zephyrine", "Zephyrina", "Zephy", "Quillfeather", "Quillfeathr", "收购计划", "ZQX", "tag:zephyrine"]
)
def test_the_public_learns_nothing_of_staff_content(site, query):
    results = site.ask(query)
    assert (results.hits, results.total, results.corrections, results.answer) == ([], 0, [], None)
    assert not any(results.facets.values())
    assert site.suggest(query) == []
    assert site.search(query, staff=True).hits or site.suggest(query, staff=True)


def test_staff_content_is_not_counted_or_shown_beside_public_content(site):
    public, staff = site.search("网关"), site.search("网关", staff=True)
    assert public.total == staff.total - 1
    address = site.search("邮件通知").hits[0].url.split("#")[0].removeprefix("/d/")
    shown = repr([asdict(public), site.browse(), site.document(address), site.related(address), site.examples()])
    assert "Zephyrine" not in shown and "Quillfeather" not in shown
    assert (site.stats().replies, site.stats(staff=True).replies) == (2, 3)


def test_suggestions_finish_a_word(site):
    assert site.suggest("Prome")[0].url == site.search("Prometheus").hits[0].url


def test_synonyms_apply_at_once(site):
    assert site.search("oarsman").hits == []
    words.add_synonyms(site, OPERATOR, ["oarsman", "飛槳"])
    assert names(site.search("oarsman")) == ["paddle"]
    words.remove_synonyms(site, OPERATOR, ["飞桨"])
    assert (site.search("oarsman").hits, site.synonyms()) == ([], [])


def test_a_dictionary_word_is_searched_whole(site):
    words.change_dictionary(site, OPERATOR, ["飛槳"], wait=True)
    results = site.search("飞桨")
    assert (site.dictionary(), names(results), [word.text for word in results.words]) == (
        ["飞桨"],
        ["paddle"],
        ["飞桨"],
    )
    words.change_dictionary(site, OPERATOR, remove=["飞桨"], wait=True)
    assert site.dictionary() == []


def test_a_word_that_a_line_break_splits_is_found(base, load):
    load({"title": "甲", "body": "训练时出现死\n锁。"}, {"title": "乙", "body": "死锁的补丁"})
    query = base.retriever.find(parse("死锁"), {}, 10, False).plan.query([])
    assert base.index.live().engine.searcher().count(query) == 2


def test_of_two_notes_for_a_release_the_dated_one_counts(base, load):
    note = {"kind": "release_note", "product": "Foo", "version": "1.2", "body": "- 修复崩溃"}
    load(note | {"title": "dated", "date": "2024-03-01"}, note | {"title": "translated"})
    with base.database.read() as connection:
        assert str(queries.releases(connection, "Foo", False)["1.2"][0].date()) == "2024-03-01"
