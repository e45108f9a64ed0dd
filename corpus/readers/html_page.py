"""A saved web page, or a fragment of HTML."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from selectolax.lexbor import LexborHTMLParser

from corpus.dates import parse_date
from corpus.files import File
from corpus.model import Document, Record

_PAGE = re.compile(r"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(?:!doctype html|html|head|body|meta|title)\b", re.I | re.S)
_FRAGMENT = re.compile(r"<(?:h[1-6]|p|div|article|section|table|ul)\b", re.IGNORECASE)
_FURNITURE = "nav, aside, footer, form, script, style, [hidden], [role=navigation], [role=contentinfo], .ad, .ads"


def recognises(file: File) -> bool:
    # Markdown often opens with a centred logo in HTML.
    return bool(_PAGE.match(file.head) or (_FRAGMENT.match(file.head) and not re.search(r"(?m)^#+ ", file.head)))


def read(file: File) -> Iterator[Record]:
    text = file.text()
    page = LexborHTMLParser(text)
    heading, tab = page.css_first("h1"), page.css_first("title")
    title = next((name for node in (heading, tab) if node and (name := node.text().strip())), "")
    published = page.css_first('meta[property="article:published_time"]')
    canonical = page.css_first('link[rel="canonical"]')
    if heading:
        heading.decompose()
    while node := page.css_first(_FURNITURE):
        node.decompose()
    content = page.css_first("main, [role=main]") or page.css_first("article") or page.body
    yield Document(
        title=title or PurePosixPath(file.name).stem,
        body=(content.inner_html if content else None) or "",
        markup="html",
        date=parse_date(published.attributes.get("content")) if published else None,
        url=canonical.attributes.get("href") if canonical else None,
        original=text,
    )
