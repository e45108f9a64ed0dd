import pytest

from indexer.entries import Trait
from indexer.query.planner import make_plan
from indexer.query.syntax import parse
from indexer.rank.confidence import is_confident
from indexer.rank.fetching import WINDOW
from indexer.rank.ranking import rank
from indexer.weights import fitted

CRASH = "导出报表时网关崩溃"


def search(question, builder, wanted=10):
    plan = make_plan(parse(question), builder)
    return plan, rank(plan, builder.visible, wanted).hits


def ids(question, builder, wanted=10):
    return [hit.candidate.id for hit in search(question, builder, wanted)[1]]


def crash(traits=0, **fields):
    return {"text": CRASH, "traits": traits, **fields}


def under(heading, text="见下文", traits=0):
    return {"headings": (heading,), "text": text, "traits": traits}


@pytest.mark.parametrize(
    ("signal", "question", "loser", "winner"),
    [
        ("engine", "网关 崩溃", "网关正常", "网关崩溃"),
        ("coverage", "网关 崩溃", "网关正常", "网关崩溃"),
        ("telling words", "网关 崩溃", "网关正常", "网关崩溃"),
        ("in text", "网关 崩溃", "网关正常", "网关崩溃"),
        ("in one sentence", "网关 崩溃", "网关正常。报表崩溃。", "报表正常。网关崩溃。"),
        ("best line", "网关 崩溃", "网关正常。报表崩溃。", "报表正常。网关崩溃。"),
        ("line explained", "网关崩溃", CRASH, "网关崩溃"),
        ("length", "网关崩溃", "网关崩溃。请联系值班人员。", "网关崩溃。"),
        ("in heading", "网关崩溃", under("其他", "网关崩溃"), under("网关崩溃", "其他")),
        ("heading of first passage", "网关崩溃", under("网关崩溃"), under("网关崩溃", traits=Trait.OPENS_SECTION)),
        ("question heading", "网关崩溃", under("网关崩溃"), under("网关崩溃？")),
        ("answer for a question", "网关崩溃吗", crash(), crash(Trait.UNDER_QUESTION)),
        ("neighbours", "主库 复制 备库", "备库复制主库", "主库复制备库"),
        ("as typed", "主库 复制 备库", "备库复制主库", "主库复制备库"),
        ("names", "zorbix 崩溃", "网关崩溃", "zorbix 崩溃"),
        ("code missed", "E40123 崩溃", "E40124 崩溃", "E40123 崩溃"),
        ("other device", "H200 卡纸", "H300 卡纸", "通用卡纸"),
        ("opposite", "未加密 备份", "备份已加密", "备份未加密"),
        ("fix for a fault", "网关崩溃", crash(), crash(Trait.FIX)),
        ("fix for a question", "网关崩溃吗", crash(Trait.FIX), crash()),
        ("caveat", "网关崩溃", crash(), crash(Trait.CAVEAT)),
        ("change", "网关崩溃", crash(Trait.CHANGE), crash()),
        ("obsolete", "网关崩溃", crash(Trait.OBSOLETE), crash()),
        ("accepted", "网关崩溃", crash(), crash(Trait.ACCEPTED)),
    ],
)
def test_each_signal_favours_the_better_of_two_near_twins(indexed, signal, question, loser, winner):
    _, (first, second) = search(question, indexed(loser, winner))
    assert first.candidate.id == 1
    assert fitted("ranking")[signal] * (first.signal(signal) - second.signal(signal)) > 0


def test_the_word_as_typed_beats_a_synonym_in_either_script(indexed):
    builder = indexed("printer", "打印机", "键盘")
    assert (ids("打印機", builder), ids("printers", builder)) == ([1, 0], [0, 1])


def test_a_passage_that_shares_only_a_common_word_is_dropped(indexed):
    assert ids("zorbix 导出报表 失败", indexed("zorbix 导出报表失败", *["登录失败"] * 5)) == [0]


def test_repeats_are_folded_into_the_best_of_them(indexed):
    _, hits = search("网关崩溃", indexed(crash(group="a"), crash(Trait.FIX, group="a"), crash(group="b")))
    assert [(hit.candidate.id, [one.id for one in hit.repeats]) for hit in hits] == [(1, [0]), (2, [])]


def test_a_document_that_fills_the_window_leaves_room_for_another(indexed):
    builder = indexed(*[{"text": "网关崩溃", "document": 999}] * (2 * WINDOW), CRASH)
    assert 2 * WINDOW in ids("网关崩溃", builder)[:4]


def test_asking_for_more_hits_keeps_the_order_of_the_first(indexed):
    builder = indexed(*["网关崩溃" + "，其他" * (n % 7) for n in range(3 * WINDOW)])
    few, many = ids("网关崩溃", builder), ids("网关崩溃", builder, 3 * WINDOW)
    assert (many[: len(few)], sorted(many)) == (few, list(range(3 * WINDOW)))


@pytest.mark.parametrize(
    ("question", "confident"),
    [("導出報表時網關崩潰", True), ("H200 卡纸", True), ("H300 卡纸", False), ("导出图片时水印丢失", False)],
)
def test_only_a_close_match_is_an_answer(indexed, question, confident):
    plan, hits = search(question, indexed(CRASH, "H200 卡纸", "登录失败", "证书过期"))
    assert hits and is_confident(plan, hits) == confident
