"""The JSON API: one blueprint for each area."""

from apiflask import APIFlask

from web.api import accounts, admin, documents, health, issues, moderation, openapi, posts, search

PREFIX = "/api/v1"


def init_app(app: APIFlask, base_url: str | None) -> None:
    for area in (search, documents, issues, posts, accounts, moderation, admin):
        app.register_blueprint(area.blueprint, url_prefix=PREFIX)
    app.register_blueprint(health.blueprint)
    openapi.init_app(app, base_url)
