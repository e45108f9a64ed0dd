"""A reply ready to paste into a ticket. It is for a customer, so it is made from public text alone."""

import re
from html import escape

from sqlalchemy import Connection

from indexer.scripts import in_script
from kb import answering
from kb.community.refusals import Invalid
from kb.database import Row
from kb.errors import NotFound
from kb.issues.linking import find_target
from kb.issues.views import ReadyReply
from kb.passage_rows import visible_passages
from kb.tables import passages, replies
from kb.verdicts import phrase
from kb.views import Language


def ready_reply(connection: Connection, target: str, language: Language, version: str | None, site: str) -> ReadyReply:
    """`site` goes before the link's path."""
    try:
        found = find_target(connection, target, staff=False)
    except NotFound:
        raise Invalid("That is not public or not here, so it can't be quoted to a customer.") from None
    row = _answering(connection, found.passage)
    answer = answering.compose(connection, row, answering.opening_quote(row), language, version, staff=False)
    link = site + (f"/{answer.issue}" if answer.issue else answer.url)
    quote = in_script(answer.quote, language)
    facts = [("cause", answer.cause), ("workaround", answer.workaround)]
    after = [
        phrase(name, language) + in_script(text, language) for name, text in facts if text and text not in answer.quote
    ]
    more = phrase("details", language)
    return ReadyReply(
        text="\n\n".join([answer.text, f"“{quote}”" if language == "en" else f"「{quote}」", *after, more + link]),
        markdown="\n\n".join(
            [
                _markdown(answer.text),
                "> " + _markdown(quote).replace("\n", "\n> "),
                *map(_markdown, after),
                f"{more}<{link}>" if site else f"{more}[{link}]({link})",
            ]
        ),
        html=f"<p>{_html(answer.text)}</p><blockquote>{_html(quote)}</blockquote>"
        + "".join(f"<p>{_html(line)}</p>" for line in after)
        + f'<p>{more}<a href="{escape(link)}">{escape(link)}</a></p>',
        link=link,
    )


def _answering(connection: Connection, row: Row) -> Row:
    """A thread's opening post only asks; what a customer needs is its accepted reply."""
    if row.kind != "thread" or row.reply_id or row.issue_status:
        return row
    accepted = visible_passages(False).where(passages.c.document_id == row.document_id, replies.c.accepted)
    return connection.execute(accepted.order_by(passages.c.id)).first() or row


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>&~|@#]|^[-+=]|(?<=^\d)[.)]", r"\\\g<0>", text, flags=re.MULTILINE)
    return escaped.replace("\n", "  \n")


def _html(text: str) -> str:
    return escape(text).replace("\n", "<br>")
