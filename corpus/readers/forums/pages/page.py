"""One saved page of a thread, and the tools for taking posts out of it."""

import re
from dataclasses import dataclass, field
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpus.model import Reply

_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)")
_CONTROLS = "script, style, button, form, iframe, svg, [hidden], [style*='display:none'], [style*='display: none']"


@dataclass(slots=True)
class Page:
    title: str
    posts: list[Reply]
    url: str | None = None
    site: str | None = None
    id: str | None = None  # the thread's, shared by its pages
    number: int = 1  # orders the pages of a thread; 1 has the opening post
    total_posts: int = 0  # in the whole thread, if the page says
    category: str | None = None
    tags: list[str] = field(default_factory=list)
    old_paths: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # causes


def own_address(tree: LexborHTMLParser, text: str) -> str | None:
    saved = _SAVED_FROM.search(text, 0, 2000)
    stated = attribute(tree, "link[rel=canonical]", "href"), attribute(tree, "meta[property='og:url']", "content")
    addresses = (*stated, saved[1] if saved else "")
    return next((address for address in addresses if re.match(r"https?://[\w.:-]+(/|$)", address)), None)


def attribute(scope: LexborHTMLParser | LexborNode, selector: str, name: str) -> str:
    node = scope.css_first(selector)
    return (node.attributes.get(name) or "") if node else ""


def words(scope: LexborHTMLParser | LexborNode, *selectors: str) -> str:
    """The first text that one of the selectors finds, trying them in order."""
    texts = (" ".join(node.text().split()) for selector in selectors for node in scope.css(selector))
    return next(filter(None, texts), "")


def content(body: LexborNode, base: str | None, furniture: str = "") -> str:
    """A post's HTML without the page's controls, and with addresses that work away from the page."""
    tree = LexborHTMLParser(f"<body>{body.inner_html}")
    for node in reversed(tree.css(", ".join(filter(None, (_CONTROLS, furniture))))):
        node.remove()
    for node in tree.css("img, a[href]"):
        # Images load lazily, so `src` is often a placeholder.
        names = ("href",) if node.tag == "a" else ("zoomfile", "file", "data-original", "data-src", "src")
        address = next(filter(None, map(node.attributes.get, names)), "")
        try:
            node.attrs[names[-1]] = urljoin(base or "", address)
        except ValueError:
            node.attrs[names[-1]] = ""
    return ((tree.body and tree.body.inner_html) or "").strip()
