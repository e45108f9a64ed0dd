"""Learn the names of a site's products and components from its release notes.

A name is indexed as a term of each item that it heads, as learned synonyms are, so no list has to be kept in step.
"""

import re
from functools import lru_cache

from indexer.text.analysis import is_han, joined, key_of, name_parts
from indexer.text.folding import fold

LEAST_ITEMS = 3  # A name that heads fewer items than this is not taken for a component.

_NAME = r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*"
# An item may open with a ticket number, a scope such as 【core】 or "fix(core):", a verb, and then its subject.
_OPENING = re.compile(
    rf"\W*?(?:#\d+\W+?)?(?:(?:\w+\(|[【\[])\s*(?P<scope>{_NAME})\s*[】\])]|(?P<label>{_NAME}):)?[\s:]*"
    rf"(?:(?:修[复正]了?|解决了?|[Ff]ix(?:e[sd])?\b)\s*(?P<subject>{_NAME}))?"
)
_BRACKETS = re.compile(r"[()]")
_RUN = re.compile(r"[^\W_]+")


def marker(name: str) -> str:
    """Return the term and label of the items that are about `name`, as `name_of` spells it."""
    return "@" + name


def name_of(text: str) -> str:
    """Return the one spelling of a name, which DataTable shares with data-table."""
    folded = fold(text)
    return key_of(folded).replace(" ", "") if any(map(is_han, folded)) else joined(_RUN.findall(folded))


@lru_cache(1024)
def names_in_heading(heading: str, product: str = "") -> tuple[str, ...]:
    """Lark Data Mover (DM) is also called Data Mover and DM, and LarkCDC is also called CDC."""
    names = [name.strip() for name in _BRACKETS.split(fold(heading))]
    names += [name.removeprefix(f"{product} ") for name in names]
    names += [parts[-1] for parts in map(name_parts, names) if parts and parts[-1].isupper() and len(parts[-1]) > 2]
    return tuple(dict.fromkeys(filter(None, map(name_of, names))))


def written_in_item(text: str) -> list[str]:
    """Return the scope and the subject that an item opens with, as it spells them."""
    found = _OPENING.match(fold(text[:200]))
    return [name for name in found.groups() if name] if found else []


def names_in_item(text: str) -> list[str]:
    names = written_in_item(text)
    names += [name[2:] for name in names if name[1:2] == "-"]  # Libraries prefix their components: n-select.
    return list(map(name_of, names))
