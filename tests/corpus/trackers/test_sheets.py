import csv
import io
from datetime import datetime

import openpyxl
import pytest

from corpus.files import File
from corpus.model import Kind, Unreadable
from corpus.readers.trackers import spreadsheet


def test_jira(imported, sample):
    result = imported(sample("jira.csv"))
    fixed, duplicate, planned = result.documents
    assert (fixed.state, fixed.affected_versions, fixed.fixed_versions) == ("fixed", ["2.10"], ["2.10.1", "2.11.0"])
    assert (fixed.tags, fixed.date, fixed.author) == (["导出", "内存"], datetime(2024, 6, 12, 15, 49), None)
    assert fixed.replies[0].body == "<p>已定位; 改为分批读取</p>"
    assert (duplicate.state, duplicate.duplicate_of) == ("closed", "APP-1")
    assert (planned.kind, planned.state, planned.fixed_versions) == (Kind.THREAD, "open", [])
    assert result.withdrawn == ["APP-4"]


def test_jira_in_chinese(imported):
    text = "概要,问题关键字,问题类型,状态,解决结果,创建日期\n无法保存,APP-9,故障,已关闭,完成,05/六月/24 3:10 下午\n"
    (bug,) = imported(text).documents
    assert (bug.kind, bug.state, bug.date) == (Kind.KNOWN_ISSUE, "fixed", datetime(2024, 6, 5, 15, 10))


def test_zentao(imported, sample):
    fixed, duplicate, active = imported(sample("zentao.csv").encode("gbk")).documents
    assert (fixed.product, fixed.category, fixed.tags) == ("网盘", "同步", ["同步", "网络"])
    assert (fixed.state, fixed.affected_versions, fixed.fixed_versions) == ("fixed", ["1.2.0"], ["1.2.1"])
    assert (duplicate.state, duplicate.duplicate_of, duplicate.date, active.state) == ("closed", "11", None, "open")


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_faq_as_people_save_it(imported, sample, separator, encoding):
    text = io.StringIO()
    rows = [["客服问答汇总"], [], *csv.reader(io.StringIO(sample("faq.csv")))]
    csv.writer(text, delimiter=separator).writerows(rows)
    result = imported(text.getvalue().encode(encoding))
    assert result.documents == imported(sample("faq.csv")).documents
    first, _ = result.documents
    assert (first.title, first.kind, first.category, first.visibility) == ("如何重置密码？", Kind.FAQ, "账号", "staff")


def test_workbook(imported):
    workbook = openpyxl.Workbook()
    workbook.active.append(["填写说明"])
    for name, answer in (("问答", "七天"), ("内部", "SECRET")):
        sheet = workbook.create_sheet(name)
        sheet.append(["Question (required)", "Answer", "Date"])
        sheet.append(["退货期限？", answer, datetime(2024, 3, 1)])
    sheet.sheet_state = "hidden"
    workbook.save(saved := io.BytesIO())
    result = imported(saved.getvalue())
    assert (result.passages, result.documents[0].date) == ([((), "七天")], datetime(2024, 3, 1))
    assert sorted(result.left_out) == ["hidden sheet", "sheet without a question column"]


def test_unknown_columns_need_a_map(imported):
    data = "疑惑,说法\n能退货吗,七天内可以\n能换货吗,十五天内可以\n".encode()
    assert "--map" in imported(data).skipped[0][0]

    def read(**columns):
        return list(spreadsheet.read(File("x", len(data), lambda: io.BytesIO(data), columns)))

    assert [row.title for row in read(title="疑惑", answer="说法")] == ["能退货吗", "能换货吗"]
    assert len(read(title="1", answer="2")) == 3
    with pytest.raises(Unreadable, match="the columns are 疑惑, 说法"):
        read(title="题干")


@pytest.mark.parametrize(
    "text",
    [
        "常见问题\n\n下表列出了常见的问题。\n\n问题\t解决方法\n无法启动\t重新安装\n无法登录\t重置密码\n",
        "| 问题 | 答案 |\n|---|---|\n| 无法启动 | 重新安装 |\n",
        "Dear team, hello\nThe build fails, again\nPlease look, thanks\n",
    ],
)
def test_a_document_with_a_table_is_not_a_sheet(imported, text):
    (document,) = imported(text).documents
    assert document.id is None


def test_faults_are_reported_by_row(imported):
    result = imported('问题,答案,日期\n甲问,甲答,01/02/2024\n,没有问题,\n乙问,多,出,一格\n甲问,又答,\n丙问,"没有写完')
    assert [(row.title, row.date) for row in result.documents] == [("甲问", None), ("甲问", None)]
    assert result.documents[0].id != result.documents[1].id
    assert [place for _, place in result.skipped] == ["row 3", "row 4", "row 6"]
    assert "ambiguous" in result.left_out[0]


def test_a_row_of_hints_does_not_hide_that_a_sheet_is_from_jira(imported, sample):
    header, _, rows = sample("jira.csv").partition("\n")
    assert imported(f"{header}\n{'(text),' * 16}\n{rows}").withdrawn == ["APP-4"]


def test_a_date_saved_as_a_day_number(imported):
    (row,) = imported("问题,答案,日期\n能退货吗,七天内可以,45366\n").documents
    assert row.date == datetime(2024, 3, 15)
