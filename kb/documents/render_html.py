"""Finish stored HTML for display: resolve links and images against what the site holds now, and colour code."""

import posixpath
import re
from functools import lru_cache
from html import escape, unescape
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborNode
from sqlalchemy import Connection, select

from corpus.text.anchors import heading_anchor
from indexer.text.chinese_script import in_script
from kb.db.database import Row
from kb.db.tables.content import attachments, documents
from kb.documents.addresses import address_of, document_is_visible, url_of

# The sanitiser wrote this HTML, so its spelling is known: lower case, double quotes, no < or " inside a value.
_LINK = re.compile(r'<a (?:[^>]*? )??href="([^"]*)"[^>]*>')
_IMAGE = re.compile(r"<img\b[^>]*>")
_CODE = re.compile(r'<pre\b([^>]*)><code class="language-([^"]+)">([^<]*)</code>')
_UPLOAD = re.compile(r"/uploads/[0-9a-f]{32}")
_ON_THIS_SITE = re.compile(rf"{_UPLOAD.pattern}|/d/[a-z2-7]{{12}}(?:#.*)?")
_MAX_COLOURED = 20_000  # characters
_MAX_LINKS = 2000
_LITERAL = {"pre", "code", "kbd", "textarea", "script"}
_converted = lru_cache(4096)(in_script)


def render_posts(connection: Connection, row: Row, posts: list[str], staff: bool) -> list[str]:
    whole = "".join(posts)
    files: dict[str, str] = {}  # "" for one that this reader may not open
    restricted = set()
    if "<img" in whole or "<a " in whole:
        query = select(*attachments.c["id", "reference", "staff_only"]).where(attachments.c.document_id == row.id)
        for number, reference, staff_only in connection.execute(query):
            files[reference] = f"{url_of(row.address)}/files/{number}" if staff or not staff_only else ""
            restricted |= {reference} if staff_only else set()
    targets = _targets(connection, row, {unescape(href) for href in _LINK.findall(whole)}, staff) | files
    return [_rendered(html, targets, files, restricted) for html in posts]


def render_local(html: str) -> str:
    """Render a comment or a preview, which has no attachments and no relative links to imported documents."""
    return _rendered(html, {}, {}, set())


def convert_within(element: LexborNode, script: str) -> None:
    """Put an element's text in a Chinese script. Code and editable text stay as written."""
    pending = [element]
    while pending:
        node = pending.pop()
        if node.tag == "-text" and not (text := node.text_content or "").isascii():
            node.replace_with(_converted(text, script))
        elif node.tag not in _LITERAL:
            pending.extend(node.iter(include_text=True))


def _rendered(html: str, targets: dict[str, str], files: dict[str, str], restricted: set[str]) -> str:
    def lock(reference: str) -> str:
        return '<span class="staff-file"></span>' if reference in restricted else ""

    def link(found: re.Match[str]) -> str:
        target = targets.get(href := unescape(found[1]), href)
        return lock(href) + (found[0] if target == href else f'<a href="{escape(target)}">' if target else "<a>")

    def image(found: re.Match[str]) -> str:
        source, text = (_attribute(found[0], name) for name in ("src", "alt"))
        if files.get(source) or _UPLOAD.fullmatch(source):
            return f'{lock(source)}<img src="{files.get(source, source)}" alt="{escape(text)}" loading="lazy">'
        # Loading a remote image would tell its host who reads what.
        label = escape(f"[{text or posixpath.basename(source.partition('?')[0])[:60] or 'image'}]")
        if source in restricted:
            return lock(source) + label
        remote = source.startswith(("http://", "https://"))
        return f'<a href="{escape(source)}" rel="nofollow noopener noreferrer">{label}</a>' if remote else label

    html = _CODE.sub(_coloured, _IMAGE.sub(image, _LINK.sub(link, html)))
    return html.replace("<table>", '<div class="table-scroll"><table>').replace("</table>", "</table></div>")


def _attribute(tag: str, name: str) -> str:
    found = re.search(f' {name}="([^"]*)"', tag)
    return unescape(found[1]) if found else ""


def _targets(connection: Connection, row: Row, hrefs: set[str], staff: bool) -> dict[str, str]:
    """Maps each relative link to another imported document, to the old site, or to "" if it leads nowhere."""
    if row.source is None:  # written on this site
        return {}
    relative = {href for href in hrefs if not re.match(r"[a-z][a-z0-9+.-]*:|//", href, re.IGNORECASE)}
    relative = {href for href in relative if not _ON_THIS_SITE.fullmatch(href)}
    here = posixpath.dirname(f"{row.source}/{row.key}")
    guesses = {href: _guesses(here, unquote(urlsplit(href).path)) for href in sorted(relative)[:_MAX_LINKS]}
    wanted = {address for each in guesses.values() for address in each}
    query = select(documents.c.address).where(documents.c.address.in_(wanted), document_is_visible(staff))
    present = set(connection.scalars(query)) if wanted else set()
    origin = row.details.get("url") or ""
    targets = dict.fromkeys(relative, "")
    for href, addresses in guesses.items():
        fragment = unquote(href.partition("#")[2])
        anchor = heading_anchor(fragment) if fragment else ""
        if address := next((one for one in addresses if one in present), None):
            targets[href] = url_of(address, anchor)
        elif href.startswith("#"):
            targets[href] = f"#{anchor}"
        elif origin.startswith(("http://", "https://")):
            targets[href] = urljoin(origin, href)
    return targets


def _guesses(folder: str, path: str) -> list[str]:
    """Returns the addresses that a link may mean. A path such as /a.md may start at any folder above this one."""
    folders = [folder]
    while path.startswith("/") and len(folders) < 6 and (above := posixpath.dirname(folders[-1])) != folders[-1]:
        folders.append(above)
    full = [posixpath.normpath(f"{one}/{path.lstrip('/')}") for one in folders] if path else []
    return [address_of(*posixpath.split(one)) for one in full]


def _coloured(block: re.Match[str]) -> str:
    attributes, language, code = block.groups()
    if len(code) > _MAX_COLOURED:
        return block[0]
    marked = (
        attributes.replace('class="', 'class="highlight ')
        if 'class="' in attributes
        else f'{attributes} class="highlight"'
    )
    return f'<pre{marked}><code class="language-{language}">{_highlight(language.lower(), code)}</code>'


@lru_cache(2048)
def _highlight(language: str, escaped: str) -> str:
    from pygments import formatters, highlight, lexers, util

    try:
        lexer = lexers.get_lexer_by_name(language)
    except util.ClassNotFound:
        return escaped
    return str(highlight(unescape(escaped), lexer, formatters.HtmlFormatter(nowrap=True)))
