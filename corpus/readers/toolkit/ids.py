"""Ids for records whose own name must not be kept."""

import hashlib


def opaque_id(name: str) -> str:
    """Stable, and safe in a report even when the name is a draft's title or holds an address."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
