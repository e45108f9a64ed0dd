"""What templates can use."""

from flask import Flask
from jinja2 import StrictUndefined

from indexer.folding import language_of
from kb.views import FACETS
from web import i18n, labels, text
from web.context import current_base
from web.pages.selection import MAX_TYPED_LENGTH


def init_app(app: Flask) -> None:
    environment = app.jinja_env
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(
        highlight=text.highlight,
        language=language_of,
        web_host=text.web_host,
        kind_label=labels.kind_label,
        status_label=labels.status_label,
        facet_label=labels.facet_label,
    )
    environment.globals.update(
        FACETS=FACETS,
        LANGUAGES=list(i18n.LANGUAGES.values()),
        MAX_TYPED_LENGTH=MAX_TYPED_LENGTH,
        current_language=i18n.current_language,
        switch_url=i18n.switch_url,
        value_label=labels.value_label,
    )
    app.context_processor(lambda: {"settings": current_base().settings})
