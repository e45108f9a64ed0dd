"""Recognise one release-note item wherever it is repeated."""

import re
import unicodedata
from hashlib import blake2b

_TRAILER = re.compile(r"(?<![\w@])@[\w-]+|\(?(?:[a-z][a-z/-]{0,40})?#\d+\)?|\([a-z]{2,10}-\d{3,9}\)")
_WORDING = re.compile(r"^(?:修[复復]了?|fix(?:e[sd])?)|(?:的?[问問][题題])$")


def without_trailer(text: str) -> str:
    """Without the ticket numbers and credits at its end."""
    return re.sub(r"(?:\s+(?:#\d+|@[\w-]+)){1,30}$", "", text)


def flattened(text: str) -> str:
    """The same whatever the punctuation, credits and ticket numbers."""
    plain = _TRAILER.sub("", unicodedata.normalize("NFKC", text).lower())
    return _WORDING.sub("", re.sub(r"[^\w+<>=.]+|_|\.(?!\d)", "", plain))


def fingerprint(text: str, *context: str) -> str:
    return blake2b("\n".join([flattened(text), *context]).lower().encode(), digest_size=8).hexdigest()
