"""Find how far a passage's entry reaches in the stored HTML of its post."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from selectolax.lexbor import LexborNode

from corpus.text.anchors import anchors_in
from corpus.text.blocks import Cell, find_blocks
from corpus.text.markup import body_of, text_of
from kb.db.database import Row
from kb.search.quoting import wording
from kb.search.quoting.leaves import (
    LISTS,
    MINOR_HEADING,
    WRAPPERS,
    Item,
    Leaf,
    ancestry,
    heading_level,
    leaves_of,
    own_leaves,
    paragraph,
)

MAX_ENTRY = 4000  # characters of text
_PASSAGE_BLOCKS = 8  # A passage has at most this many blocks.
_LONG_LIST = 12  # A bulleted list with more items than this is a catalogue, not the answer to one question.
_REACH = 500  # Blocks that are further than this from the passage would be cut anyway.
_CREDITS = re.compile(r"(?:\s(?:@(?:<a [^<>]*>)?[\w-]+|(?:<a [^<>]*>)?(?:#\d+|@[\w-]+))(?:</a>)?){1,30}(?=</p>$)")


@dataclass(slots=True)
class Extent:
    """A whole entry, before it is cut to size."""

    leaves: list[Leaf]
    focus: int = 0  # the leaf that was asked about
    cells: list[Cell] | None = None  # if it is a table row
    anchor: str | None = None  # where it is, if the passage's own anchor is in another entry
    is_cut: bool = False


def extent_of(row: Row, html: str, words: str, anchor: str | None, asked: str) -> Extent:
    """A passage may run over several entries. Some of its `words`, or the `anchor` of a block, say which is meant.

    A section whose heading was `asked` about is not narrowed to one of its items or errors.
    """
    body, words = body_of(html), words.strip().partition("\n")[0]
    node = _locate(body, html, anchor or row.anchor, words) or _locate(body, html, row.anchor, words)
    if node is None:  # A document without text has only its title.
        return Extent([paragraph(row.text)])
    if node.tag == "tr":
        return _table_row(node, row.cells)
    # Readers' comments follow a post, and are no part of what it says.
    blocks = [block for block in _blocks(body) if not _is_comment(block) or block.mem_id == node.mem_id]
    around = {one.mem_id for one in ancestry(node)}
    around |= {child.mem_id for child in node.iter()}  # A list of terms is a wrapper, and so not among the blocks.
    at = next((n for n, block in enumerate(blocks) if block.mem_id in around), 0)
    if _is_comment(node):
        leaves = leaves_of([node])
    elif row.reply_id:
        leaves = leaves_of(blocks[max(at - _REACH, 0) : at + _REACH])
    elif row.item_class and not heading_level(node):
        leaves = _release_item(blocks, at, node)
    else:
        leaves = _topic(blocks, at, node, asked)
    inside = [n for n, leaf in enumerate(leaves) if any(one.mem_id == node.mem_id for one in ancestry(leaf.node))]
    focus = next((n for n in inside if words in leaves[n].text), inside[0] if inside else 0)
    is_elsewhere = all(one.id != row.anchor for leaf in leaves for one in ancestry(leaf.node))
    return Extent(leaves or [paragraph(row.text)], focus, anchor=node.id if is_elsewhere else None)


def _locate(body: LexborNode, html: str, anchor: str, words: str) -> LexborNode | None:
    """Returns the passage's block that holds the words, or else its first."""
    if (start := html.find(f' id="{anchor}"')) < 0:
        return None
    first = None
    for name in anchors_in(html[html.rfind("<", 0, start) : start + 20_000])[:_PASSAGE_BLOCKS]:
        node = body.css_first('[id="{}"]'.format(name.replace("\\", "\\\\")))
        if node is None or (first and "more" not in (node.attributes.get("class") or "")):
            break
        if not words:
            return node
        first = first or node
        for block in node.iter() if node.tag in (*LISTS, "dl") else [node]:
            if words in text_of(block):
                return block
    return first


def _blocks(parent: LexborNode) -> Iterator[LexborNode]:
    for node in parent.iter():
        yield from _blocks(node) if node.tag in WRAPPERS else [node]


def _is_comment(node: LexborNode) -> bool:
    return node.tag == "blockquote" and "comment" in (node.attributes.get("class") or "")


def _release_item(blocks: list[LexborNode], at: int, node: LexborNode) -> list[Leaf]:
    """The headings and labels above it only sort the items, and the verdict says as much."""
    depth = sum(one.tag == "li" for one in ancestry(node))
    leaves = [_without_credits(leaf, depth) for leaf in leaves_of([node])]
    return _completed(leaves, blocks, at + 1) if not depth or _next_element(node) is None else leaves


def _topic(blocks: list[LexborNode], at: int, node: LexborNode, asked: str) -> list[Leaf]:
    items = [one for one in ancestry(node) if one.tag == "li"]
    start, end = _section(blocks, at)
    heading = blocks[start : start + 1] if heading_level(blocks[start]) else []
    is_section = any(text == asked or wording.is_question(text) for text in map(text_of, heading))
    if items and not is_section and _stands_alone(items[-1]):
        inner = next((item for item in items if wording.starts_a_record(text_of(item))), items[-1])
        outer = [leaf for item in reversed(items[items.index(inner) + 1 :]) for leaf in own_leaves(item)]
        leaves = [*leaves_of(heading), *_lead_in(blocks[at]), *outer, *leaves_of([inner])]
        return _completed(leaves, blocks[:end], at + 1) if _next_element(inner) is None else leaves
    if not is_section:
        start, end = _record(blocks, start, end, at)
    first, end = max(start, at - _REACH), min(end, at + _REACH)
    return _completed(leaves_of([*blocks[start : min(start + 1, first)], *blocks[first:end]]), blocks, end)


def _without_credits(leaf: Leaf, depth: int) -> Leaf:
    """Take a release-note item out of its `depth` lists, and drop the ticket numbers and names that end it."""
    html = _CREDITS.sub("", leaf.html)
    text = leaf.text if html == leaf.html else text_of(body_of(html))
    return replace(leaf, html=html, text=text, items=leaf.items[depth:])


def _section(blocks: list[LexborNode], at: int) -> tuple[int, int]:
    """The blocks from the heading that names a topic up to the next. Headings such as 原因 only divide a topic."""
    start, level, part_level, is_asked, is_solved = 0, 0, 0, False, False
    for n, block in enumerate(blocks):
        if not (own := heading_level(block)):
            continue
        text = text_of(block)
        if wording.names_a_part(text):
            part = wording.part_opened_by(text)
            if not (part == "symptom" and is_solved) and (own >= level or level == MINOR_HEADING):
                part_level, is_solved = min(part_level or own, own), is_solved or part == "remedy"
                continue
        elif not wording.is_question(text) and ((is_asked and own > level > 1) or own > part_level > 0):
            continue
        if n > at:
            return start, n
        start, level, part_level, is_asked, is_solved = n, own, 0, wording.is_question(text), False
    return start, len(blocks)


def _record(blocks: list[LexborNode], start: int, end: int, at: int) -> tuple[int, int]:
    """Narrow a section that lists several errors without headings to the paragraphs about one."""
    starts = [
        n
        for n in range(start, end)
        if blocks[n].tag == "p"
        and wording.starts_with_error_code(blocks[n].text())
        and not (n > start and wording.is_bare_label(text_of(blocks[n - 1])))
    ]
    if len(starts) < 2:
        starts = [] if heading_level(blocks[start]) else [n for n in range(start, end) if blocks[n].tag == "hr"]
    return max([start, *(n for n in starts if n <= at)]), min([end, *(n for n in starts if n > at)])


def _stands_alone(item: LexborNode) -> bool:
    if wording.starts_a_record(text := text_of(item)):
        return True
    is_long = item.parent is not None and item.parent.tag == "ul" and len(list(item.parent.iter())) > _LONG_LIST
    return is_long and not wording.part_opened_by(text.partition("\n")[0])


def _completed(leaves: list[Leaf], blocks: list[LexborNode], end: int) -> list[Leaf]:
    """If the leaves end by announcing something, add it: the next block, or the sub-sections that follow."""
    if not (leaves and leaves[-1].role == "prose" and wording.leads_in(leaves[-1].text) and end < len(blocks)):
        return leaves
    if not (level := heading_level(blocks[end])):
        return leaves + leaves_of([blocks[end]])
    if level <= next(filter(None, map(heading_level, reversed(blocks[:end]))), 0):
        return leaves
    following = blocks[end : end + _REACH]
    stop = next((n for n, block in enumerate(following) if 0 < heading_level(block) < level), len(following))
    return leaves + leaves_of(following[:stop])


def _next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    return following.next if following and following.tag == "-text" else following


def _lead_in(node: LexborNode) -> list[Leaf]:
    """The paragraph that announces a list or a table."""
    before = node.prev.prev if node.prev and node.prev.tag == "-text" else node.prev
    return leaves_of([before]) if before and before.tag == "p" and wording.leads_in(before.text()) else []


def _table_row(row: LexborNode, stored: list[Cell] | None) -> Extent:
    """A row is listed cell by cell, since a table has no room for code blocks in Markdown, or on a phone."""
    table = next(one for one in ancestry(row) if one.tag == "table")
    if stored is None:  # A very long row is stored without its cells.
        blocks = find_blocks(body_of(table.html or ""), False)
        stored = next((block.cells for block in blocks if block.node.id == row.id), None)
    cells = [(name, value) for name, value in stored or [("", text_of(row))]]
    written = {" ".join(text_of(cell).split()): cell.inner_html for cell in row.iter()}
    leaves = [Leaf(leaf.html, leaf.text) for leaf in _lead_in(table)]
    for n, (name, value) in enumerate(cells):
        label, text = (f"<strong>{escape(name)}</strong>: ", f"{name}: {value}") if name else ("", value)
        leaves.append(Leaf(label + (written.get(value) or escape(value)), text, items=(Item(0, "ul", n),)))
    return Extent(leaves, len(leaves) - len(cells), cells)
