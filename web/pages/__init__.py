"""The HTML pages: one blueprint for each area of the site."""

from flask import Flask

from web.pages import (
    accounts,
    actions,
    admin,
    browse,
    dashboard,
    desk,
    documents,
    feeds,
    files,
    home,
    issue_editing,
    issues,
    people,
    provider,
    questions,
    replies,
    review,
    search,
    settings,
    webhooks,
    writing,
)

READING = (home, search, browse, documents, questions, people, files, feeds)
TAKING_PART = (accounts, provider, settings, writing, actions, review, admin)
SUPPORT = (issues, issue_editing, replies, desk, dashboard, webhooks)


def init_app(app: Flask, base_url: str | None) -> None:
    for area in (*READING, *TAKING_PART, *SUPPORT):
        app.register_blueprint(area.blueprint)
    provider.init_app(app, base_url)
