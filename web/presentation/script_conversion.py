"""Show content in the reader's own Chinese script, if they ask for it. Code and editable text stay as written."""

from datetime import timedelta

from flask import Flask, Response, request
from selectolax.lexbor import LexborHTMLParser

from kb.documents.render_html import convert_within

PARAMETER = COOKIE = "script"
AS_WRITTEN = "original"
_SCRIPTS = ("zh-Hans", "zh-Hant")


def init_app(app: Flask) -> None:
    app.after_request(_convert_page)


def just_chosen() -> str | None:
    return choice if (choice := request.args.get(PARAMETER)) in (AS_WRITTEN, *_SCRIPTS) else None


def current_script() -> str:
    choice = just_chosen() or request.cookies.get(COOKIE, "")
    return choice if choice in _SCRIPTS else AS_WRITTEN


def remember_choice(response: Response, cookie: str, choice: str) -> None:
    """Keep the reader's choice of script or language in a cookie for a year."""
    response.set_cookie(cookie, choice, max_age=timedelta(days=365), httponly=True, samesite="Lax")


def _convert_page(response: Response) -> Response:
    if response.mimetype != "text/html":
        return response
    if choice := just_chosen():
        remember_choice(response, COOKIE, choice)
    if (script := current_script()) != AS_WRITTEN and response.status_code == 200:
        page = LexborHTMLParser(response.get_data(as_text=True))
        # Templates mark people's text, and only that, with `lang`.
        for element in page.css("main [lang]"):
            if element.attrs["lang"] != "en":
                element.attrs["lang"] = script
            convert_within(element, script)
        response.set_data(page.html or "")
    return response
