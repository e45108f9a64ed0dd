"""Take HTML apart into leaves, the blocks that an entry may be cut between, and put leaves together again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from corpus.text.markup import BLOCK_TAGS, lines_of, plain_text, rows_of, text_of
from kb.search.quoting import wording

LISTS = ("ul", "ol")
WRAPPERS = ("div", "section", "details", "figure", "dl")
_HEADING_TAGS = {f"h{level}": level for level in range(1, 7)}
_HEADING_ANCHOR = re.compile(r"(?:r-\w+-)?h-")
_TABLE_ROWS = 15
MINOR_HEADING = 7  # the level of a bold line, a "Q:" line or a term


class Item(NamedTuple):
    """A list item that a leaf is in."""

    parent: int  # identifies its list
    tag: str  # of its list
    number: int


@dataclass(slots=True, eq=False)
class Leaf:
    html: str
    text: str
    role: Literal["heading", "prose", "code"] = "prose"
    items: tuple[Item, ...] = ()  # outermost first
    literals: Sequence[str] = ()  # the code in it
    node: LexborNode | None = None  # the element that it is, or is the loose text of


def paragraph(text: str, items: tuple[Item, ...] = ()) -> Leaf:
    return Leaf("<p>" + escape(text).replace("\n", "<br>") + "</p>", text, items=items)


def heading_level(node: LexborNode) -> int:
    """Returns 0 for other blocks. A paragraph that the import took for a heading has a heading's anchor."""
    is_minor = node.tag == "dt" or _HEADING_ANCHOR.match(node.id or "")
    return _HEADING_TAGS.get(node.tag or "", MINOR_HEADING if is_minor else 0)


def ancestry(node: LexborNode | None) -> Iterator[LexborNode]:
    """Yields the node, then the elements around it."""
    while node is not None and node.tag != "body":
        yield node
        node = node.parent


def leaves_of(nodes: Iterable[LexborNode]) -> list[Leaf]:
    return [leaf for node in nodes for leaf in _leaves(node, _items_around(node)) if leaf.text or "<img" in leaf.html]


def own_leaves(item: LexborNode) -> list[Leaf]:
    """The leaves of a list item that come before its first inner list."""
    around, own = _items_around(item), []
    for child in item.iter(include_text=True):
        if child.tag in LISTS:
            break
        own.append(child)
    return [leaf for leaf in _children(item, own, around) if leaf.text]


def _items_around(node: LexborNode) -> tuple[Item, ...]:
    items: list[Item] = []
    for one in ancestry(node):
        if one.tag == "li" and (parent := one.parent):
            place = [child.mem_id for child in parent.iter()].index(one.mem_id) if parent.tag == "ol" else one.mem_id
            items.insert(0, _item(parent, place))
    return tuple(items)


def _item(parent: LexborNode, place: int) -> Item:
    start = parent.attributes.get("start") or ""
    first = int(start) if re.fullmatch("[0-9]{1,9}", start) else 1
    return Item(parent.mem_id, "ol" if parent.tag == "ol" else "ul", first + place)


def _leaves(node: LexborNode, items: tuple[Item, ...]) -> Iterator[Leaf]:
    if node.tag in LISTS:
        for place, child in enumerate(node.iter()):
            yield from _leaves(child, (*items, _item(node, place)))
    elif node.tag in ("li", "dd", *WRAPPERS):
        yield from _children(node, node.iter(include_text=True), items)
    elif node.tag == "table" and len(rows_of(node)) > _TABLE_ROWS + 1 and not node.css_first("[rowspan]"):
        # A long table can be cut too, if each part has the column names.
        header, *rows = (row.html or "" for row in rows_of(node))
        for start in range(0, len(rows), _TABLE_ROWS):
            html = f"<table>{header}{''.join(rows[start : start + _TABLE_ROWS])}</table>"
            yield Leaf(html, plain_text(html), "prose", items, (), node)
    elif heading_level(node):
        # An entry is shown inside other pages and messages, whose outline it must leave alone.
        inner = re.sub("</?(?:strong|b)>", "", node.inner_html or "")
        yield Leaf(f"<p><strong>{inner}</strong></p>", text_of(node), "heading", items, _literals([node]), node)
    else:
        role: Literal["code", "prose"] = "code" if node.tag == "pre" else "prose"
        yield Leaf(node.html or "", text_of(node), role, items, _literals([node]), node)


def _children(parent: LexborNode, children: Iterable[LexborNode], items: tuple[Item, ...]) -> Iterator[Leaf]:
    for is_block, group in groupby(children, lambda child: child.tag in BLOCK_TAGS):
        run = list(group)
        if is_block:
            yield from (leaf for child in run for leaf in _leaves(child, items))
        else:
            html = "".join(child.html or "" for child in run).strip()
            yield Leaf(f"<p>{html}</p>", "\n".join(lines_of(run)), "prose", items, _literals(run), parent)


def _literals(nodes: list[LexborNode]) -> list[str]:
    return [text_of(code) for node in nodes if node.tag != "-text" for code in node.css("pre, code, kbd")]


def html_of(leaves: Iterable[Leaf]) -> str:
    """Join the leaves, inside their lists. Steps keep their numbers when earlier ones are left out."""
    html: list[str] = []
    before: Sequence[Item] = ()
    for leaf in (*leaves, Leaf("", "")):
        shared = sum(old == new for old, new in zip(before, leaf.items, strict=False))
        closed, opened = before[shared:], leaf.items[shared:]
        html += [f"</li></{item.tag}>" for item in reversed(closed)]
        tags = [f'<ol start="{item.number}"><li>' if item.tag == "ol" else "<ul><li>" for item in opened]
        if closed and opened and closed[0].parent == opened[0].parent:
            html[-1], tags[0] = "</li>", "<li>"
        html += [*tags, leaf.html]
        before = leaf.items
    return "".join(html)


def introductions(leaves: list[Leaf], n: int) -> list[int]:
    """The leaves that lead up to leaf `n`, nearest first: its lead-in, and the items and lead-ins of its lists."""
    found = []
    items = leaves[n].items
    if n and leaves[n - 1].items == items and (leaves[n].role == "code" or wording.leads_in(leaves[n - 1].text)):
        found.append(n - 1)
    for depth in range(len(items), 0, -1):
        item = items[depth - 1]
        found.append(next(m for m, leaf in enumerate(leaves) if item in leaf.items))
        first = next(m for m, leaf in enumerate(leaves) if any(one.parent == item.parent for one in leaf.items))
        # Careless indentation leaves a lead-in in the item before those that it announces.
        for m in range(found[-1] - 1, max(first - 2, -1), -1):
            ends_an_item = len(leaves[m].items) == depth and leaves[m + 1].items[:depth] != leaves[m].items
            if m < first or (ends_an_item and wording.leads_in(leaves[m].text)):
                found.append(m)
                break
    return [m for m in dict.fromkeys(found) if m != n and leaves[m].role != "code"]
