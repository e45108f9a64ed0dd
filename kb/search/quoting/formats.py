"""Write an entry's HTML as plain text and as Markdown."""

import re
from typing import Any

from markdownify import MarkdownConverter

from corpus.text.markup import body_of, text_of
from kb.search.quoting.leaves import ancestry

_SYNTAX = re.compile(r"[\\`*_\[\]<>&~|@#]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)]", re.MULTILINE)


def text(html: str) -> str:
    """Items get their numbers or bullets, since steps refer to each other by number."""
    body = body_of(html)
    for parent in body.css("ul, ol"):
        start = parent.attributes.get("start") or ""
        bullet = "· " if any(one.tag == "li" for one in ancestry(parent)) else "- "
        for number, item in enumerate(parent.iter(), int(start) if re.fullmatch("[0-9]{1,9}", start) else 1):
            first = item.first_child
            if first := first.first_child if first and first.tag == "p" else first:
                first.insert_before(f"{number}. " if parent.tag == "ol" else bullet)
    for cell in body.css("td + *, th + *"):
        cell.insert_before(" | ")
    return text_of(body)


def markdown(html: str) -> str:
    return _CONVERTER.convert(html).strip()


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """The library would leave "@name", which notifies someone when it is posted."""
        return _SYNTAX.sub(r"\\\g<0>", text)

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """The library's fence is always three backticks, which the code itself may hold."""
        code = el.get_text().strip("\n")
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
        language = "".join(el.code.get("class", [])).removeprefix("language-") if el.code else ""
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n"


_CONVERTER = _Converter(heading_style="atx", bullets="-", table_infer_header=True)
