"""Recognise a web page, and work on its tree."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from corpus.model import Unreadable

PAGE_START = re.compile(
    r"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|meta|title)\b", re.IGNORECASE | re.DOTALL
)
_MAX_DEPTH = 10_000  # far above any real page's, since many never close their blocks
_BLOCK = re.compile(r"<(/?)(?:div|section|blockquote|[uod]l)\b", re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def check_nesting(html: str, limit: int = _MAX_DEPTH) -> None:
    """Call before parsing, which takes time that grows with the square of the nesting."""
    depth = 0
    for closing in _BLOCK.findall(html):
        depth = max(depth - 1, 0) if closing else depth + 1
        if depth > limit:
            raise Unreadable(f"a page nested more than {limit:,} deep")


def is_hidden(node: LexborNode) -> bool:
    return bool(_HIDDEN_STYLE.search(node.attributes.get("style") or ""))


def one_line(node: LexborNode) -> str:
    return " ".join(node.text().split())


def ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    """Starting with the node itself."""
    while node is not None:
        yield node
        node = node.parent


def remove_all(nodes: list[LexborNode]) -> None:
    """Given in document order. Inner nodes go first, since a removed node's descendants can't be touched."""
    for node in reversed(list({node.mem_id: node for node in nodes}.values())):
        node.decompose()
