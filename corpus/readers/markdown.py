"""Markdown, with or without YAML or TOML front matter."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import yaml

from corpus import release_notes
from corpus.dates import parse_date
from corpus.fields import document_from
from corpus.files import File
from corpus.markup import plain_text, to_html
from corpus.model import Kind, Record, Unreadable, Withdrawal
from corpus.templates import without_directives

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=(?:#[^\n]*\n|\n)*+[\w-]+ ?:)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_TOML_FRONT_MATTER = re.compile(r"\+\+\+[ \t]*\n(.*?)\n\+\+\+[ \t]*(?:\n|\Z)", re.S)
_MARKS = re.compile(
    r"^#{1,6} \S|^ {0,3}(?:```|~~~)|^={3,}$|^\|? ?:?-{3,}:? ?\|"
    r"|\]\([^\s()]{1,500}\)|\*\*[^*\n]{1,200}\*\*|`[^`\n]{1,200}`",
    re.MULTILINE,
)
_FIRST_HEADING = re.compile(r"\s*+(# .{1,1000}|.{1,1000}\n={3,} *)(?:\n|\Z)")
_TEXT_FIELDS = ("title", "product", "version", "author", "category", "url", "license", "visibility")
_MAX_FRONT_MATTER = 2**16
_MAX_BRACKETS = 200  # the YAML parser slows with the square of their nesting


def recognises(file: File) -> bool:
    return bool(_FRONT_MATTER.match(file.head) or _TOML_FRONT_MATTER.match(file.head) or _MARKS.search(file.head))


def read(file: File) -> Iterator[Record]:
    body = re.sub(r"\A\s*\n", "", file.text(), count=1)
    matter: dict[str, Any] = {}
    if found := _FRONT_MATTER.match(body):
        matter, body = _front_matter(found[1]), body[found.end() :]
    elif found := _TOML_FRONT_MATTER.match(body):
        matter, body = _toml_front_matter(found[1]), body[found.end() :]
    if str(matter.get("draft")).lower() == "true" or str(matter.get("published")).lower() == "false":
        yield Withdrawal("", "draft")  # without an id, the file itself
        return
    # Other site generators use some of these names in their own ways, which must not fail the file.
    fields = {name: matter[name] for name in _TEXT_FIELDS if isinstance(matter.get(name), str)}
    stem = PurePosixPath(file.name).stem
    if heading := _FIRST_HEADING.match(body):
        title = plain_text(to_html(without_directives(heading[1]), "markdown"))
        # A changelog may start straight with its newest release.
        is_one_of_many = release_notes.opens_release(title) and release_notes.TITLE.search(stem)
        if not is_one_of_many and fields.setdefault("title", title) == title:
            body = body[heading.end() :]
    fields["title"] = fields.get("title") or stem
    fields |= {name: matter.get(name) for name in ("tags", "affected_versions", "fixed_versions")}
    document = document_from({**fields, "body": body})
    document.date = parse_date(matter.get("date"))
    kind = re.sub("[ -]", "_", str(matter.get("kind")).lower())
    document.kind = Kind(kind) if kind in tuple(Kind) else None
    yield document


def _front_matter(text: str) -> dict[str, Any]:
    if len(text) > _MAX_FRONT_MATTER or text.count("[") + text.count("{") > _MAX_BRACKETS:
        raise Unreadable("front matter is too long or nested too deeply")
    try:
        # The base loader keeps every value as written: version 2.10 must not become the number 2.1.
        values = yaml.load(text, yaml.BaseLoader)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise Unreadable("front matter with YAML aliases is not read; write the values out")
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"front matter is not valid YAML: {getattr(error, 'problem', error)}"
        raise Unreadable(cause, f"line {mark.line + 2}" if mark else "") from None
    return {str(name).lower(): value for name, value in values.items()} if isinstance(values, dict) else {}


def _toml_front_matter(text: str) -> dict[str, Any]:
    try:
        return {name.lower(): value for name, value in tomllib.loads(text, parse_float=str).items()}
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"front matter is not valid TOML: {error}") from None
