"""Find an export inside what it was pasted into or saved with: a code fence, comments, a script, MHTML."""

import email
import io
import re
from dataclasses import replace
from typing import NamedTuple

from corpus.files import File
from corpus.model import Unreadable

_MAX_CAPTION = 400  # characters; with more prose than this, the data is a document's example

_PREAMBLE = re.compile(
    r"""(?:(?://[^\n]*+ | /\*.*?\*/ | \)\]\}',? | HTTP/[\d.]+\ \d{3}[^\n]*+(?:\n[\w-]+:[^\n]*+)*+
        | (?:(?:export\ )?(?:var|let|const)\ [\w$]+|[\w$]+\.[\w$.]+)\s*= | export\ default | [\w$.]+\((?=[\[{])
    )\s*+)++(?=[\[{]\s*[\[{"']|<[?\w])""",
    re.VERBOSE | re.DOTALL,
)
_DATA = r'(?:\[\s*)?\{\s*"'
_CAPTION = re.compile(rf"(?!{_DATA})(?:[^\n]{{0,200}}\n){{0,8}}?(?:(?P<fence>```|~~~)|(?<=\n)(?={_DATA}))")
_FENCED = re.compile(r"^(```+|~~~+)[^\n`]*\n(.*?)(?:^\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_MHTML = re.compile(r"From: .{0,5}Saved by |(?:.+\n){0,9}Snapshot-Content-Location:")


class Content(NamedTuple):
    file: File
    has_caption: bool  # so the whole may be a short document about this data


def unwrapped(file: File) -> Content | None:
    if _MHTML.match(file.head):
        return Content(replace(file, opener=lambda: io.BytesIO(_page(file))), False)
    if not (_PREAMBLE.match(file.head) or _CAPTION.match(file.head)):
        return None
    try:
        content, caption = _split(file.text())
    except Unreadable:  # too large to have been pasted; its own reader may stream it
        return None
    if not content.strip() or len(caption) > min(_MAX_CAPTION, len(content) / 4):
        return None
    # Taken out afresh each time, so that files which wait to be joined hold no text.
    return Content(replace(file, opener=lambda: io.BytesIO(_split(replace(file).text())[0].encode())), bool(caption))


def _split(text: str) -> tuple[str, str]:
    """The data, and the prose around it."""
    text, caption = text.lstrip(), ""
    if not _PREAMBLE.match(text) and (found := _CAPTION.match(text)):
        if found["fence"]:
            text, caption = "".join(block for _, block in _FENCED.findall(text)).lstrip(), _FENCED.sub("", text)
        else:
            text, caption = text[found.end() :], found[0]
    if found := _PREAMBLE.match(text):
        text = "\n" * found[0].count("\n") + text[found.end() :].rstrip("); \n")
    return text, caption.strip()


def _page(file: File) -> bytes:
    with file.open() as stream:
        parts = email.message_from_binary_file(stream).walk()
    page = next(part for part in parts if part.get_content_type() == "text/html")
    html = page.get_payload(decode=True)
    note = f"<!-- saved from url=(0000){page['content-location']} -->\n".encode(errors="replace")
    return note + (html if isinstance(html, bytes) else b"")
