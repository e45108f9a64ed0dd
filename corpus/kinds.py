"""Tell a document's kind from its title and headings, where its format doesn't say."""

import re

from corpus import release_notes
from corpus.model import Document, ItemClass, Kind

# For titles in lower case, since patterns that ignore case are several times slower.
_BY_TITLE = (
    (Kind.FAQ, re.compile(r"faqs?(?![a-z])|常[见見][问問][题題]|q ?& ?a|[问問]答|frequently asked")),
    (Kind.RELEASE_NOTE, re.compile(release_notes.TITLE.pattern)),
    (Kind.KNOWN_ISSUE, re.compile(r"已知[问問][题題]|known (?:issue|bug|problem)")),
)
_SYMPTOM = re.compile(r"[现現]象|症[状狀]|symptom", re.IGNORECASE)
_REMEDY = re.compile(r"[规規]避|[绕繞][过過]|解[决決]|workaround|resolution", re.IGNORECASE)
_ENCYCLOPEDIA = re.compile(r"文名[称稱]?\s*[:：]|[基度]百科")


def kind_of(document: Document, headings: list[str], lead: str) -> Kind:
    if document.kind:
        return document.kind
    if document.replies:
        return Kind.THREAD
    title, lowered = document.title, document.title.lower()
    for kind, pattern in _BY_TITLE:
        if pattern.search(lowered):
            return kind
    questions = sum(heading.endswith(("?", "？")) for heading in headings)
    if questions >= 2 and questions * 2 >= len(headings):
        return Kind.FAQ
    versioned = headings and (document.version or release_notes.VERSION.search(" ".join([title, *headings[:2]])))
    if versioned and any(release_notes.class_by_heading((heading,)) is ItemClass.FIX for heading in headings):
        return Kind.RELEASE_NOTE
    if len(headings) <= 8 and any(map(_SYMPTOM.search, headings)) and any(map(_REMEDY.search, headings)):
        return Kind.KNOWN_ISSUE
    return Kind.ENCYCLOPEDIA if _ENCYCLOPEDIA.search(lead) else Kind.ARTICLE
