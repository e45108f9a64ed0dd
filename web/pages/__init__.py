"""The HTML pages: one blueprint for each area of the site."""

from flask import Flask

from web.pages import browse, documents, home, search


def init_app(app: Flask) -> None:
    for area in (home, search, browse, documents):
        app.register_blueprint(area.blueprint)
