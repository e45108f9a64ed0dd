"""Authors' names, without their addresses."""

import re

ADDRESS = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}\b", re.I | re.ASCII)
_IP_ADDRESS = re.compile(r"(?:\d{1,3}\.){3}\d{1,3}|(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4}", re.IGNORECASE)
_ACCOUNT_ID = re.compile(r"(?:\w+:)*[\da-f-]{24,36}|(?:JIRAUSER)?\d+")


def display_name(author: object) -> str | None:
    """The name in "Name <address>" or "address (Name)". None for a bare address or account number."""
    if not isinstance(author, str):
        return None
    name = author.strip()
    if "@" in name:
        name = re.sub(r"[^\s<>()]{1,200}@[^\s<>()]+", "", name[:500]).strip(" <>()\"'")
    return None if not name or _IP_ADDRESS.fullmatch(name) or _ACCOUNT_ID.fullmatch(name) else name
