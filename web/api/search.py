"""Searching, asking and suggesting."""

from typing import Any

from apiflask import APIBlueprint

from kb.views import Results
from web.api.openapi import replies
from web.api.routing import route
from web.api.schemas.parameters import AskParameters, SearchParameters, SuggestParameters
from web.api.schemas.responses import Suggestions
from web.context import current_base, current_site, is_staff
from web.middleware.access import for_readers

blueprint = APIBlueprint("search_api", __name__, tag="Search")

HITS = replies(Results, "Passages, best first. `answer` is always null, and `candidates` empty.", errors=[413])
ANSWER = replies(
    Results, "The answer, or else possible causes in `candidates`, or neither; and passages, best first.", errors=[413]
)
SUGGESTIONS = replies(Suggestions, "Pages to offer, best first.", errors=[413])


@route(blueprint, "GET", "/search", SearchParameters, "query", operation_id="search", responses=HITS)
def search(q: str, limit: int, offset: int, **filters: list[str]) -> dict[str, Any]:
    """Find passages"""
    return current_base().search(q, filters=filters, limit=limit, offset=offset, staff=is_staff()).as_json()


@route(blueprint, "POST", "/search", SearchParameters, "json_or_form", operation_id="searchByPost", responses=HITS)
@for_readers
def search_by_post(**parameters: Any) -> Any:
    """Find passages for a long query, such as a log"""
    return search(**parameters)


@route(blueprint, "GET", "/ask", AskParameters, "query", operation_id="ask", responses=ANSWER)
def ask(
    q: str, limit: int, offset: int, version: str | None = None, component: str | None = None, **filters: list[str]
) -> dict[str, Any]:
    """Answer a question"""
    results = current_base().ask(
        q, version=version, component=component, filters=filters, limit=limit, offset=offset, staff=is_staff()
    )
    current_site().searches.note_if_unanswered(q, results, filters, offset)
    return results.as_json()


@route(blueprint, "POST", "/ask", AskParameters, "json_or_form", operation_id="askByPost", responses=ANSWER)
@for_readers
def ask_by_post(**parameters: Any) -> Any:
    """Answer a long question, such as a log"""
    return ask(**parameters)


@route(blueprint, "GET", "/suggest", SuggestParameters, "query", operation_id="suggest", responses=SUGGESTIONS)
def suggest(q: str) -> Suggestions:
    """Suggest pages while someone types"""
    return Suggestions(current_base().suggest(q, staff=is_staff()))
