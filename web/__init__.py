"""The site: pages and a JSON API over `kb`. It translates input and output, and decides nothing about content."""

from web.app import create_app

__all__ = ["create_app"]
