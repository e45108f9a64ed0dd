"""The HTML pages: one blueprint for each area of the site."""

from flask import Flask

from web.pages import (
    accounts,
    actions,
    admin,
    browse,
    documents,
    feeds,
    files,
    home,
    people,
    provider,
    questions,
    review,
    search,
    settings,
    writing,
)

READING = (home, search, browse, documents, questions, people, files, feeds)
TAKING_PART = (accounts, provider, settings, writing, actions, review, admin)


def init_app(app: Flask, base_url: str | None) -> None:
    for area in (*READING, *TAKING_PART):
        app.register_blueprint(area.blueprint)
    provider.init_app(app, base_url)
