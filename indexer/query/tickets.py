"""Take a ticket apart as an engineer reads it: what happened, the error, the set-up, and what is only politeness."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from indexer.query import pasted_logs
from indexer.text import ticket_wording as wording
from indexer.text.folding import fold

MAX_TEXT = 2000  # This many characters of a ticket are searched for.
_MAX_LINE = 600
_MAX_TITLE = 120


class Role(Enum):
    TITLE = auto()  # a question of one line, or a ticket's subject
    STORY = auto()  # what was done and what happened
    ERROR = auto()
    FRAME = auto()  # a function near the top of a stack
    CODE = auto()  # code, commands, settings and their output
    SETUP = auto()  # machines and versions
    CONTRAST = auto()  # what was expected, or what does work


class Part(NamedTuple):
    text: str
    role: Role
    line: int  # Lines are counted from the first that says something.


_LABELS = {
    Role.TITLE: wording.TITLE_LABEL,
    Role.CONTRAST: wording.EXPECTATION_LABEL,
    Role.SETUP: wording.SETUP_LABEL,
    Role.STORY: wording.STORY_LABEL,
}
_CLAUSE = re.compile(r"(?:\([^()]{0,80}\)|[^，。；！？,.;!?]|[,.;!?](?! |$))+.?")
# When a ticket is too long, parts are kept in this order.
_WORTH = [Role.TITLE, Role.STORY, Role.ERROR, Role.FRAME, Role.CODE, Role.CONTRAST, Role.SETUP]


def without_politeness(text: str) -> str:
    """Blank out greetings and pleas, unless the text says nothing else."""
    kept = _blanked(text)
    return kept if any(map(str.isalnum, kept)) else text


def _blanked(text: str) -> str:
    for found in wording.POLITENESS.finditer(fold(text)):
        text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return text


def by_worth(parts: list[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: _WORTH.index(part.role))


def take_apart(ticket: str) -> list[Part]:
    parts = list(dict.fromkeys(_parts(ticket)))
    kept, room = set(), MAX_TEXT
    for part in by_worth(parts):
        if len(part.text) < room:
            kept.add(part)
            room -= len(part.text) + 1
    return [part for part in parts if part in kept] or [Part(ticket[:MAX_TEXT], Role.STORY, 0)]


def _parts(ticket: str) -> Iterator[Part]:
    lines = list(_lines(wording.FORM_MARKUP.sub(" ", ticket)))
    in_log = pasted_logs.telling_lines([text for text, _ in lines])
    number = 0
    for n, (text, under) in enumerate(lines):
        if n in in_log:
            text, is_frame = in_log[n]
            found = [(text, Role.FRAME if is_frame else Role.ERROR)] if text else []
        elif under is Role.CODE or (
            wording.CODE.search(text[:_MAX_LINE].rstrip()) and len(pasted_logs.CHINESE.findall(text)) < 5
        ):
            found = [(text[:_MAX_LINE], Role.CODE)]
        else:
            text = _blanked(pasted_logs.without_circumstances(text[:_MAX_LINE])).strip()
            is_title = under is Role.TITLE or (number == 0 and under is Role.STORY and _is_subject(text))
            found = [(text, Role.TITLE)] if is_title else [(one, _role(one, under)) for one in _CLAUSE.findall(text)]
        if found := [(text, role) for text, role in found if any(map(str.isalnum, text))]:
            yield from (Part(text.strip(), role, number) for text, role in found)
            number += 1


def _lines(ticket: str) -> Iterator[tuple[str, Role]]:
    """Yield each line without its form heading, and the role that the heading or a code fence gives it."""
    section, fenced = Role.STORY, False
    for line in filter(str.strip, ticket.splitlines()):
        if wording.FENCE.match(line.lstrip()) and len(wording.FENCE.findall(line)) == 1:
            fenced = not fenced
            continue
        role = Role.CODE if fenced else section
        if not fenced and (heading := _form_heading(line)):
            role, line = heading
            section = Role.STORY if line.strip() else role  # A heading with its value beside it covers that line only.
        if line.strip():
            yield line, role
            section = Role.STORY if section is Role.TITLE else section


def _form_heading(line: str) -> tuple[Role, str] | None:
    """If the line opens with a heading of a form, return the role that it gives, and the rest of the line."""
    label = wording.LABEL.match(fold(line[:200]))
    name = wording.name_in(label)
    role = next((role for role, pattern in _LABELS.items() if pattern.fullmatch(name)), None)
    return (role, line[label.end() :]) if label and role else None


def _is_subject(line: str) -> bool:
    return (
        len(line) <= _MAX_TITLE and not wording.MACHINES.search(fold(line)) and not line.endswith(tuple(":：，,。.;；"))
    )


def _role(clause: str, under: Role) -> Role:
    if under is not Role.STORY:
        return under
    folded = fold(clause)
    return (
        Role.CONTRAST
        if wording.CONTRAST.search(folded)
        else Role.SETUP
        if wording.MACHINES.search(folded)
        else Role.STORY
    )
