"""Say what speaks for a possible cause, and what against it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields

from corpus.releases.issue_facts import component_of
from indexer.lexicon import components
from indexer.lexicon.symptoms import Symptom
from indexer.query.planner import Plan
from indexer.rank.comparison import Comparison, compare
from indexer.rank.ranking import Ranked
from indexer.text.analysis import is_han, tokens
from indexer.text.folding import HAN, fold
from kb.documents.passage_rows import SECTION_JOINER
from kb.search.verdicts import Wordings, in_language, listed, possibility
from kb.views import Answer, Cause

_MAX_WORDS = 5
_MAX_DIFFERENCES = 3
_MAX_WORD = 40
_NAME = re.compile(rf"[^\W{HAN}]+(?:[.-][^\W{HAN}]+)*")

_SYMPTOMS: dict[Symptom, Wordings] = {
    Symptom.CRASH: ("a crash", "崩溃", "當機"),
    Symptom.HANG: ("a hang", "卡住", "卡住"),
    Symptom.MEMORY: ("memory use", "内存问题", "記憶體問題"),
    Symptom.SLOW: ("slowness", "变慢", "變慢"),
    Symptom.WRONG_RESULT: ("a wrong result", "结果不对", "結果不對"),
    Symptom.DATA_LOSS: ("a loss", "丢失", "遺失"),
    Symptom.NO_EFFECT: ("no effect", "不生效", "沒有作用"),
    Symptom.ERROR: ("an error", "报错", "出現錯誤"),
}
_REMARKS: dict[str, Wordings] = {
    "same component": ("Same component: {}", "组件相同：{}", "元件相同：{}"),
    "same symptom": ("Same symptom: {}", "现象相同：{}", "現象相同：{}"),
    "shared": ("Both mention: {}", "都提到：{}", "都提到：{}"),
    "reported": ("Its bug report has these words", "其缺陷报告的描述相符", "其錯誤回報的描述相符"),
    "lacks_fix": ("{} does not have this fix", "{} 不含此修复", "{} 不含此修復"),
    "has_fix": ("{} already has this fix", "{} 已包含此修复", "{} 已包含此修復"),
    "other component": ("Another component: {}", "组件不同：{}", "元件不同：{}"),
    "other device": ("It is about another device", "涉及的设备不同", "涉及的裝置不同"),
    "other symptom": ("Another symptom: {}", "现象不同：{}", "現象不同：{}"),
    "left out": ("Only the source mentions: {}", "只有原文提到：{}", "只有原文提到：{}"),
    "missed": ("The source doesn't mention: {}", "原文没有提到：{}", "原文沒有提到：{}"),
}


def as_cause(answer: Answer, plan: Plan, hit: Ranked) -> Cause:
    cause = Cause(**{field.name: getattr(answer, field.name) for field in fields(answer)})
    cause.text = possibility(cause)
    if hit.candidate.group:
        written = components.written_in_item(cause.quote)
        written = [name for name in written if plan.builder.site.is_component(components.name_of(name))]
        cause.component = component_of(cause.section.split(SECTION_JOINER)) or next(iter(written), None)
    compared = compare(plan, hit.report or hit)

    def worded(remarks: Iterable[tuple[str, list[str]]]) -> list[str]:
        language = cause.language
        return [
            in_language(_REMARKS[name], language).format(listed(words, language)) for name, words in remarks if words
        ]

    cause.matches, cause.differs = worded(_matches(cause, compared, hit)), worded(_differences(cause, compared, hit))
    return cause


def _matches(cause: Cause, compared: Comparison, hit: Ranked) -> Iterator[tuple[str, list[str]]]:
    yield "same component", [concept.text for concept in compared.components[:1]]
    yield "same symptom", _named(compared.symptoms & compared.reported, cause)
    yield "shared", [concept.text[:_MAX_WORD] for concept in compared.shared[:_MAX_WORDS]]
    yield "reported", [""] * bool(hit.report)
    yield "lacks_fix", [cause.version or ""] * (cause.your_version == "lacks_fix")


def _differences(cause: Cause, compared: Comparison, hit: Ranked) -> Iterator[tuple[str, list[str]]]:
    yield "has_fix", [cause.version or ""] * (cause.your_version == "has_fix")
    yield "other component", [cause.component] if cause.component and hit.signal("other component") else []
    yield "other device", [""] * bool(hit.signal("other device"))
    if not compared.symptoms & compared.reported & ~Symptom.ERROR and compared.reported:
        yield "other symptom", _named(compared.symptoms & ~compared.reported, cause)
    if hit.candidate.group and not hit.report:  # A page says much besides, but a fix says only what matters.
        yield "left out", _as_written(compared.left_out, cause.quote)
    yield "missed", [concept.text[:_MAX_WORD] for concept in compared.missed[:_MAX_DIFFERENCES]]


def _named(symptoms: Symptom, cause: Cause) -> list[str]:
    """Nearly every fault comes with an error, so that is named only when there is nothing else."""
    return [in_language(_SYMPTOMS[kind], cause.language) for kind in symptoms & ~Symptom.ERROR or symptoms]


def _as_written(words: list[str], text: str) -> list[str]:
    """Return the stretches of `text` that hold the most telling of these words. Neighbours make one stretch."""
    folded, spans = fold(text), []
    stems = {token.text: token for token in reversed(list(tokens(text)))}
    for rank, word in enumerate(words):
        if is_han(word) and (start := folded.find(word)) >= 0:
            spans.append((start, start + len(word), rank))
        elif word in stems:
            spans.append((*_whole_name(folded, stems[word].start, stems[word].end), rank))
    stretches: list[tuple[int, int, int]] = []
    for start, end, rank in sorted(spans):
        if stretches and not text[stretches[-1][1] : start].strip():
            first, last, best = stretches.pop()
            start, end, rank = first, max(end, last), min(rank, best)
        stretches.append((start, end, rank))
    telling = sorted(sorted(stretches, key=lambda one: one[2])[:_MAX_DIFFERENCES])
    return [text[start:end][:_MAX_WORD] for start, end, _ in telling]


def _whole_name(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a word to the identifier that it is part of, as "batch" is of max_batch_size."""
    names = (name.span() for name in _NAME.finditer(text) if name.start() <= start and end <= name.end())
    return next(names, (start, end))
