"""A reply ready to paste into a ticket. It is for a customer, so it is made from public text alone."""

import re
from dataclasses import dataclass
from html import escape

from sqlalchemy import Connection

from corpus.releases.issue_facts import MAX_FACT
from corpus.text.markup import body_of, plain_text, to_html
from kb.db.database import Row
from kb.documents.addresses import url_of
from kb.documents.document_view import document_row
from kb.documents.passage_rows import answer_of_thread
from kb.documents.render_html import convert_within, render_local
from kb.errors import Invalid, NotFound
from kb.issues.derived.copied_text import GAP, normalised
from kb.issues.derived.extraction import is_record
from kb.issues.views import ReadyReply
from kb.search import answers
from kb.search.quoting import entries, formats, wording
from kb.search.quoting.leaves import paragraph
from kb.search.verdicts import phrase
from kb.support.ticket_links import find_target
from kb.views import Language

_ON_THIS_SITE = re.compile(r'(<(?:a|img) (?:[^<>]* )?(?:href|src)=")(?=/(?!/))')


@dataclass(slots=True)
class Draft:
    verdict: str
    entry: str  # as HTML; empty if nothing may be quoted
    facts: list[str]  # as HTML: the known issue's cause and workaround, where the entry lacks them
    language: Language
    path: str  # the path of the page that has the details
    passage: Row  # the passage that the reply was made from

    def html(self, entry: str) -> str:
        quoted = f"<blockquote>{entry}</blockquote>" if entry else ""
        return paragraph(self.verdict).html + quoted + "".join(self.facts)

    def posted(self) -> str:
        """The Markdown of an answer on this site. Its files lead to their own post, which decides who sees them."""
        source, body = url_of(self.passage.address, self.passage.anchor), body_of(self.entry)
        for link in body.css('a[href*="/uploads/"]'):
            link.attrs["href"] = source if (link.attrs["href"] or "").startswith("/") else link.attrs["href"]
        for image in body.css("img"):
            label = f'<a href="{escape(source)}">[{escape(image.attrs.get("alt") or "image")}]</a>'
            image.replace_with(next(body_of(label).iter()))
        return self.markdown(body.inner_html or "", "")

    def markdown(self, entry: str, site: str) -> str:
        link = f"<{site}{self.path}>" if site else f"[{self.path}]({self.path})"
        return f"{formats.markdown(self.html(entry))}\n\n{phrase('details', self.language)}{link}"


def ready_reply(connection: Connection, target: str, language: Language, version: str | None, site: str) -> ReadyReply:
    """Returns the reply as text, Markdown and HTML. `site` is the base URL for its links, and may be empty."""
    reply = draft(connection, target, language, version)
    link, more = site + reply.path, phrase("details", language)
    entry = _ON_THIS_SITE.sub(lambda tag: tag[1] + escape(site), reply.entry)
    quoted = formats.text(entry)
    # A quotation mark next to a command would be copied with it.
    if quoted and "\n" not in quoted and "<pre" not in entry:
        quoted = f"“{quoted}”" if language == "en" else f"「{quoted}」"
    return ReadyReply(
        text="\n\n".join(filter(None, [reply.verdict, quoted, *map(formats.text, reply.facts), more + link])),
        markdown=reply.markdown(entry, site),
        html=reply.html(entry) + f'<p>{more}<a href="{escape(link)}">{escape(link)}</a></p>',
        link=link,
    )


def draft(connection: Connection, target: str, language: Language, version: str | None) -> Draft:
    try:
        found = find_target(connection, target, staff=False)
    except NotFound:
        raise Invalid("That is not public or not here, so it can't be quoted to a customer.") from None
    row = found.passage
    if row.kind == "thread" and row.reply_id is None and not row.issue_status:
        row = answer_of_thread(connection, row.document_id, staff=False) or row
    answer = answers.compose(connection, row, "", language, version, staff=False)
    entry = _quoted(connection, row, found.anchor if row is found.passage else None, answer.workaround)
    verdict, said = answer.text, normalised(plain_text(entry))
    if row.kind == "thread" and not answer.issue:  # the usual verdict would repeat the asker's title
        verdict = phrase("replied" if entry else "discussed", language)
    facts = [
        _converted(_fact(phrase(name, language), text), language)
        for name, text in (("cause", answer.cause), ("workaround", answer.workaround))
        if text and normalised(text) not in said
    ]
    path = f"/{answer.issue}" if answer.issue else url_of(row.address, row.anchor)
    if found.anchor and not (answer.issue or row.reply_id):
        path = url_of(row.address, found.anchor)
    return Draft(verdict, _converted(entry, language), facts, language, path, row)


def _quoted(connection: Connection, row: Row, anchor: str | None, workaround: str | None) -> str:
    """Returns the HTML to quote. What one customer asked is never quoted to another."""
    if row.reply_id is None and row.kind == "thread":
        # A record that was made from the thread has only the plain start of the accepted reply as its workaround.
        reply = answer_of_thread(connection, row.document_id, staff=False) if workaround else None
        is_workaround = reply and normalised(workaround).startswith(normalised(reply.text[:MAX_FACT]))
        return _entry(connection, reply, None) if reply and is_workaround else ""
    # A tracker's report is in its reporter's words, and the page of a written record lacks its fields' labels.
    is_issue = row.reply_id is None and row.kind == "known_issue"
    if is_issue and (row.state or is_record(document_row(connection, row.address, staff=False))):
        return paragraph(row.title).html
    return _entry(connection, row, anchor)


def _entry(connection: Connection, row: Row, anchor: str | None) -> str:
    entry = entries.finished(connection, row, entries.load(connection, row, anchor=anchor), staff=False)
    return entry.html if entry else paragraph(GAP).html


def _fact(label: str, text: str) -> str:
    """Facts are plain text, but staff still mark code in them with backticks."""
    text = label + "\n" * text.startswith("```") + text + GAP * wording.leads_in(text)
    return render_local(to_html(text, "markdown")) if "`" in text else paragraph(text).html


def _converted(html: str, language: Language) -> str:
    convert_within(body := body_of(html), language)
    return body.inner_html or ""
