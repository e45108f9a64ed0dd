"""What staff do to issues and webhooks through the site: each act checks the role and is written to the audit log."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from indexer.folding import language_of
from kb.base import KnowledgeBase
from kb.community import audit, posts, writing
from kb.community.content import Content
from kb.community.people import User, require
from kb.issues import editing, reading, replying, webhooks
from kb.issues.editing import Fields
from kb.issues.views import Issue


def _act(base: KnowledgeBase, actor: User, action: str, detail: str, change: Callable[[Connection], int]) -> Issue:
    require(actor, "staff")
    with writing.publishing(base) as connection:
        issue = reading.issue(connection, change(connection), staff=True)
        audit.record(connection, actor, action, f"{issue.id} {detail}".strip(), issue.url)
    return issue


def create(base: KnowledgeBase, actor: User, fields: Fields, thread: str | None, staff_only: bool) -> Issue:
    return _act(base, actor, "create_issue", "", lambda one: editing.create(one, fields, thread, staff_only))


def edit(
    base: KnowledgeBase,
    actor: User,
    reference: str,
    fields: Fields,
    staff_only: bool = False,
    verified: bool | None = None,
    obsolete: str | None = None,
) -> Issue:
    def change(connection: Connection) -> int:
        if verified is not None or obsolete is not None:
            editing.review(connection, reference, verified, obsolete, staff_only)
        return editing.edit(connection, reference, fields, staff_only)

    marks = [f"{name}={value}" for name, value in (("verified", verified), ("obsolete", obsolete)) if value is not None]
    return _act(base, actor, "edit_issue", ", ".join([*fields, *marks]), change)


def merge(base: KnowledgeBase, actor: User, reference: str, into: str) -> Issue:
    return _act(base, actor, "merge_issue", f"← {reference}", lambda one: editing.merge(one, reference, into))


def split(base: KnowledgeBase, actor: User, reference: str, keys: Sequence[str]) -> Issue:
    return _act(base, actor, "split_issue", f"← {reference}", lambda one: editing.split(one, reference, keys))


def dismiss(base: KnowledgeBase, actor: User, reference: str, fix: str) -> Issue:
    return _act(base, actor, "dismiss_proposal", f"≠ {fix}", lambda one: editing.dismiss_proposal(one, reference, fix))


def answer_with(base: KnowledgeBase, actor: User, address: str, target: str) -> writing.Posted:
    """Post the ready reply for `target`, in the question's language and for its version."""
    require(actor, "staff")
    with base.database.read() as connection:
        question = posts.find(connection, actor, address).document
        language = language_of(f"{question.title} {question.lead}")
        reply = replying.ready_reply(connection, target, language, question.version, site="")
    return writing.answer(base, actor, address, Content(reply.markdown))


def add_webhook(base: KnowledgeBase, actor: User, url: str, form: str, secret: str | None) -> str:
    """Returns its secret."""
    require(actor, "admin")
    with base.database.write() as connection:
        number, secret = webhooks.add(connection, url, form, secret)
        audit.record(connection, actor, "webhooks", f"+ #{number} {form}")
    return secret


def remove_webhook(base: KnowledgeBase, actor: User, webhook_id: int) -> None:
    require(actor, "admin")
    with base.database.write() as connection:
        webhooks.remove(connection, webhook_id)
        audit.record(connection, actor, "webhooks", f"- #{webhook_id}")


def try_webhook(base: KnowledgeBase, actor: User, webhook_id: int) -> None:
    require(actor, "admin")
    with base.database.write() as connection:
        webhooks.queue(connection, {"event": "test"}, only=webhook_id)
