import csv
import io
from pathlib import Path

import pytest

from indexer.text import versions
from kb.accounts.roles import OPERATOR
from kb.errors import KnowledgeBaseError, NotFound
from kb.importing import actions as imports
from kb.issues import actions
from kb.support import actions as support
from tests.callers import edit_issue

SHARED = Path(__file__).parents[4] / "shared"


def test_one_fix_in_several_releases_is_one_record(load, notes, find):
    load(*notes)
    issue = find("卡住")
    assert (issue.status, issue.product, issue.component) == ("fixed", "Lantern", "备份")
    assert (issue.fixed_in, issue.upstream) == (["6.5.6", "7.1.3"], ["#4101"])
    assert (issue.cause, issue.workaround, issue.affected_versions) == (None, None, [])
    assert [source.version for source in issue.sources] == ["6.5.6", "7.1.3"]


@pytest.mark.parametrize(
    ("version", "verdict"),
    [
        ("6.5.9", "has_fix"),
        ("v6.5.10", "has_fix"),
        ("7.1.2", "lacks_fix"),
        ("7.2.0", "lacks_fix"),
        ("7.2.1", "unknown"),
    ],
)
def test_a_version_is_judged_by_branch_and_date(base, load, notes, version, verdict):
    load(*notes)
    assert base.ask("备份超大表时任务卡住", version=version).answer.your_version == verdict


@pytest.mark.parametrize(
    "question",
    [
        "我用的 7.1.2，备份超大表时任务卡住",
        "目前版本是 v7.1.2 备份超大表卡住",
        "we are running Lantern 7.1.2 and backup of a huge table hangs",
    ],
)
def test_the_version_is_read_from_the_question(base, load, notes, question):
    load(*notes)
    answer = base.ask(question).answer
    assert (answer.version, answer.your_version, answer.fixed_in) == ("7.1.2", "lacks_fix", ["6.5.6", "7.1.3"])


def test_like_words_products_and_vague_lines_stay_apart(base, load, note):
    fixes = "## 问题修复\n\n- 修复内存泄漏\n- 修复{}分区表时结果错误的问题 #{}"
    load(note("1.0.1", None, fixes.format("查询", 11)), note("1.0.2", None, fixes.format("更新", 12)))
    assert base.issues.browse().total == 4
    load(note("1.0.1", None, fixes.format("查询", 11), product="Beacon"))
    assert base.issues.browse().facets["product"] == {"Lantern": 4, "Beacon": 2}


def test_a_known_issue_becomes_fixed_by_a_later_release(base, load, note, find):
    known = note("2.0.0", None, "## 已知问题\n\n- 由于索引被截断，导致磁盘写满后服务无法启动（LAN-310）。可重建索引。")
    load(known)
    before = find("无法启动")
    assert (before.status, before.cause, before.workaround) == ("open", "索引被截断", "可重建索引。")
    load(known, note("2.0.1", None, "## 问题修复\n\n- 修复磁盘写满后服务无法启动的问题（LAN-310）"))
    after = base.issues.get(before.id)
    assert (after.status, after.affected_versions, after.fixed_in) == ("fixed", ["2.0.0"], ["2.0.1"])
    assert [hit.status for hit in base.search("磁盘写满 无法启动").hits] == ["fixed"]


def test_an_uncertain_match_is_proposed(base, load, note):
    load(
        note("2.0.0", None, "## 已知问题\n\n- 替换证书后网关仍然出示旧证书"),
        note("2.0.1", None, "## 问题修复\n\n- 修复替换证书文件后，网关向新连接出示旧证书的问题"),
    )
    (proposal,) = base.issues.proposals()
    assert proposal.issue.status == "open"
    assert actions.merge(base, OPERATOR, proposal.fix.id, proposal.issue.id).fixed_in == ["2.0.1"]
    assert base.issues.proposals() == []


def test_an_issue_that_comes_back_is_open(load, note, find):
    line = "定时任务在夏令时切换当天重复执行"
    load(note("1.0.1", None, f"## 问题修复\n\n- 修复{line}的问题"), note("1.0.4", None, f"## 已知问题\n\n- {line}"))
    assert find("夏令时").status == "open"


def test_none_is_no_issue(base, load, note):
    load(note("1.0.0", None, "## 已知问题\n\n暂无\n\n## 问题修复\n\n- 无法登录的问题已经解决"))
    assert [one.status for one in base.issues.browse().issues] == ["fixed"]


def test_ids_and_edits_outlast_rewording_and_undo(base, load, note, find):
    load(note("1.0.1", None, "## 问题修复\n\n- 修复导出大文件时连接被重置的问提"))
    issue = edit_issue(base, find("导出").id, {"workaround": "分批导出", "devices": "K30、K50"})
    run = load(note("1.0.1", None, "## 问题修复\n\n- 修复另一件毫不相干的事情\n- 修复导出大文件时连接被重置的问题")).run
    assert (find("导出").id, find("导出").workaround) == (issue.id, "分批导出")
    assert base.issues.browse({"device": ["k50"]}).total == 1
    imports.undo(base, OPERATOR, run)
    assert [(one.id, one.workaround) for one in base.issues.browse().issues] == [(issue.id, "分批导出")]
    assert edit_issue(base, issue.id, {"workaround": None}).workaround is None


def test_merge_and_split_outlast_reimport(base, load, notes, find):
    load(*notes)
    gone, kept = find("时区"), find("窄屏")
    actions.merge(base, OPERATOR, gone.id, kept.id)
    load(*[note | {"tags": ["again"]} for note in notes])
    merged = base.issues.get(gone.id)
    assert (merged.id, merged.fixed_in) == (kept.id, ["7.1.2", "7.2.1"])
    assert actions.split(base, OPERATOR, kept.id, [merged.sources[0].key]).fixed_in == ["7.1.2"]
    assert base.issues.get(kept.id).fixed_in == ["7.2.1"]
    with pytest.raises(KnowledgeBaseError, match="not all"):
        actions.split(base, OPERATOR, kept.id, [merged.sources[1].key])


def test_each_fact_keeps_its_sources_visibility(base, load, note, find):
    line = "同步任务在网络抖动后丢失进度"
    load(
        note("3.0.0", None, f"## 已知问题\n\n- {line}"),
        note("3.0.1", None, f"## 问题修复\n\n- 修复{line}的问题", visibility="staff"),
    )
    edit_issue(base, find("抖动").id, {"cause": "内部缺陷"}, staff_only=True)
    public, staff = find("抖动", staff=False), find("抖动")
    assert (public.status, public.fixed_in, public.cause, len(public.sources)) == ("open", [], None, 1)
    assert (staff.status, staff.fixed_in, staff.cause) == ("fixed", ["3.0.1"], "内部缺陷")
    answer = base.ask(line, version="3.0.1").answer
    assert (answer.status, answer.fixed_in, answer.your_version) == ("open", [], "unknown")
    assert base.issues.browse({"version": ["3.0.1"]}).total == 0
    assert base.issues.browse().facets["version"] == {"3.0.0": 1}
    assert "3.0.1" not in support.reply(base, public.id, "en").text + base.issues.as_csv().decode()


def test_a_staff_record_merged_into_a_public_one_stays_hidden(base, load, notes, find):
    load(*notes)
    secret = actions.create(
        base, OPERATOR, {"symptom": "客户甲的集群备份卡死", "workaround": "重启内部网关"}, staff_only=True
    )
    with pytest.raises(NotFound):
        base.issues.get(secret.id)
    actions.merge(base, OPERATOR, secret.id, find("卡住").id)
    public = base.issues.get(secret.id)
    assert (public.workaround, "客户甲" in repr(public)) == (None, False)
    assert "客户甲" not in repr(base.search("客户甲的集群").hits)


def test_a_written_record_is_searchable_and_sinks_when_obsolete(base, load):
    load({"title": "风扇说明", "body": "满载时风扇噪音较大，属于正常现象，可以调低转速。"})
    issue = actions.create(base, OPERATOR, {"symptom": "风扇噪音", "fixed_in": ["v1.2"], "product": "Lantern"})
    assert (issue.status, base.search("风扇噪音").hits[0].issue) == ("fixed", issue.id)
    edit_issue(base, issue.id, obsolete="该型号已停产")
    assert [hit.obsolete for hit in base.search("风扇 噪音 较大").hits] == [None, "该型号已停产"]


def test_a_record_from_a_thread(base, load):
    load({"title": "升级后打印乱码", "body": "求助", "replies": [{"body": "重装字体包即可", "accepted": True}]})
    issue = actions.create(base, OPERATOR, {"product": "Lantern"}, thread=base.search("打印乱码").hits[0].url)
    assert (issue.symptom, issue.status, issue.workaround) == ("升级后打印乱码", "open", "重装字体包即可")


def test_a_trackers_bug_joins_the_line_that_cites_it(base, load, note):
    bug = {"id": "LAN-77", "title": "Export times out", "body": "x", "kind": "known_issue", "state": "open"}
    load(bug | {"affected_versions": ["1.0.0"], "fixed_versions": ["9.9"]})
    assert [(one.status, one.fixed_in) for one in base.issues.browse().issues] == [("open", [])]
    load(note("1.0.1", None, "## 问题修复\n\n- 修复导出超时的问题 (LAN-77)"))
    assert [(one.symptom, one.fixed_in) for one in base.issues.browse().issues] == [("Export times out", ["1.0.1"])]


def test_upgrade_report(base, load, notes):
    load(*notes)
    report = base.issues.upgrade("lantern", "7.1.2", "7.2.1")
    symptoms = {name: [one.symptom for one in getattr(report, name)] for name in ("gained", "lost", "unconfirmed")}
    assert symptoms == {
        "gained": ["修复登录页在窄屏上错位的问题"],
        "lost": ["修复开启压缩后内存持续增长的问题"],
        "unconfirmed": ["修复导出报表时时区显示错误的问题"],
    }
    assert [(one.status, one.devices) for one in report.new_issues] == [("limitation", ["K30"])]
    assert [one.text for one in report.compatibility] == ["默认端口改为 9400"]
    assert base.issues.upgrade("Lantern", "7.2.0", "7.2.9").missing_notes == ["7.2.9"]


def test_branches(base, load, notes, find):
    load(*notes)
    branches = base.issues.branches(find("卡住").id)
    assert {branch.name: [release.verdict for release in branch.releases] for branch in branches} == {
        "6.5": ["lacks_fix", "has_fix"],
        "7.1": ["lacks_fix", "has_fix"],
        "7.2": ["lacks_fix", "unknown", "unknown"],
    }


def test_csv_cells_are_never_formulas(base):
    actions.create(base, OPERATOR, {"symptom": '=HYPERLINK("x")', "cause": "含,逗号\n和换行"})
    (row,) = csv.DictReader(io.StringIO(base.issues.as_csv().decode("utf-8-sig")))
    assert (row["symptom"], row["cause"]) == ('\'=HYPERLINK("x")', "含,逗号\n和换行")


@pytest.mark.skipif(not (SHARED / "seeds").exists(), reason="needs the seed documents beside the checkout")
def test_the_seed_release_note(base):
    base.import_paths([SHARED / "seeds"])
    assert base.issues.browse().facets["status"] == {"fixed": 7, "limitation": 4}


@pytest.mark.parametrize("version", ["7.1", "7.1.x", "v7.1.*"])
def test_a_version_filter_takes_a_branch(base, load, notes, version):
    load(*notes)
    found = base.issues.browse({"version": [version]})
    assert (found.total, {one.upstream[0] for one in found.issues}) == (3, {"#4001", "#4101", "#4102"})


def test_counts_follow_edits_and_audiences(base, load, notes, find):
    load(*notes)
    edit_issue(base, find("卡住").id, {"devices": "K99"}, staff_only=True)
    assert [("K99" in base.issues.browse(staff=staff).facets["device"]) for staff in (True, False)] == [True, False]
    edit_issue(base, find("卡住").id, publish=["devices"])
    assert base.issues.browse().facets["device"]["K99"] == 1


def test_each_release_of_a_changelog_is_a_source(load, find):
    fix = "### 问题修复\n\n- 修复导出大文件时连接被重置的问题"
    load({"title": "Lantern 更新日志", "kind": "release_note", "body": f"## 2.0.1\n\n{fix}\n\n## 1.0.9\n\n{fix}"})
    assert [source.version for source in find("导出").sources] == ["1.0.9", "2.0.1"]


def test_a_reason_meant_for_staff_is_refused_rather_than_published(base, load, notes, find):
    load(*notes)
    with pytest.raises(KnowledgeBaseError, match="can't be staff-only"):
        edit_issue(base, find("卡住").id, obsolete="客户甲已不再使用", staff_only=True)
    assert find("卡住").obsolete is None


def test_judging_every_release_reads_the_fixes_once(base, load, monkeypatch):
    fix = "### 问题修复\n\n- 修复导出大文件时连接被重置的问题"
    load({"title": "Lantern 更新日志", "body": "\n\n".join(f"## 1.{n}.1\n\n{fix}" for n in range(200))})
    parse, calls = versions.parsed, []
    monkeypatch.setattr(versions, "parsed", lambda version: calls.append(version) or parse(version))
    assert (len(base.issues.branches("KB-1")), len(base.issues.get("KB-1").sources)) == (200, 200)
    assert len(calls) < 20 * 200
