"""Named fields, from a native record or front matter, as a Document. Wrong types get a clear message."""

import re
from base64 import b64decode
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar, cast

from corpus.dates import parse_date
from corpus.model import Attachment, Comment, Document, Kind, Reply, Unreadable

T = TypeVar("T", bound=str)


class _Fields:
    def __init__(self, values: object) -> None:
        if not isinstance(values, Mapping):
            raise Unreadable("expected an object with named fields")
        self._values = {str(name).lower(): value for name, value in values.items() if value not in (None, "")}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str) -> str | None:
        if (value := self._values.get(name)) is None or isinstance(value, str):
            return value
        if isinstance(value, list | dict | bool):
            raise Unreadable(f'"{name}" must be text')
        return str(value)

    def choice(self, name: str, *allowed: T) -> T | None:
        if name not in self._values:
            return None
        value = re.sub(r"[ -]", "_", str(self._values[name]).strip().lower())
        if value not in allowed:
            raise Unreadable(f'"{name}" must be one of {", ".join(allowed)}')
        return allowed[allowed.index(value)]

    def words(self, name: str) -> list[str]:
        if (value := self._values.get(name)) is None:
            return []
        items = value if isinstance(value, list | dict) else re.split("[,，、;；]", str(value))
        names = (item.get("name") if isinstance(item, dict) else item for item in items)
        return [word for name in names if isinstance(name, str | int | float) and (word := str(name).strip())]

    def texts(self, name: str) -> list[str]:
        value = self._values.get(name, [])
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def attachment(self) -> Attachment:
        try:
            data = b64decode(self.text("data") or "", validate=True)
        except ValueError:
            raise Unreadable('an attachment\'s "data" must be Base64') from None
        return Attachment(self.text("reference") or "", self.text("name") or "file", data)

    def number(self, name: str) -> int:
        value = (self.text(name) or "0").removesuffix(".0")  # as pandas writes a column with gaps
        if not re.fullmatch(r"-?\d{1,9}", value):
            raise Unreadable(f'"{name}" must be a whole number')
        return int(value)

    def flag(self, name: str) -> bool:
        return self.choice(name, "true", "false") == "true"

    def date(self) -> datetime | None:
        if "date" not in self._values:
            return None
        if not (moment := parse_date(self._values["date"])):
            raise Unreadable('"date" is not a date; write it as 2024-03-31')
        return moment

    def each(self, name: str) -> list["_Fields"]:
        value = self._values.get(name, [])
        if not isinstance(value, list):
            raise Unreadable(f'"{name}" must be a list')
        return [_Fields(item) for item in value]

    def comments(self) -> list[Comment]:
        return [Comment(one.text("text") or "", one.text("author"), one.date()) for one in self.each("comments")]


def document_from(values: Any) -> Document:
    fields = _Fields(values)
    if missing := {"title", "body"} - {str(name).lower() for name in values}:
        raise Unreadable(f'"{max(missing)}" is missing')
    replies = [_reply(reply, number) for number, reply in enumerate(fields.each("replies"), 1)]
    if len({reply.id for reply in replies}) < len(replies):
        raise Unreadable('two replies have the same "id"')
    return Document(
        title=fields.text("title") or "",
        body=fields.text("body") or "",
        markup="html" if fields.choice("markup", "markdown", "html") == "html" else "markdown",
        id=fields.text("id"),
        site=fields.text("site"),
        kind=fields.choice("kind", *Kind),
        product=fields.text("product"),
        version=fields.text("version"),
        date=fields.date(),
        author=fields.text("author"),
        tags=fields.words("tags"),
        category=fields.text("category"),
        url=fields.text("url"),
        license=fields.text("license"),
        visibility="staff" if fields.choice("visibility", "public", "staff") == "staff" else "public",
        visibility_is_stated="visibility" in fields,
        votes=fields.number("votes"),
        state=cast(Any, fields.choice("state", "open", "closed", "fixed")),
        affected_versions=fields.words("affected_versions"),
        fixed_versions=fields.words("fixed_versions"),
        duplicate_of=fields.text("duplicate_of"),
        old_paths=fields.texts("old_paths"),
        attachments=[one.attachment() for one in fields.each("attachments")],
        original=fields.text("original"),
        comments=fields.comments(),
        replies=replies,
    )


def _reply(fields: _Fields, number: int) -> Reply:
    return Reply(
        id=fields.text("id") or str(number),
        body=fields.text("body") or "",
        markup="html" if fields.choice("markup", "markdown", "html") == "html" else "markdown",
        author=fields.text("author"),
        date=fields.date(),
        accepted=fields.flag("accepted"),
        votes=fields.number("votes"),
        parent=fields.text("parent"),
        visibility="staff" if fields.choice("visibility", "public", "staff") == "staff" else "public",
        comments=fields.comments(),
    )
