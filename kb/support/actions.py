"""What a support team does, by page, API or command."""

from indexer.text.folding import language_of
from kb.accounts.roles import User, require
from kb.community import posts, writing
from kb.community.content import Content
from kb.context import Context
from kb.errors import Invalid
from kb.issues.derived import quotations
from kb.issues.views import Link, ReadyReply
from kb.support import ticket_links
from kb.views import Language


def link(context: Context, actor: User, ticket: str, target: str, query: str | None = None) -> Link:
    """Link a ticket to an answer. From now on, searching for `query` finds that answer."""
    require(actor, "staff")
    with context.publishing() as connection:
        link_id = ticket_links.add(connection, ticket, target, query, actor.name or None)
        return ticket_links.listed(connection, link_id=link_id)[0]


def unlink(context: Context, actor: User, link_id: int) -> None:
    require(actor, "staff")
    with context.publishing() as connection:
        ticket_links.remove(connection, link_id)


def links(context: Context, actor: User, *, ticket: str | None = None, target: str | None = None) -> list[Link]:
    require(actor, "staff")
    with context.database.read() as connection:
        return ticket_links.listed(connection, ticket, target)


def reply(context: Context, target: str, language: Language, version: str | None = None) -> ReadyReply:
    """Returns a reply for a customer. It needs no permission, since it is made from public text."""
    from kb.support import ready_replies  # loads ranking, which other work can do without

    with context.database.read() as connection:
        return ready_replies.ready_reply(connection, target, language, version, context.settings.base_url or "")


def answer_with(context: Context, actor: User, address: str, target: str) -> writing.Posted:
    """Post the ready reply for `target`, in the question's language and for its version."""
    from kb.support import ready_replies

    require(actor, "staff")
    with context.publishing() as connection:
        question = posts.find(connection, actor, address).document
        language = language_of(f"{question.title} {question.lead}")
        reply = ready_replies.draft(connection, target, language, question.version)
        if reply.passage.document_id == question.id:
            raise Invalid("That answer comes from this very thread.")
        body = reply.posted()
        posted = writing.add_answer(connection, actor, address, Content(body))
        quotations.add(connection, int(posted.id), body, reply.passage.address, reply.passage.issue_id)
    return posted
