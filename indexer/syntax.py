"""The little search syntax there is: "phrases", -exclusions and filters. Everything else is text."""

import re
from dataclasses import dataclass, field

from indexer import pasted_logs
from indexer.analysis import key_of
from indexer.folding import HAN

_QUOTED = r'["“「＂]([^"“”「」＂]+)["”」＂]'
_SYNTAX = re.compile(
    rf"(?<!\S)(?P<facet>kind|tag|product|version)[:：](?:{_QUOTED}|([^\s:/]\S*))"
    # -110, --no-fusion and short options such as -rf or -O2 are things that people search for.
    rf"|(?<!\S)(?P<minus>-)(?:{_QUOTED}|([{HAN}]\S*|[A-Za-z][\w.+#-]{{2,}})(?!\S))"
    rf"|(?<![A-Za-z0-9(=\[]){_QUOTED}",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Request:
    text: str
    phrases: list[str] = field(default_factory=list)  # keys
    exclusions: list[str] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)


def parse(query: str) -> Request:
    if pasted_logs.is_log(query):
        return Request(pasted_logs.essence(query))
    request = Request("")

    def take(found: re.Match[str]) -> str:
        value = found[found.lastindex or 0]
        if found["facet"]:
            request.filters.setdefault(found["facet"].lower(), []).append(value)
            return " "
        if key := key_of(value):
            (request.exclusions if found["minus"] else request.phrases).append(key)
        return " " if found["minus"] else found[0]

    request.text = _SYNTAX.sub(take, query).strip()
    return request
