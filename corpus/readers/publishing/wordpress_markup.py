"""A WordPress post as stored, with shortcodes and without paragraph tags, as HTML."""

import re
from html import unescape

from corpus.readers.toolkit.html_building import Shelf, code_block, language_in

# Plug-ins show what these enclose only to members, payers or commenters.
_RESTRICTED = (
    r"hide\w*|hidden\w*|reply\w*|login\w*|vip\w*|pay\w*|private|password|secret|members?(?:_only)?|access|restrict\w*"
    r"|erphpdown|wppay|rihide|content_hide|mepr-active|s2if|membership"
)
_RESTRICTED_END = re.compile(rf"\[/({_RESTRICTED})\]", re.IGNORECASE)
_NEVER_CLOSED = re.compile(r"\[(?:hide|erphpdown|wppay|rihide)(?:\s[^\[\]]*)?\].*", re.IGNORECASE | re.DOTALL)
_MORE_FOR_SUBSCRIBERS = re.compile(r"<!-- wp:(?:jetpack/paywall|premium-content/).*", re.DOTALL)
_CODE = re.compile(r"\[(sourcecode|code)(\s[^\[\]]*)?\](.*?)(?:\[/\1\]|\Z)|<pre\b.*?(?:</pre>|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"<code\b[^<>]*>[^<]*</code>")
_WRAPPER = re.compile(
    r"\[/?(?:caption|wp_caption|gallery|embed|audio|video|playlist|(?:vc|et_pb)_\w+)(?:\s[^\[\]]*)?\]"
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BLOCK = re.compile(
    r"</?(?:p|div|h[1-6]|[uod]l|li|d[dt]|table|t[rdh]|thead|tbody|blockquote|figure|hr|pre|style|script)\b"
)


def post_html(content: str) -> tuple[str, bool]:
    """The HTML, and whether a restricted part was left out."""
    shelf = Shelf()
    content = shelf.without_tokens(content)
    allowed = _without_restricted(content)  # first, since WordPress runs shortcodes inside <pre> too
    text = _CODE.sub(lambda code: f"\n\n<div>{shelf.hold(_code(code))}</div>\n\n", allowed)
    text = _INLINE_CODE.sub(lambda code: shelf.hold(code[0]), text)
    public = _MORE_FOR_SUBSCRIBERS.sub("", _NEVER_CLOSED.sub("", text))
    chunks = re.split(r"\n\s*\n", _WRAPPER.sub("", _COMMENT.sub("", public)))
    html = shelf.restore("\n".join(map(_paragraph, filter(None, map(str.strip, chunks)))))
    return html, allowed != content or public != text


def _without_restricted(content: str) -> str:
    """Only names that are closed somewhere: "[password]" alone is a placeholder in someone's instructions."""
    if not (names := set(_RESTRICTED_END.findall(content))):
        return content
    enclosed = rf"\[({'|'.join(sorted(names))})(?:\s[^\[\]]*)?\].*?(?:\[/\1\]|\Z)"
    return re.sub(enclosed, "", content, flags=re.IGNORECASE | re.DOTALL)


def _code(found: re.Match[str]) -> str:
    return code_block(unescape(found[3]), language_in(found[2] or "")) if found[1] else found[0]


def _paragraph(chunk: str) -> str:
    if _BLOCK.search(chunk):
        return re.sub(r"(?<!>)\n(?![ \t]*<)", "<br>", chunk)
    return "<p>" + re.sub(r"(?:<br ?/?>)?\n", "<br>", chunk) + "</p>"
