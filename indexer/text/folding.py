"""Map Traditional, full-width and look-alike characters to one spelling each (滿 → 满), without changing offsets."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Literal

HAN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"  # kana and hangul are cut the same way

# PDF extraction gives these radicals for the characters that they look like. NFKC doesn't know them.
_RADICALS = (
    "⺁厂⺇几⺌小⺎兀⺏尢⺐尢⺒巳⺓幺⺛旡⺜日⺝月⺟母⺠民⺢水⺤爪⺧牛⺩王⺬示⺮竹⺲网⺶羊⺸羊⺻聿⺼月⻁虎⻂衣⻃西⻄西⻅见⻆角⻇角⻉贝⻊足"
    "⻋车⻑長⻒長⻓长⻔门⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫齐⻬齐⻭齿⻮齿⻯龙⻰龙⻱龟⻲龟⻳龟"
)
_SAME_WORD = "帐账著着妳你牠它’'‘'"  # spellings that OpenCC keeps apart and writers mix
# OpenCC's tables end at the second of each pair, but the segmenter and the word lists know the first: 用户, 集群, 什么.
_USUAL_SPELLINGS = "户戶群羣么幺峰峯脱脫税稅秘祕悦悅兑兌抬擡皂皁蜕蛻囱囪"
_TO_STORED = str.maketrans(_USUAL_SPELLINGS[::2], _USUAL_SPELLINGS[1::2])
_COMPATIBILITY_RANGES = [(0xA0, 0xA1), (0x2000, 0x200B), (0x2460, 0x2469), (0x2F00, 0x3001), (0xF900, 0xFAFF)]
_HAN_RUN = re.compile(f"[{HAN}]+")
_ENGLISH = re.compile(r"\b(?:the|is|are|does|do|why|how|what|which|of|to|in|on|a|with)\b", re.IGNORECASE)
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")  # Web pages put these inside words to allow line breaks.
_FULL_WIDTH = range(0xFF01, 0xFF5F)
_SENTENCE_MARKS = "！？；，"  # These are not folded, since their half-width forms also occur inside code


def opencc_table(name: str) -> dict[str, list[str]]:
    text = (files("opencc") / "dictionary" / f"{name}.txt").read_text("utf-8")
    return {key: values for key, *values in map(str.split, text.splitlines())}


@cache
def _table() -> list[int]:
    """Map code points to folded ones. It is a list, because `str.translate` is slow on keys that a dict lacks."""
    codes = [*_FULL_WIDTH, *(code for start, end in _COMPATIBILITY_RANGES for code in range(start, end))]
    step = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in codes if chr(code) not in _SENTENCE_MARKS}
    for name in ("TWVariantsRev", "HKVariantsRev", "TSCharacters"):
        step |= {key: values[0] for key, values in opencc_table(name).items()}
    for pairs in (_RADICALS, _SAME_WORD):
        step |= dict(zip(pairs[::2], pairs[1::2], strict=True))
    table = list(range(0x10000))
    for char in step:
        chain = [char]
        while (following := step.get(chain[-1], chain[-1])) not in chain and len(following) == 1:
            chain.append(following)
        # The mappings can form a cycle (么 → 幺 → 么); all of them then take one spelling.
        circle = chain[chain.index(following) :] if following in chain else chain[-1:]
        table += range(len(table), ord(char) + 1)
        table[ord(char)] = ord(min(circle))
    usual = {stored: code for code, stored in _TO_STORED.items()}
    return [usual.get(code, code) for code in table]


def fold(text: str) -> str:
    """Letter case is kept, since it separates the words of an identifier."""
    return text if text.isascii() else text.translate(_table())


def stored_fold(text: str) -> str:
    """Like `fold`, in the spelling of keys that the database holds, such as labels. That spelling must never change."""
    return fold(text).translate(_TO_STORED)


def without_invisibles(text: str) -> str:
    return INVISIBLE.sub("", text)


@cache
def _plain_letters() -> dict[int, str]:
    decomposed = {
        code: unicodedata.normalize("NFD", chr(code)) for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
    }
    return {code: letters[0] for code, letters in decomposed.items() if letters[0].isascii()}


def unaccented(text: str) -> str:
    """café → cafe. Offsets are unchanged."""
    return text if text.isascii() else text.translate(_plain_letters())


@cache
def _script_only() -> tuple[frozenset[str], frozenset[str]]:
    traditional = {key for key, values in opencc_table("TSCharacters").items() if key not in values}
    simplified = {key for key, values in opencc_table("STCharacters").items() if key not in values}
    return frozenset(traditional), frozenset(simplified)


def language_of(text: str) -> Literal["en", "zh-Hans", "zh-Hant"]:
    han = "".join(_HAN_RUN.findall(text))
    # Chinese around a pasted log is still Chinese; one Chinese name in an English sentence is not.
    if not han or len(han) <= 2 * len(_ENGLISH.findall(text)):
        return "en"
    traditional, simplified = (sum(map(script.__contains__, han)) for script in _script_only())
    return "zh-Hant" if traditional > simplified else "zh-Hans"
