"""A document's page, its attachments, and the text that it was imported from."""

from io import BytesIO
from pathlib import PurePath

from flask import Blueprint, Response, render_template, send_file

from web.context import current_base, is_staff

blueprint = Blueprint("documents", __name__, url_prefix="/d")

# Formats that cannot hold script. SVG can, so it is a download like everything else.
IMAGE_TYPES = {
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
}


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


@blueprint.get("/<address>/files/<int(max=2147483647):number>")
def attachment(address: str, number: int) -> Response:
    name, content = current_base().attachment(address, number, staff=is_staff())
    image_type = IMAGE_TYPES.get(PurePath(name).suffix.lower())
    return send_file(
        BytesIO(content),
        mimetype=image_type or "application/octet-stream",
        as_attachment=image_type is None,
        download_name="".join(filter(str.isprintable, name)) or "attachment",
        max_age=0,  # its document may be withdrawn or made staff-only
    )
