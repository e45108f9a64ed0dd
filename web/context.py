"""What every view needs to know: which knowledge base it serves, and who is reading."""

from flask import Flask, current_app

from kb import KnowledgeBase

_KEY = "knowledge_base"


def init_app(app: Flask, base: KnowledgeBase) -> None:
    app.extensions[_KEY] = base


def current_base() -> KnowledgeBase:
    base: KnowledgeBase = current_app.extensions[_KEY]
    return base


def is_staff() -> bool:
    """Whether this request may see staff-only content. The site has no accounts, so every reader is anonymous."""
    return False
