"""A WordPress export (WXR). It holds drafts and protected posts in full, so only what is published passes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from html import unescape
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element

from corpus.dates import parse_date
from corpus.files import File
from corpus.kinds import kind_of
from corpus.model import Document, Notice, Outcome, Record, Reply, Withdrawal
from corpus.readers.publishing.wordpress_markup import post_html
from corpus.readers.toolkit.addresses import old_path, site_of
from corpus.readers.toolkit.faults import one_record
from corpus.readers.toolkit.html_building import title_text
from corpus.readers.toolkit.people import display_name
from corpus.readers.toolkit.replies import by_date
from corpus.readers.toolkit.xml_elements import child_text, root_of, xml_elements

_MARK = re.compile(r"""=\s*["']https?://wordpress\.org/export/|<wp:(?:wxr_version|post_id|status)>""")


def recognises(file: File) -> bool:
    return root_of(file) == "rss" and bool(_MARK.search(file.head))


def read(file: File) -> Iterator[Record]:
    # No Snapshot: an export of one author, category or month looks just like a whole one.
    site: str | None = None
    names: dict[str, str] = {}
    for found in xml_elements(file, "link", "wp:author", "item"):
        if isinstance(found, Notice):
            yield found
            continue
        place, element = found
        if element.tag == "item":
            yield from one_record(_records(element, site, names), place)
        elif element.tag == "wp:author":
            names[child_text(element, "wp:author_login")] = child_text(element, "wp:author_display_name")
        else:
            site = site or site_of((element.text or "").strip())


def _records(item: Element, site: str | None, names: dict[str, str]) -> Iterator[Record]:
    post_type, url = child_text(item, "wp:post_type"), child_text(item, "link")
    if not (own := child_text(item, "wp:post_id") or child_text(item, "guid") or url):
        raise KeyError("wp:post_id")
    if not post_type:
        raise KeyError("wp:post_type")
    if post_type not in ("post", "page"):
        yield Notice(Outcome.LEFT_OUT, "neither a post nor a page")
    elif child_text(item, "wp:status") != "publish":
        yield Withdrawal(own, "unpublished post", site)
    elif item.findtext("wp:post_password"):
        yield Withdrawal(own, "password-protected post", site)
    else:
        body, was_cut = post_html(child_text(item, "content:encoded"))
        if was_cut:
            yield Notice(Outcome.LEFT_OUT, "restricted part of a post", f"post {own}")
        login = child_text(item, "dc:creator")
        post = Document(
            title=title_text(child_text(item, "title")),
            body=body,
            markup="html",
            id=own,
            site=site,
            date=_date(item, "wp:post_date"),
            author=display_name(names.get(login) or login),
            tags=_terms(item, "post_tag", "tag"),
            category=next((name for name in _terms(item, "category") if name not in ("Uncategorized", "未分类")), None),
            url=url or None,
            old_paths=old_paths(url, post_type, own),
        )
        yield from _add_comments(post, item)
        # With comments and no kind, a post would be taken for a thread.
        post.kind = kind_of(replace(post, replies=[]), [], "") if post.replies else None
        yield post


def old_paths(url: str, post_type: str, own: str) -> list[str]:
    """The permalink, and the address by number that works whatever the permalinks are."""
    address = urlsplit(url)
    paths = [old_path(url)] if address.path.strip("/") and not address.query else []
    return paths + ([f"/?{'page_id' if post_type == 'page' else 'p'}={own}"] if own.isdecimal() else [])


def _add_comments(post: Document, item: Element) -> Iterator[Notice]:
    for position, comment in enumerate(item.findall("wp:comment"), 1):
        own = child_text(comment, "wp:comment_id") or str(position)
        if child_text(comment, "wp:comment_type") not in ("", "comment"):
            yield Notice(Outcome.LEFT_OUT, "pingback, trackback or editor's note")
        elif child_text(comment, "wp:comment_approved") != "1":
            post.hidden_replies.append(own)
            yield Notice(Outcome.LEFT_OUT, "unapproved comment")
        else:
            reply = Reply(
                id=own,
                body=post_html(child_text(comment, "wp:comment_content"))[0],
                markup="html",
                author=display_name(unescape(child_text(comment, "wp:comment_author"))),
                date=_date(comment, "wp:comment_date"),
                parent=child_text(comment, "wp:comment_parent"),
            )
            post.replies.append(reply)
    post.replies = by_date(post.replies)


def _date(element: Element, name: str) -> datetime | None:
    return parse_date(child_text(element, f"{name}_gmt")) or parse_date(child_text(element, name))


def _terms(item: Element, *domains: str) -> list[str]:
    terms = (term for term in item.findall("category") if term.get("domain", "category") in domains)
    return list(dict.fromkeys(unescape(term.text.strip()) for term in terms if term.text))
