"""The support desk: from a pasted ticket to a linked answer. Pasted text only ever travels in a POST."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from indexer.text.folding import language_of
from kb.support import actions
from kb.views import Hit
from web import links
from web.context import actor, current_base
from web.forms import form_page, showing_refusal
from web.middleware.access import for_staff
from web.pages.support.replies import LANGUAGES

blueprint = Blueprint("desk", __name__)

_SHOWN = 8


@blueprint.route("/desk", methods=["GET", "POST"])
@for_staff
def page() -> ResponseReturnValue:
    base, sent = current_base(), request.form
    text, version = sent.get("q", "").replace("\r\n", "\n").strip(), sent.get("version", "").strip()
    ticket, version = request.values.get("ticket", "").strip(), sent.get("chosen_version", version)
    # A chosen component outlasts linking and choosing a version, but not a new search, which may be for a new ticket.
    goes_on = any(name in sent for name in ("link", "unlink", "chosen_version"))
    component = sent.get("chosen_component", sent.get("component", "") if goes_on else "")
    with showing_refusal():
        if target := sent.get("link"):
            actions.link(base, actor(), ticket, target, text)
        elif link_id := sent.get("unlink", type=int):
            actions.unlink(base, actor(), link_id)
    results = base.ask(text, version=version, component=component, limit=2 * _SHOWN, staff=True) if text else None
    causes = results.candidates if results else []
    listed = {cause.issue or cause.url for cause in causes}
    hits: dict[str, Hit] = {}
    for hit in results.hits if results else ():
        if (hit.issue or hit.url) not in listed:
            hits.setdefault(hit.issue or hit.url, hit)
    return form_page(
        "issues/desk.html",
        text=text,
        ticket=ticket,
        version=version,
        component=component,
        results=results,
        hits=list(hits.values())[: _SHOWN - len(causes)],
        issues=base.issues.of_hits(list(hits.values()), staff=True),
        linked=actions.links(base, actor(), ticket=ticket) if ticket else [],
        reply_language=LANGUAGES.get(sent.get("language", "")) or language_of(text),
        reply_version=(results.version if results else version) or "",
    )


@blueprint.post("/links/<id:link_id>/remove")
@for_staff
def unlink(link_id: int) -> ResponseReturnValue:
    actions.unlink(current_base(), actor(), link_id)
    return links.go_back()
