"""A count is the same in digits and in characters: 八卡 = 8卡, 两机 = 2机, 单卡 = 1卡."""

import re

_NUMERALS = "一二两三四五六七八九十百单双"
_MEASURES = "节点|副本|线程|进程|小时|分钟|[卡机核路口位倍层台块张片秒天周月章节条页步个]"
COUNT = re.compile(rf"(?<![{_NUMERALS}\d.a-z])([{_NUMERALS}]{{1,5}}|\d{{1,3}} )({_MEASURES})")
NUMERAL = re.compile(f"[{_NUMERALS}]")
_COLLOQUIAL = {"1": "单", "2": "两双"}


def spellings() -> dict[str, list[str]]:
    """Map each spelling of a number before a measure word to all its spellings: 两 → 2, 二, 两, 双."""
    from cn2an import an2cn

    table: dict[str, list[str]] = {}
    for number in map(str, range(1, 1000)):
        same = [f"{number} ", an2cn(number), *_COLLOQUIAL.get(number, "")]
        table |= dict.fromkeys(same, same)
    return table
