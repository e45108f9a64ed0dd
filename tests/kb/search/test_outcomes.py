"""An answer, possible causes or nothing, on the notes of a made-up product."""

import pytest

NOTES = {
    "2.0.4": {
        "Gate": ["导出报表时 Gate 崩溃", "证书轮换后 Gate 崩溃", "上传大文件时连接泄漏", "K30 上 zorbnet 训练卡住"],
        "Vault": ["合并分片时 Vault 崩溃", "备份加密表时任务卡住", "磁盘告警重复发送"],
    },
    "2.1.2": {
        "Gate": ["导出报表时 Gate 崩溃", "开启压缩后登录页空白", "限流规则不生效 (LARK-812)"],
        "Vault": ["回收快照时 Vault 崩溃", "恢复空目录时报错", "时区换算结果不对"],
    },
    "2.1.1": {"Gate": ["图标错位"], "Vault": ["日志拼写错误"]},
}


@pytest.fixture(autouse=True)
def notes(base, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    for version, parts in NOTES.items():
        sections = [f"### {name}\n\n" + "".join(f"- 修复{fix}\n" for fix in fixes) for name, fixes in parts.items()]
        text = f"# Lark {version} 发布说明\n\n## 问题修复\n\n" + "\n".join(sections)
        (folder / f"{version}.md").write_text(text, "utf-8")
    base.import_paths([folder])


def test_a_distinctive_report_is_answered(base):
    results = base.ask("K30 上跑 zorbnet 训练会卡住")
    assert (results.answer.fixed_in, results.candidates) == (["2.0.4"], [])


@pytest.mark.parametrize("model", ["quuxnet", "llama"])
def test_another_models_fix_is_only_a_possible_cause(base, model):
    results = base.ask(f"K30 上跑 {model} 训练会卡住")
    cause = results.candidates[0]
    assert results.answer is None and "已知问题" not in cause.text
    assert "现象相同：卡住" in cause.matches
    assert cause.differs == ["只有原文提到：zorbnet", f"原文没有提到：{model}"]


@pytest.mark.parametrize("question", ["Gate 崩溃", "Vault crashes", "备份加密表时任务崩溃"])
def test_a_general_report_or_another_symptom_has_no_answer(base, question):
    results = base.ask(question)
    assert results.answer is None and 1 <= len(results.candidates) <= 5


def test_nothing_fits(base):
    results = base.ask("如何申请发票")
    assert (results.answer, results.candidates, results.refinements) == (None, [], [])


def test_refinements_narrow_the_causes(base):
    def choices(**given):
        return {one.parameter: set(one.choices) for one in base.ask("Lark 崩溃了", **given).refinements}

    assert choices() == {"version": {"2.0", "2.1"}, "component": {"Gate", "Vault"}}
    assert choices(version="2.1", component="Vault") == {"version": {"2.1.1", "2.1.2"}}
    assert {cause.component for cause in base.ask("Lark 崩溃了", component="Vault").candidates} == {"Vault"}


def test_the_version_in_a_ticket_ranks_and_judges_the_causes(base):
    results = base.ask("你好，\nLark 2.0.4，三个节点。\n昨晚 Vault 崩溃了，请帮忙看一下。")
    first, second = results.candidates[:2]
    assert (results.version, first.fixed_in, second.your_version) == ("2.0.4", ["2.1.2"], "has_fix")
    assert "2.0.4 已包含此修复" in second.differs


def test_a_named_component_keeps_others_down(base):
    assert [hit.section.split()[-1] for hit in base.search("Vault 崩溃").hits[:2]] == ["Vault", "Vault"]


def test_chatter_does_not_displace_what_the_first_line_finds(base):
    ticket = "证书轮换后崩溃\n【使用环境】生产\n我们每天做备份，磁盘告警也都正常。\n有没有类似的案例？在线等，谢谢！"
    assert base.search(ticket).hits[0].url == base.search("证书轮换后崩溃").hits[0].url


def test_a_general_question_gets_the_guide(base, load):
    load({"title": "Lark 故障处理", "body": "## Vault 进程异常退出\n\n先看日志的最后一行，再检查内存。"})
    assert base.search("Vault 崩溃怎么办").hits[0].title == "Lark 故障处理"


def test_a_reporters_words_find_the_fix(base, tmp_path):
    bug = "LARK-812,Quota bypassed by websocket upgrade,Bug,Closed,Fixed,Open a websocket. The quota is bypassed."
    (tmp_path / "bugs.csv").write_text(f"Issue key,Summary,Issue Type,Status,Resolution,Description\n{bug}\n")
    base.import_paths([tmp_path / "bugs.csv"])
    results = base.ask("websocket upgrade bypasses the quota", staff=True)
    assert "限流规则" in results.hits[0].text and results.answer.fixed_in == ["2.1.2"]


def test_a_phrase_that_nothing_has_falls_back_and_says_so(base):
    results = base.search('"导出报表时崩溃了"')
    assert results.missing_phrases == ["导出报表时崩溃了"] and "导出报表" in results.hits[0].text


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("550134", "工单 RQ-550134B 已关闭", "550134B"),
        ("fiance", "Ask her fiancé", "fiancé"),
        ("第7章", "见第七章", "第七章"),
        ('"风扇转速"', "调低风\u200b扇\u200b转\u200b速即可", "风\u200b扇\u200b转\u200b速"),
    ],
)
def test_small_differences_of_spelling_are_bridged(base, load, query, text, marked):
    load({"title": "甲", "body": text})
    results = base.search(query)
    hit = results.hits[0]
    assert marked in [hit.text[start:end] for start, end in hit.highlights] and not results.missing_phrases


def test_a_short_name_is_not_respelled(base, load):
    load({"title": "甲", "body": "The redo log is full."})
    assert base.search("Redis").hits == []


def test_a_report_that_fits_two_fixes_has_no_answer(base, tmp_path):
    fixes = "- 修复迁移配额时 Gate 崩溃\n- 修复迁移配额期间因索引过大、重试过多而导致 Vault 崩溃\n"
    (tmp_path / "2.2.0.md").write_text(f"# Lark 2.2.0 发布说明\n\n## 问题修复\n\n{fixes}", "utf-8")
    base.import_paths([tmp_path / "2.2.0.md"])
    assert base.ask("迁移配额时崩溃").answer is None
    assert base.ask("迁移配额时 Gate 崩溃").answer.fixed_in == ["2.2.0"]


def test_a_narrower_guide_does_not_answer_a_general_report(base, load):
    load({"title": "Lark 故障处理", "body": "## Vault 崩溃后无法启动\n\n删除锁文件。"})
    assert base.ask("Vault 崩溃").answer is None
