"""A quote is short, but can be acted on."""

import pytest

FILLER = "这一段只是说明背景，与操作本身并没有什么关系。" * 10
ERROR = "ImportError: libquokka.so.1: cannot open shared object file: No such file or directory"


@pytest.mark.parametrize(
    "body",
    [
        f"如果已经重新部署，请先备份。{FILLER}然后清空 quokka 的数据。",
        f"如果已经重新部署，请确认：\n\n- {FILLER}\n- {FILLER}\n- 清空 quokka 的数据。",
        f"- 崩溃\n\n  {FILLER}\n\n  如果已经重新部署，请确认：\n\n- {FILLER}\n\n- 清空 quokka 的数据。",
        f"- 如果已经重新部署\n  - {FILLER * 2}\n  - {FILLER}\n  - 清空 quokka 的数据。",
        f"{FILLER}\n\n如果已经重新部署，请执行：\n\n```\n# 清空 quokka 的数据\nlark wipe\n```",
    ],
)
def test_a_step_comes_with_its_condition(page, ask, body):
    page(f"## 排查\n\n{body}")
    quote = ask("清空 quokka").quote
    assert "如果已经重新部署" in quote.partition("清空 quokka")[0] and "清空 quokka" in quote and len(quote) <= 200


def test_an_english_step_comes_with_its_condition(page, ask):
    page(f"If the disk is corrupt, stop the node. {'This takes a while to finish. ' * 9}Delete the quokka folder.")
    quote = ask("delete quokka folder").quote
    assert quote.startswith("If the disk is corrupt") and quote.endswith("Delete the quokka folder.")


def test_a_question_that_names_a_section_gets_its_start(page, ask):
    page(f"## 网关连接不上\n\n先检查进程。\n\n- {FILLER}\n- {FILLER}\n- 清空网关数据后，网关连接不上是正常的。")
    assert all(ask("网关连接不上", place=n).quote.startswith("先检查进程。") for n in range(3))


def test_a_quote_starts_where_its_code_does(page, ask):
    options = "".join(f"    --option-{n} value \\\n" for n in range(12))
    page(f"## 导出\n\n执行：\n\n```\nlark version\nlark export \\\n{options}    --quokka\n```")
    assert ask("quokka").quote.startswith("执行：\nlark version")


def test_a_quote_never_starts_inside_inline_code(page, ask):
    page(f"{FILLER}执行 `lark set {'a=1, ' * 24}; SELECT quokka` 即可。")
    assert "执行 lark set" in ask("SELECT quokka").quote


@pytest.mark.parametrize(
    "body",
    [
        f"+ 问题描述：\n\n> {ERROR}\n> {'Traceback follows here. ' * 8}\n\n+ 解决办法：\n\n请设置库路径。",
        f"完整的报错如下：\n\n```\n{ERROR}\n{'  at frame' * 20}\n```\n\n请设置库路径。",
        f"### 现象\n\n{ERROR}\n\n{FILLER}\n\n### 解决方案\n\n请设置库路径。",
    ],
)
def test_a_pasted_error_is_not_merely_echoed(page, ask, body):
    page(f"## 无法导入\n\n{body}")
    assert "请设置库路径。" in ask(ERROR).quote


@pytest.mark.parametrize(
    ("body", "quote"),
    [
        ("重启 quokka。命令如下：\n\n```\nlark restart\n```", "重启 quokka。命令如下：\nlark restart"),
        (f"重启 quokka。命令如下：\n\n```\nlark {'x' * 300}\n```", "重启 quokka。"),
        (f"这样重启 quokka：\n\n```\nlark {'x' * 300}\n```", "这样重启 quokka…"),
    ],
)
def test_a_quote_does_not_end_at_a_colon(page, ask, body, quote):
    page(body)
    assert ask("quokka").quote == quote


@pytest.mark.parametrize("question", ["E1002", "quokka 握手中断"])
@pytest.mark.parametrize("length", [1, 6])
def test_a_row_has_the_cells_that_answer(page, ask, question, length):
    page(f"| 错误码 | 说明 | 解决方法 |\n|-|-|-|\n| E1002 | quokka 握手中断。{FILLER * length} | 续签证书。 |")
    quote = ask(question).quote
    assert quote.startswith("错误码: E1002 | 说明: quokka 握手中断。") and quote.endswith("解决方法: 续签证书。")


def test_a_question_that_names_a_column_gets_that_cell(page, ask):
    page("| 系统 | 内核 | GLIBC |\n|-|-|-|\n| Quokka | 4.19 | 2.28 |")
    assert ask("quokka 的 glibc").quote == "系统: Quokka | GLIBC: 2.28"
