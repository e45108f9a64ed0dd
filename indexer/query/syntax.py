"""Parse the search syntax: "phrases", -exclusions and filters. Everything else is text."""

import re
from dataclasses import dataclass, field

from indexer.query import pasted_logs, tickets
from indexer.query.tickets import Part, Role
from indexer.text.analysis import key_of
from indexer.text.folding import HAN, without_invisibles

_QUOTED = r'["“「＂]([^"“”「」＂]+)["”」＂]'
_SYNTAX = re.compile(
    rf"(?<!\S)(?P<facet>kind|tag|product|version)[:：](?:{_QUOTED}|([^\s:/]\S*))"
    # -110, --no-fusion and short options such as -rf or -O2 are things that people search for.
    rf"|(?<!\S)(?P<minus>-)(?:{_QUOTED}|([{HAN}]\S*|[A-Za-z][\w.+#-]{{2,}})(?!\S))"
    rf"|(?<![A-Za-z0-9(=\[]){_QUOTED}",
    re.IGNORECASE,
)
_OWN_VERSION = re.compile(
    r"(?:(?:我[们們]?|客[户戶]|[线線]上|目前|[当當]前|[现現]在)的?(?:[在正使]{0,2}[用跑装裝]的?|版本|[环環]境){1,2}[是为為:：]?"
    r"|\b(?:I'm|I am|we're|we are|customer is) (?:on|using|running)|\b(?:I|we) (?:use|run)|\b(?:my|our) version is)"
    r" ?(?P<name>[A-Za-z]{2,20} ??)??v?(?P<version>\d{1,4}(?:\.\d{1,4}){2})(?![.\d]\d)(?: ?版本?)?",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Request:
    parts: list[Part]
    phrases: dict[str, str] = field(default_factory=dict)  # as typed, by their keys
    exclusions: list[str] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)
    version: str | None = None  # The version that the asker runs. It is not searched for, as answers seldom name it.
    component: str | None = None  # The asker has said that the fault is in this one.
    other_than: int | None = None  # a document to leave out

    @property
    def is_ticket(self) -> bool:
        return len(self.parts) > 1

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)

    @property
    def gist(self) -> str:
        """The text with its most telling parts first, for a model that reads only the start."""
        return " ".join(part.text for part in tickets.by_worth(self.parts))


def plain(text: str) -> Request:
    """Make a request of one line of text, with no syntax."""
    return Request([Part(text, Role.TITLE, 0)])


def parse(query: str) -> Request:
    request, query = Request([]), without_invisibles(query)
    own = _OWN_VERSION.search(query)
    if own and key_of(rest := f"{query[: own.start()]} {own['name'] or ''} {query[own.end() :]}"):
        request.version, query = own["version"], rest
    if pasted_logs.is_pasted(query):
        request.parts = tickets.take_apart(query)
        return request

    def take(found: re.Match[str]) -> str:
        value = found[found.lastindex or 0]
        if found["facet"]:
            request.filters.setdefault(found["facet"].lower(), []).append(value)
            return " "
        if (key := key_of(value)) and found["minus"]:
            request.exclusions.append(key)
        elif key:
            request.phrases[key] = value
        return " " if found["minus"] else found[0]

    request.parts = plain(tickets.without_politeness(_SYNTAX.sub(take, query)).strip()).parts
    return request
