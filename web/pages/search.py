"""The results page."""

from contextlib import suppress

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kb.errors import NotFound
from kb.issues.queries import REFERENCE
from kb.views import MAX_DEPTH
from web import links
from web.context import current_base, current_site, is_staff
from web.middleware.access import for_readers
from web.pages.paging import page_numbers
from web.pages.selection import Selection

blueprint = Blueprint("search", __name__)

PAGE_SIZE = 10


@blueprint.route("/search", methods=["GET", "POST"])
@for_readers
def results() -> ResponseReturnValue:
    base = current_base()
    selection = Selection.from_request("search.results", last_page=MAX_DEPTH // PAGE_SIZE)
    if not selection.query:
        return render_template("search_start.html", examples=base.examples())
    if len(selection.query) <= len("KB-123456789") and REFERENCE.match(selection.query):
        with suppress(NotFound):
            return links.go_to(base.issues.get(selection.query, staff=is_staff()).url)
    offset = (selection.page - 1) * PAGE_SIZE
    found = base.ask(
        selection.query,
        version=selection.my_version or None,
        component=selection.component or None,
        filters=selection.filters,
        limit=PAGE_SIZE,
        offset=offset,
        staff=is_staff(),
    )
    current_site().searches.note_if_unanswered(selection.query, found, selection.filters, offset)
    # With `more`, the total is a lower bound: a full page may have another after it.
    reachable = found.total
    if found.more and len(found.hits) == PAGE_SIZE:
        reachable = max(reachable, selection.page * PAGE_SIZE + 1)
    pages = page_numbers(selection.page, min(reachable, MAX_DEPTH), PAGE_SIZE)
    issues = base.issues.of_hits(found.hits, staff=is_staff())
    return render_template("search.html", selection=selection, results=found, pages=pages, issues=issues)
