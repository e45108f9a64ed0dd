"""Posts from the WordPress REST API: one object, or an array of them."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from corpus import damaged_json
from corpus.dates import parse_date
from corpus.files import File
from corpus.model import Document, Kind, Notice, Outcome, Record, Withdrawal

_RENDERED = re.compile(r'"(?:guid|title)"\s*:\s*\{\s*"rendered"')
_BLOCK_END = re.compile(r"(</(p|h[1-6]|pre|li)>)")


def recognises(file: File) -> bool:
    return file.head.startswith(("[", "{")) and bool(_RENDERED.search(file.head))


def read(file: File) -> Iterator[Record]:
    value, repaired = damaged_json.load(file.text())
    if repaired:
        yield Notice(Outcome.REPAIRED, damaged_json.REPAIRED)
    for number, post in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            yield _record(post)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            yield Notice(Outcome.SKIPPED, f"not a whole WordPress post ({error})", f"post {number}")


def _record(post: dict[str, Any]) -> Record:
    site = urlsplit(post.get("link") or "").netloc or None
    if post.get("status", "publish") != "publish":
        return Withdrawal(str(post["id"]), "unpublished post", site)
    if post["content"].get("protected"):
        return Withdrawal(str(post["id"]), "password-protected post", site)
    embedded = post.get("_embedded", {})
    return Document(
        title=html.unescape(re.sub("<[^<>]*>", "", post["title"]["rendered"])),
        body=_with_opening_tags(post["content"]["rendered"]),
        markup="html",
        id=str(post["id"]),
        site=site,
        kind=Kind.ARTICLE,
        date=parse_date(post.get("date_gmt")),
        author=next((author.get("name") for author in embedded.get("author", [])), None),
        tags=[html.unescape(term["name"]) for terms in embedded.get("wp:term", []) for term in terms],
        url=post.get("link"),
    )


def _with_opening_tags(content: str) -> str:
    """Scrapers strip opening tags but miss the JSON-escaped closing ones, which still tell each block's kind."""
    if re.search("<[a-z]", content) or not _BLOCK_END.search(content):
        return content
    *parts, rest = _BLOCK_END.split(content)
    blocks = []
    for text, tag in zip(parts[::3], parts[2::3], strict=True):
        # Of a stripped image, only the quotes of its empty description are left.
        lines = [line for line in text.strip().split("\n") if line.strip() != '""']
        inner = "\n".join(lines) if tag == "pre" else "<br>".join(filter(str.strip, lines))
        block = "p" if tag[0] == "h" and inner.endswith("。") else tag
        blocks.append(f"<{block}>{inner}</{block}>")
    return "\n".join(blocks) + rest
