"""Documents by kind, product, version and tag."""

from flask import Blueprint, render_template

from web.context import current_base, is_staff
from web.pages.paging import page_numbers
from web.pages.selection import Selection

blueprint = Blueprint("browse", __name__)

PAGE_SIZE = 20
LAST_PAGE = 1_000_000  # keeps a made-up page number within the database's integers


@blueprint.get("/browse")
def listing() -> str:
    selection = Selection.from_request("browse.listing", last_page=LAST_PAGE)
    found = current_base().browse(
        selection.filters, limit=PAGE_SIZE, offset=(selection.page - 1) * PAGE_SIZE, staff=is_staff()
    )
    pages = page_numbers(selection.page, found.total, PAGE_SIZE)
    return render_template("browse.html", selection=selection, listing=found, pages=pages)
