"""Addresses that imported threads had on their old forum lead to their pages here."""

from flask import request, url_for

from web.context import current_base, is_staff


def new_url() -> str | None:
    """Where the requested address has moved to, if anywhere."""
    # Some forums name a thread in the query string; on others it only holds a page number or tracking.
    for path in dict.fromkeys([request.full_path.removesuffix("?"), request.path]):
        if address := current_base().moved_to(path, staff=is_staff()):
            return url_for("documents.page", address=address)
    return None
