"""Failures become JSON for programs and a helpful page for people."""

from typing import Any

from apiflask import APIFlask, HTTPError
from flask import Response, render_template, request
from werkzeug.exceptions import HTTPException

from kb.errors import KnowledgeBaseError, NotFound, TooLarge
from web.api.responses import json_response
from web.pages import moved


def init_app(app: APIFlask) -> None:
    app.register_error_handler(KnowledgeBaseError, _knowledge_base_error)
    app.register_error_handler(HTTPError, _api_error)
    app.register_error_handler(HTTPException, _http_error)  # Flask logs any other exception and sends it here as a 500


def _knowledge_base_error(error: KnowledgeBaseError) -> Response:
    if isinstance(error, NotFound):
        return _respond(404, str(error))
    if isinstance(error, TooLarge):
        return _respond(413, str(error))
    raise error  # meant for the operator, and may name files: it goes to the log


def _api_error(error: HTTPError) -> Response:
    return _respond(error.status_code, error.message or "", error.detail)


def _http_error(error: HTTPException) -> Response:
    response = _respond(error.code or 500, error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _respond(status: int, message: str, detail: Any = None) -> Response:
    if request.path.startswith("/api/") or request.path == "/healthz":
        return json_response({"message": message, "detail": detail or {}}, status)
    if status == 404 and (url := moved.new_url()):
        return Response(status=301, headers={"Location": url})
    return Response(render_template("error.html", status=status), status)
