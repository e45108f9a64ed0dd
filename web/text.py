"""Template filters that present other people's text."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from markupsafe import Markup, escape

from kb.views import Language, Span


def highlight(text: str, spans: Iterable[Span], excerpt: Span | None = None) -> Markup:
    """Escape `text`, or the `excerpt` of it, and wrap each of `spans` in <mark>."""
    first, last = excerpt or (0, len(text))
    parts: list[str] = ["…"] if text[:first].strip() else []
    position = first
    for start, end in _merged(spans):
        start, end = max(start, first), min(end, last)
        if start < end:
            parts += [escape(text[position:start]), f"<mark>{escape(text[start:end])}</mark>"]
            position = end
    parts.append(escape(text[position:last]))
    if text[last:].strip():
        parts.append("…")
    return Markup("".join(parts))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def language_of(text: str) -> Language:
    """A `lang` for a short text. Browsers choose glyph shapes and punctuation by it."""
    han = "".join(character for character in text if "\u4e00" <= character <= "\u9fff")
    if not han:
        return "en"
    # Each legacy encoding holds one script, so the one that keeps more of the text names it.
    return "zh-Hant" if len(han.encode("big5", "ignore")) > len(han.encode("gb2312", "ignore")) else "zh-Hans"


def web_host(url: str | None) -> str | None:
    """The host of an http(s) address. None for anything else, which must not become a link."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None
