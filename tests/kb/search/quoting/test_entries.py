"""An answer's entry is the whole unit that its passage belongs to, and no more."""

import pytest

from corpus.text.markup import body_of, to_html
from kb.search.quoting import entries

CODE = "lark repair --all \\\n    --name '备份'  # ``` <b>"
FAQ = f"""
## 如何修复索引？

先停止写入。

1. 检查 quokka 日志。
2. 执行：

   ````sh
{"".join(f"   {line}" for line in CODE.splitlines(True))}
   ````

### 在容器中

先进入容器。

## 如何升级？

下载 zebrafish。
"""


def test_a_question_comes_with_its_whole_answer(page, ask):
    page(FAQ)
    entry = ask("quokka").entry
    assert (
        entry.text == f"如何修复索引？\n先停止写入。\n1. 检查 quokka 日志。\n2. 执行：\n{CODE}\n在容器中\n先进入容器。"
    )
    assert not entry.is_cut and " id=" not in entry.html and "<h" not in entry.html
    assert "````sh\n" in entry.markdown
    for html in (entry.html, to_html(entry.markdown, "markdown")):
        assert body_of(html).css_first("ol pre").text().strip() == CODE


def test_there_is_no_entry_if_the_quote_is_all(page, ask):
    page(FAQ)
    assert (ask("zebrafish").quote, ask("zebrafish").entry) == ("下载 zebrafish。", None)


@pytest.mark.parametrize("mark", ["### {}", "## {}", "**{}**"])
@pytest.mark.parametrize(
    "names", [("现象", "可能的原因", "解決方案"), ("Symptom", "Root cause", "Solution 1: restart")]
)
@pytest.mark.parametrize("word", ["quokka", "wombat", "numbat"])
def test_the_parts_of_a_fault_stay_together(page, ask, mark, names, word):
    texts = ("出现 quokka。", f"由于 wombat{'很慢' * 100}。", "重启 numbat。")
    parts = "".join(f"{mark.format(name)}\n\n{text}\n\n" for name, text in zip(names, texts, strict=True))
    page(f"## 别的故障\n\n无关。\n\n## 无法启动\n\n{parts}## 无法停止\n\n无关。")
    lines = [line for pair in zip(names, texts, strict=True) for line in pair]
    assert ask(word).entry.text.split("\n") == ["无法启动", *lines]


def test_a_new_symptom_starts_a_new_entry(page, ask):
    page("## 现象\n\n甲。\n\n## 解决\n\n乙。\n\n## 现象\n\n出现 quokka。\n\n## 解决\n\n```\n丁。\n```")
    assert ask("quokka").entry.text == "现象\n出现 quokka。\n解决\n丁。"


@pytest.mark.parametrize("layout", ["{}\n\n{}\n\n{}\n\n", "- {}\n\n  {}\n\n  {}\n\n"])
def test_an_error_code_has_its_own_paragraphs(page, ask, layout):
    faults = [("E1001 磁盘已满", "日志太多。", "请清理。"), ("E1002 quokka", "证书过期。", "请续签。")]
    page("".join(layout.format(*fault) for fault in [*faults, ("E1003 超时", "网络不通。", "请重试。")]))
    answer = ask("E1002 quokka")
    assert answer.entry is None and answer.quote == "E1002 quokka\n证书过期。\n请续签。"


def test_an_item_of_a_catalogue_has_its_lead_in_and_children(page, ask):
    items = "".join(f"- 选项 {n} 用来调整第 {n} 号通道的缓冲区大小，默认关闭。\n" for n in range(20))
    page(f"## 选项\n\n以下选项需要重启：\n\n{items}- quokka 模式\n  - 仅限 [Linux](https://example.com)\n{items}")
    assert ask("quokka").entry.text == "选项\n以下选项需要重启：\n- quokka 模式\n· 仅限 Linux"


def test_a_row_has_its_column_names_and_spanning_cells(page, ask):
    rows = "<tr><td rowspan=2>存储<td>甲<td>乙<tr><td>quokka<td><a href='https://example.com'>扩容</a>"
    page(f"<table><tr><th>组件<th>错误<th>处理{rows}</table>")
    entry = ask("quokka").entry
    assert entry.text == "- 组件: 存储\n- 错误: quokka\n- 处理: 扩容"
    assert "[扩容](https://example.com)" in entry.markdown


def test_a_long_entry_is_cut_between_blocks(page, ask):
    steps = [f"第 {n} 步{'很长' * 60}{' quokka' * (n == 50)}。" for n in range(1, 100)]
    page("## 如何迁移？\n\n如果停机了：\n\n" + "".join(f"{n}. {step}\n" for n, step in enumerate(steps, 1)))
    entry = ask("quokka").entry
    heading, condition, first_gap, *kept, last_gap = entry.text.split("\n")
    assert (heading, condition, first_gap, last_gap) == ("如何迁移？", "如果停机了：", "[…]", "[…]")
    assert f"50. {steps[49]}" in kept and all(line.partition(". ")[2] in steps for line in kept)
    assert entry.is_cut and len(entry.text) <= 4000


def test_code_that_is_too_long_goes_with_its_lead_in(page, ask):
    page("## 如何配置？\n\n打开 quokka。\n\n示例如下：\n\n```\n" + "key = value\n" * 500 + "```")
    entry = ask("quokka").entry
    assert (entry.text, entry.is_cut) == ("如何配置？\n打开 quokka。\n[…]", True)


def test_an_endless_paragraph_gives_its_passage(page, ask):
    page("这是说明。" * 600 + "重启 quokka。" + "这是说明。" * 600)
    entry = ask("quokka").entry
    assert entry.is_cut and entry.text.startswith("[…]\n") and "重启 quokka。" in entry.text


def test_a_long_table_is_cut_between_rows(page, ask):
    page("## 如何选型？\n\n见 quokka。\n\n| 型号 | 说明 |\n|-|-|\n" + f"| 甲 | {'很快' * 20} |\n" * 200)
    entry = ask("quokka").entry
    assert entry.is_cut and entry.text.endswith("很快\n[…]") and "| 型号 | 说明 |" in entry.markdown


def test_a_short_release_note_item_reads_no_html(load, ask, monkeypatch):
    body = "## 问题修复\n\n- 修复 quokka 卡住的问题 #12 @ann\n"
    body += "- 修复 wombat 崩溃的问题，需执行：\n\n  ```\n  lark fix\n  ```"
    load({"title": "Lark 1.0.1 发布说明", "body": body})
    assert ask("wombat").entry.text == "修复 wombat 崩溃的问题，需执行：\nlark fix"
    monkeypatch.delattr(entries, "load")
    assert (ask("quokka").quote, ask("quokka").entry) == ("修复 quokka 卡住的问题", None)


def test_a_reply_is_whole_but_for_the_askers_words(asker, member, ask):
    question = asker.ask("备份停住", "我是甲公司的张三，备份停住了。")
    member.answer(question, "> 我是甲公司的张三\n\n重启 quokka。\n\n## 然后\n\n```\nlark resume\n```")
    assert ask("quokka").entry.text == "重启 quokka。\n然后\nlark resume"


def test_links_lead_only_where_the_reader_may_go(load, ask):
    body = "## 排查\n\n见 quokka 的[内部说明](secret)和[上文](#排查)。![图](https://example.com/a.png)"
    load(
        {"id": "a", "title": "手册", "body": body},
        {"id": "secret", "title": "内部", "body": "口令", "visibility": "staff"},
    )
    answer = ask("quokka")
    links = [link.attributes.get("href") for link in body_of(answer.entry.html).css("a")]
    assert links == [None, answer.url.partition("#")[0] + "#h-排查", "https://example.com/a.png"]
    assert ask("quokka", staff=True).entry.markdown.count("](/d/") == 2


def test_any_hit_can_be_made_an_answer(page, ask):
    page("## 甲\n\n重启 quokka。\n\n## 乙\n\n升级 quokka。")
    assert {ask("quokka", place=n).quote for n in (0, 1)} == {"重启 quokka。", "升级 quokka。"}
