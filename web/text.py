"""Template filters that present other people's text."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from markupsafe import Markup, escape

from kb.views import Span


def highlight(text: str, spans: Iterable[Span], excerpt: Span | None = None) -> Markup:
    """Escape `text`, or the `excerpt` of it, and wrap each of `spans` in <mark>."""
    first, last = excerpt or (0, len(text))
    parts: list[str] = ["…"] if text[:first].strip() else []
    position = first
    for start, end in _merged(text, spans):
        start, end = max(start, first), min(end, last)
        if start < end:
            parts += [escape(text[position:start]), f"<mark>{escape(text[start:end])}</mark>"]
            position = end
    parts.append(escape(text[position:last]))
    if text[last:].strip():
        parts.append("…")
    return Markup("".join(parts))


def _merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join spans that overlap or have only spaces between them, so that a phrase is one mark."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not text[merged[-1][1] : start].strip(" "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def web_host(url: str | None) -> str | None:
    """The host of an http(s) address. None for anything else, which must not become a link."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None
