"""What running the site needs: a place behind a proxy, logs, metrics, and a clear reply to an outage."""

from flask import Flask

from kb import KnowledgeBase
from web.operations import metrics, outages, proxy, request_log


def init_app(app: Flask, base: KnowledgeBase) -> None:
    """Call it before anything else adds hooks, so that its own are the first to see a request and the last."""
    proxy.init_app(app, base.settings)
    request_log.init_app(app, metrics.observe)
    metrics.init_app(app)
    outages.init_app(app)
