"""Names for the knowledge base's codes, in the reader's language. A code with no name is shown as it is."""

from flask_babel import lazy_gettext

KINDS = {
    "release_note": lazy_gettext("Release note"),
    "known_issue": lazy_gettext("Known issue"),
    "faq": lazy_gettext("FAQ"),
    "thread": lazy_gettext("Discussion"),
    "article": lazy_gettext("Article"),
    "encyclopedia": lazy_gettext("Encyclopedia"),
}

STATUSES = {
    "fixed": lazy_gettext("Fixed"),
    "open": lazy_gettext("Open issue"),
    "limitation": lazy_gettext("Limitation"),
    "solved": lazy_gettext("Solved"),
    "reference": lazy_gettext("Reference"),
}

FACETS = {
    "kind": lazy_gettext("Type"),
    "product": lazy_gettext("Product"),
    "version": lazy_gettext("Version"),
    "tag": lazy_gettext("Tag"),
}


def kind_label(kind: str) -> str:
    return str(KINDS.get(kind, kind))


def status_label(status: str) -> str:
    return str(STATUSES.get(status, status))


def facet_label(facet: str) -> str:
    return str(FACETS.get(facet, facet))


def value_label(facet: str, value: str) -> str:
    return kind_label(value) if facet == "kind" else value
