"""While the search engine is down, say so."""

import logging

from flask import Flask, current_app
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ServiceUnavailable

from kb.errors import Unavailable

_RETRY_SECONDS = 10


def init_app(app: Flask) -> None:
    app.register_error_handler(Unavailable, _unavailable)


def _unavailable(error: Unavailable) -> ResponseReturnValue:
    logging.getLogger(__name__).warning("%s", error)  # it names servers, so it is not for the reader
    reply = ServiceUnavailable(
        "search is unavailable for now; reading and posting still work", retry_after=_RETRY_SECONDS
    )
    return current_app.handle_http_exception(reply)
