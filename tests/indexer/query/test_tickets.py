import pytest

from indexer.entries import Trait
from indexer.lexicon.symptoms import Symptom, described_in
from indexer.query.planner import make_plan
from indexer.query.syntax import parse
from indexer.query.tickets import MAX_TEXT, Role, take_apart
from indexer.text.analysis import key_of


def by_role(ticket):
    roles = {}
    for part in take_apart(ticket):
        roles.setdefault(part.role, []).append(part.text.strip("，,。."))
    return roles


def test_a_form_loses_its_headings_and_politeness():
    ticket = "各位老師好\n【使用環境】生產\n【標題】匯出時閘道當掉\n"
    ticket += "【問題現象】\n點了匯出就沒反應。\n【預期結果】下載檔案\n麻煩幫忙看一下，謝謝！"
    assert by_role(ticket) == {
        Role.SETUP: ["生產"],
        Role.TITLE: ["匯出時閘道當掉"],
        Role.STORY: ["點了匯出就沒反應"],
        Role.CONTRAST: ["下載檔案"],
    }


def test_an_english_form_is_read_too():
    ticket = "Hi team,\n### Steps to reproduce\n<!-- Be brief -->\nExport a report.\n"
    ticket += "```\nlark export --all\n```\n- [x] I searched"
    assert by_role(ticket) == {Role.STORY: ["Export a report"], Role.CODE: ["lark export --all"]}


@pytest.mark.parametrize(
    "plea", ["有没有类似的案例", "这是已知问题吗", "請盡快幫忙看下", "any ideas", "is this known?"]
)
def test_a_plea_is_not_searched_for(plea):
    assert key_of(parse(f"网关崩溃，{plea}").text) == "网关崩溃"


@pytest.mark.parametrize("question", ["hello world 程序崩溃", "感谢信模板", "谢谢"])
def test_polite_words_stay_where_they_are_the_subject(question):
    assert parse(question).text == question


def test_only_the_top_of_a_stack_is_kept():
    java = "\n".join(f"  at io.lark.Gate.step{n}(Gate.java:{n})" for n in range(30))
    python = "\n".join(f'  File "a.py", line {n}, in step{n}' for n in range(30))
    assert by_role(f"IllegalStateException: closed\n{java}") == {
        Role.ERROR: ["IllegalStateException: closed"],
        Role.FRAME: [f"Gate step{n}" for n in range(4)],
    }
    assert by_role(python)[Role.FRAME] == [f"step{n}" for n in range(26, 30)]


def test_the_error_survives_a_long_ticket():
    settings = "\n".join(f"option_{n} = {n}" for n in range(2000))
    parts = take_apart(f"网关崩溃\n{settings}\nERROR lease lost")
    assert (parts[0].text, parts[-1].text) == ("网关崩溃", "ERROR lease lost")
    assert sum(len(part.text) for part in parts) <= MAX_TEXT


def test_quotation_marks_in_json_are_not_syntax():
    assert parse('{"state":"down","why":"lease lost"}').phrases == {}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("节点當掉", Symptom.CRASH),
        ("it panicked", Symptom.CRASH),
        ("the call never comes back", Symptom.HANG),
        ("没有报错，但结果不对", Symptom.WRONG_RESULT),
        ("8 卡训练", 0),
    ],
)
def test_symptoms_are_told_apart(text, kinds):
    assert described_in(key_of(text)) == kinds


@pytest.mark.parametrize(
    ("ticket", "version"),
    [
        ("Lark 2.1.3，导出时崩溃", "2.1.3"),
        ("从 2.0.1 升级到 2.1.3 后崩溃", "2.1.3"),
        ("2.0.1 升到 2.1 以后崩溃", "2.1"),
        ("Python 2.1.3 下崩溃", None),
        ("驱动 2.1.77 下崩溃", None),
        ("等了 2.1 分钟就崩溃", None),
        ("v9.9.9 崩溃", None),
        ("2.1.3 修复了哪些崩溃", None),
    ],
)
def test_the_askers_version_is_told_from_other_numbers(indexed, ticket, version):
    def fix(release):
        facets = (("product", "Lark"), ("version", release))
        return {"text": "修复崩溃", "traits": Trait.FIX, "group": release, "version": release, "facets": facets}

    assert make_plan(parse(ticket), indexed(*map(fix, ["2.0.1", "2.1.3", "2.1.4"]))).version == version
