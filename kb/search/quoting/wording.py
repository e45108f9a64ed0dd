"""Tell from its words what a line of an FAQ or a troubleshooting page does."""

import re
from typing import Literal

from corpus.text.blocks import QUESTION_MARK
from indexer.text.folding import fold

Part = Literal["symptom", "cause", "remedy", "note"]

_PARTS: dict[Part, str] = {
    "remedy": r"(?:解决|处理|排查|规避|修复|恢复|应对|操作|解法)(?:方[案法式]|办法|步骤|措施|建议|思路)?"
    r"|方[案法]|步骤|建议|对策|答[案复]?|[回解]答"
    r"|solutions?|resolution|workarounds?|fix|remedy|answer|steps?|option|actions?|how to (?:fix|resolve)(?: it)?",
    "cause": r"原因(?:分析)?|根因|分析|诊断|causes?|reasons?|analysis|diagnosis",
    "symptom": r"现象(?:描述)?|症状|描述|表现|(?:报错|错误)(?:信息|提示|日志)?|问题"
    r"|symptoms?|description|problem|issue|error(?: message)?|message",
    "note": r"影响(?:范围|版本)?|环境|背景|验证|注意(?:事项)?|示例|impact|environment|verification|notes?|examples?",
}
_QUALIFIER = r"(?:问题|故障|错误|报错|可能的?|常见|临时|根本|(?:possible|probable|root|suggested|recommended) )?"
_NAME = rf"{_QUALIFIER}(?:{'|'.join(_PARTS.values())})"
# A label is one or two such names, as in "2. 原因及解决方法", "Step 3: Restart" or "【现象】".
_LABEL = re.compile(
    rf"[\W\d]*({_NAME}(?:(?:[及与和/、]| and ){_NAME})?) ?([\d一二三四五六七八九]{{0,2}})\s*(?:$|[:】\]]\s*)", re.I
)
_CONDITION = re.compile(
    r"如果|假如|假设|倘若|若(?!干)|一旦|除非|只有[^。]*才|仅[当在限]|如[需遇有]|(?<![相应适])当(?![前然作地年时中初])[^。]*?时"
    r"|在[^。,]*?(?:情况|场景)下|^\W*对于[^,。]*[a-z\d]|\b(?:if|unless|only when|in case)\b|^\W*when\b",
    re.I,
)
_ERROR_CODE = re.compile(
    r"\W{0,2}(?:(?i:error|err|错误|故障|报错) ?(?i:code|number|代?码|号)?[ :#]*-?[A-Z]*[-_]?\d{2}"
    r"|0x[0-9A-Fa-f]{2}|[A-Z]{1,6}[-_]?\d{3,6}(?![A-Za-z\d.])|(?:ERR|E)_[A-Z_]{3}|-?\d{3,6} ?:)"
)
_OUTLINE_NUMBER = re.compile(r"\d+\.\d+\.\d+ ")
_ERROR = re.compile(
    r"error|fail|exception|fatal|panic|cannot|can't|unable|denied|refused|time.?out|报错|错误|失败", re.I
)


def part_opened_by(line: str) -> Part | None:
    """The part of an entry that a line opens, as "原因：磁盘已满" opens the cause."""
    if not (label := _LABEL.match(fold(line[:80]))):
        return None
    return next(part for part, names in _PARTS.items() if re.search(names, label[1], re.I))


def names_a_part(heading: str) -> bool:
    """Whether a heading is 原因 or "Step 2: Restart", say. "问题 2：无法启动" names a whole entry instead."""
    if not (label := _LABEL.match(fold(heading[:80]))):
        return False
    return part_opened_by(heading) != "symptom" if label[2] else is_bare_label(heading)


def is_bare_label(line: str) -> bool:
    return bool(_LABEL.fullmatch(fold(line)))


def is_question(line: str) -> bool:
    return line.endswith(("?", "？")) or bool(QUESTION_MARK.match(line))


def leads_in(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def condition_in(sentence: str) -> int | None:
    """Returns the offset at which the sentence has stated its condition, if it has one."""
    folded = fold(sentence)
    if not (found := _CONDITION.search(folded)):
        return None
    return folded.find(",", found.end()) + 1 or len(sentence)


def starts_with_error_code(line: str) -> bool:
    return bool(_ERROR_CODE.match(fold(line[:60])))


def starts_a_record(item: str) -> bool:
    """Whether a list item is a topic of its own, rather than one of the steps or causes of its section."""
    return starts_with_error_code(item) or bool(_OUTLINE_NUMBER.match(item) or QUESTION_MARK.match(item))


def tells_of_an_error(line: str) -> bool:
    return bool(_ERROR.search(fold(line)))
