"""The home page."""

from flask import Blueprint, render_template

from web.context import current_base, is_staff

blueprint = Blueprint("home", __name__)

NEWEST = 6


@blueprint.get("/")
def index() -> str:
    base = current_base()
    listing = base.browse(limit=NEWEST, staff=is_staff())
    if not listing.total:
        return render_template("first_run.html")
    return render_template("home.html", listing=listing, examples=base.examples())
