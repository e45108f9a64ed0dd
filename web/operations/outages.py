"""While the search engine or the database is down, say so."""

import logging

from flask import Flask, current_app, g
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ServiceUnavailable

from kb.errors import DatabaseUnavailable, Unavailable

_RETRY_SECONDS = 10

_log = logging.getLogger(__name__)  # the errors name servers, so they are not for the reader


def init_app(app: Flask) -> None:
    app.register_error_handler(Unavailable, _without_search)
    app.register_error_handler(DatabaseUnavailable, _without_database)
    handle = app.handle_user_exception

    def handle_even_without_database(error: Exception) -> ResponseReturnValue:
        """Other errors' pages read the database too, and Flask answers a handler's own failure with a 500."""
        try:
            return handle(error)
        except DatabaseUnavailable as outage:
            return _without_database(outage)

    app.handle_user_exception = handle_even_without_database  # type: ignore[method-assign, assignment]


def _without_search(error: Unavailable) -> ResponseReturnValue:
    _log.warning("%s", error)
    return _reply("search is unavailable for now; reading and posting still work")


def _without_database(error: DatabaseUnavailable) -> ResponseReturnValue:
    _log.error("request failed", exc_info=error)
    g.database_is_down = True
    return _reply("the site can't reach its database for now; check whether a change was saved before repeating it")


def _reply(message: str) -> ResponseReturnValue:
    return current_app.handle_http_exception(ServiceUnavailable(message, retry_after=_RETRY_SECONDS))
