"""A document's page, and the text that it was imported from."""

from flask import Blueprint, Response, render_template

from web.context import current_base, is_staff

blueprint = Blueprint("documents", __name__, url_prefix="/d")


@blueprint.get("/<address>")
def page(address: str) -> str:
    base = current_base()
    document = base.document(address, staff=is_staff())
    return render_template("document.html", document=document, related=base.related(address, staff=is_staff()))


@blueprint.get("/<address>/original")
def original(address: str) -> Response:
    # Plain text whatever the format was: an original is not sanitised.
    text = current_base().original(address, staff=is_staff())
    return Response(text, mimetype="text/plain", headers={"X-Robots-Tag": "noindex"})
