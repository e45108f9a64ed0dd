"""Load a passage's entry, cut it to size, and finish it as its document's page would."""

import re

from sqlalchemy import Connection, select

from corpus.text.markup import plain_text
from kb.db.database import Row
from kb.db.tables.content import documents, sources
from kb.documents.addresses import url_of
from kb.documents.passage_rows import html_of_post
from kb.documents.render_html import render_posts
from kb.issues.derived import copied_text
from kb.search.quoting import formats, wording
from kb.search.quoting.extent import MAX_ENTRY, Extent, extent_of
from kb.search.quoting.leaves import Leaf, html_of, introductions, paragraph
from kb.views import AnswerEntry

_MARKER = 8  # characters for a leaf's line end and its bullet or number
_MARKUP = 8  # A leaf's HTML counts for one character in this many, which bounds links and images too.
# The sanitiser wrote the HTML, so a tag holds no other angle bracket, and a value holds no quotation mark.
_TAG = re.compile(r"<[^<>]*>")
_ANCHORING = re.compile(r' id="[^"]*"| class="more"')


def load(connection: Connection, row: Row, words: str = "", anchor: str | None = None, heading: str = "") -> Extent:
    """`row` comes from `visible_passages`. An entry never leaves that passage's post, so it is just as visible."""
    extent = extent_of(row, html_of_post(connection, row), words, anchor, heading)
    if row.reply_id and any(map(_is_quotation, extent.leaves)):
        _leave_out_the_asker(connection, row, extent)
    focus = extent.leaves[extent.focus]
    if len(focus.text) > MAX_ENTRY and "<pre" not in focus.html and not extent.cells:
        # An endless paragraph has no other blocks than its passages.
        before = [] if focus.text.startswith(row.text) else [paragraph(copied_text.GAP)]
        after = [] if focus.text.endswith(row.text) else [paragraph(copied_text.GAP)]
        extent.leaves[extent.focus : extent.focus + 1] = [*before, paragraph(row.text, focus.items), *after]
        extent.focus, extent.is_cut = extent.focus + len(before), True
    return extent


def _is_quotation(leaf: Leaf) -> bool:
    return leaf.html.startswith("<blockquote")


def _leave_out_the_asker(connection: Connection, row: Row, extent: Extent) -> None:
    """A reply may begin by quoting the question, and one customer's words are not for another."""
    html = connection.scalar(select(documents.c.html).where(documents.c.id == row.document_id))
    asked, focus = copied_text.normalised(plain_text(html or "")), extent.leaves[extent.focus]

    def is_copied(leaf: Leaf) -> bool:
        shared = copied_text.shared_pieces(leaf.text, asked)
        return _is_quotation(leaf) and 2 * len(shared) > len(copied_text.pieces_of(leaf.text))

    if own := [leaf for leaf in extent.leaves if not is_copied(leaf)]:
        extent.leaves, extent.focus = own, own.index(focus) if focus in own else 0


def says_more(extent: Extent, quote: str, section: str) -> bool:
    """Whether the entry has more than the quote and its headings, if only a link or a code block's layout."""
    said = "".join(quote.split())
    body = [leaf for leaf in extent.leaves if not (leaf.role == "heading" and leaf.text in section)]
    return extent.is_cut or any(
        "".join(leaf.text.split()) not in said or re.search("<(?:a|img|pre)[ >]", leaf.html) for leaf in body
    )


def finished(connection: Connection, row: Row, extent: Extent, staff: bool) -> AnswerEntry | None:
    """Returns None if not even one block fits."""
    kept = _fitting(extent)
    if all(extent.leaves[n].role == "heading" for n in kept) and len(kept) < len(extent.leaves):
        return None
    leaves = []
    for n, leaf in enumerate(extent.leaves):
        if n in kept:
            leaves.append(leaf)
        elif n == 0 or n - 1 in kept:
            leaves.append(paragraph(copied_text.GAP))
    if leaves[-1].role != "code" and wording.leads_in(leaves[-1].text) and "<img" not in leaves[-1].html:
        leaves.append(paragraph(copied_text.GAP))  # The source itself breaks off here.
    html = _TAG.sub(lambda tag: _ANCHORING.sub("", tag[0]), html_of(leaves))
    query = select(*documents.c["id", "address", "key", "details"], sources.c.name.label("source")).outerjoin(sources)
    document = connection.execute(query.where(documents.c.id == row.document_id)).one()
    (html,) = render_posts(connection, document, [html], staff)
    html = html.replace('<a href="#', f'<a href="{url_of(row.address)}#')
    return AnswerEntry(
        formats.text(html), formats.markdown(html), html, extent.is_cut or len(kept) < len(extent.leaves)
    )


def _fitting(extent: Extent) -> set[int]:
    """Choose the leaves to keep: the focus and what it stands under, then those after it, then those before."""
    leaves, focus = extent.leaves, extent.focus
    kept: set[int] = set()
    room = MAX_ENTRY

    def keep(n: int) -> bool:
        nonlocal room
        size = 0 if n in kept else max(len(leaves[n].text) + _MARKER, len(leaves[n].html) // _MARKUP)
        if size > room:
            return False
        kept.add(n)
        room -= size
        return True

    for n in (focus, 0, *introductions(leaves, focus)):
        keep(n)
    # The blocks just before the focus are likely to set its conditions, so they get a share before the rest.
    for n in range(focus - 1, -1, -1):
        if room - len(leaves[n].text) < MAX_ENTRY // 2 or not keep(n):
            break
    for side in (range(focus + 1, len(leaves)), range(focus - 1, -1, -1)):
        all(map(keep, side))
    for n in sorted(kept - {focus}, reverse=True):
        announces = leaves[n].role == "heading" or wording.leads_in(leaves[n].text)
        if n > focus and announces and n + 1 < len(leaves) and n + 1 not in kept:
            kept.remove(n)
    return kept
