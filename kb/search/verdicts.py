"""A verdict is the sentence or two above an answer's quote. It states only what the source states."""

from collections.abc import Iterable

from kb.views import Answer, Language

Wordings = tuple[str, str, str]  # in English, Simplified and Traditional Chinese

_LANGUAGES: tuple[Language, ...] = ("en", "zh-Hans", "zh-Hant")
_PHRASES = {
    "fixed in": (
        "This is a known issue, fixed in {releases}.",
        "这是已知问题，已在 {releases} 中修复。",
        "這是已知問題，已在 {releases} 中修復。",
    ),
    "fixed": ("This is a known issue, and it has been fixed.", "这是已知问题，已经修复。", "這是已知問題，已經修復。"),
    "open": (
        "This is a known issue. The source names no fix.",
        "这是已知问题，原文未提到修复。",
        "這是已知問題，原文未提到修復。",
    ),
    "limitation": ("This is a documented limitation.", "这是文档写明的使用限制。", "這是文件載明的使用限制。"),
    "solved": ("The accepted answer to “{title}” says:", "《{title}》中被采纳的回答：", "《{title}》中獲採納的回答："),
    "reference": ("From “{title}”:", "《{title}》中写道：", "《{title}》中寫道："),
    "replied": ("A reply in our community says:", "社区中的回答写道：", "社群中的回答寫道："),
    "discussed": ("This has been raised in our community.", "社区中有人提过这个问题。", "社群中有人提過這個問題。"),
    "obsolete": ("This record is obsolete: {reason}", "此记录已过时：{reason}", "此紀錄已過時：{reason}"),
    # A possible cause is only like the asker's problem, so these claim nothing.
    "possibly fixed in": (
        "A similar problem was fixed in {releases}.",
        "有一个相似的问题已在 {releases} 中修复。",
        "有一個相似的問題已在 {releases} 中修復。",
    ),
    "possibly fixed": ("A similar problem has been fixed.", "有一个相似的问题已经修复。", "有一個相似的問題已經修復。"),
    "possibly open": (
        "A similar problem is on record, with no fix.",
        "有一个相似的问题记录在案，未提到修复。",
        "有一個相似的問題記錄在案，未提到修復。",
    ),
    "possibly limitation": ("This limitation may apply.", "可能与这条使用限制有关。", "可能與這條使用限制有關。"),
    "possibly solved": (
        "A similar question was answered in “{title}”.",
        "《{title}》解答过相似的问题。",
        "《{title}》解答過相似的問題。",
    ),
    "possibly reference": (
        "This part of “{title}” may be related.",
        "可能与《{title}》的这一部分有关。",
        "可能與《{title}》的這一部分有關。",
    ),
    "cause": ("Cause: ", "原因：", "原因："),
    "workaround": ("Workaround: ", "规避方法：", "暫時解法："),
    "details": ("Details: ", "详情：", "詳情："),
    "no cause": ("The source gives no cause.", "原文未说明原因。", "原文未說明原因。"),
    "has_fix": (
        "Your version, {version}, has the fix.",
        "你的版本 {version} 已包含此修复。",
        "你的版本 {version} 已包含此修復。",
    ),
    "lacks_fix": (
        "Your version, {version}, does not have the fix, which need not mean that it is affected.",
        "你的版本 {version} 不含此修复，但不一定受影响。",
        "你的版本 {version} 不含此修復，但不一定受影響。",
    ),
    "unknown": (
        "The sources don't show whether {version} has a fix.",
        "现有资料无法判断 {version} 是否包含修复。",
        "現有資料無法判斷 {version} 是否包含修復。",
    ),
}


def in_language(wordings: Wordings, language: Language) -> str:
    return wordings[_LANGUAGES.index(language)]


def phrase(name: str, language: Language) -> str:
    return in_language(_PHRASES[name], language)


def listed(items: Iterable[str], language: Language) -> str:
    return (", " if language == "en" else "、").join(items)


def verdict(answer: Answer, lacks_cause: bool) -> str:
    names: list[str] = ["fixed in" if answer.fixed_in else answer.status]
    if lacks_cause:
        names.append("no cause")
    if answer.your_version and answer.status == "fixed":
        names.append(answer.your_version)
    return _sentences(answer, names)


def possibility(cause: Answer) -> str:
    """Return what stands for a verdict above a possible cause."""
    return _sentences(cause, ["possibly " + ("fixed in" if cause.fixed_in else cause.status)])


def _sentences(answer: Answer, names: list[str]) -> str:
    english = answer.language == "en"
    releases = f"{answer.product or ''} {listed(answer.fixed_in, answer.language)}".strip()
    text = (" " if english else "").join(
        phrase(name, answer.language) for name in names + ["obsolete"] * bool(answer.obsolete)
    )
    return text.format(title=answer.title, releases=releases, version=answer.version, reason=answer.obsolete)
