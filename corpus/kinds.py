"""Tell a document's kind from its title and headings, where its format doesn't say."""

import re

from corpus import release_notes
from corpus.model import Document, ItemClass, Kind

_FAQ = re.compile(r"\bFAQs?\b|常[见見][问問][题題]|Q ?& ?A|[问問]答|frequently asked", re.IGNORECASE)
_KNOWN_ISSUE = re.compile(r"已知[问問][题題]|known (?:issue|bug|problem)", re.IGNORECASE)
_SYMPTOM = re.compile(r"[现現]象|症[状狀]|symptom", re.IGNORECASE)
_REMEDY = re.compile(r"[规規]避|[绕繞][过過]|解[决決]|workaround|resolution", re.IGNORECASE)
_ENCYCLOPEDIA = re.compile(r"(?:中文名|外文名|英文名)[称稱]?\s*[:：]|[维維]基百科|百度百科")


def kind_of(document: Document, headings: list[str], lead: str) -> Kind:
    if document.kind:
        return document.kind
    if document.replies:
        return Kind.THREAD
    title = document.title
    if _FAQ.search(title):
        return Kind.FAQ
    if release_notes.TITLE.search(title):
        return Kind.RELEASE_NOTE
    if _KNOWN_ISSUE.search(title):
        return Kind.KNOWN_ISSUE
    questions = sum(heading.endswith(("?", "？")) for heading in headings)
    if questions >= 2 and questions * 2 >= len(headings):
        return Kind.FAQ
    versioned = document.version or release_notes.VERSION.search(" ".join([title, *headings[:2]]))
    if versioned and any(release_notes.class_by_heading((heading,)) is ItemClass.FIX for heading in headings):
        return Kind.RELEASE_NOTE
    if len(headings) <= 8 and any(map(_SYMPTOM.search, headings)) and any(map(_REMEDY.search, headings)):
        return Kind.KNOWN_ISSUE
    return Kind.ENCYCLOPEDIA if _ENCYCLOPEDIA.search(lead) else Kind.ARTICLE
