"""What every forum reader does to make a thread out of posts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import urlsplit

from corpus.dates import parse_date
from corpus.model import Document, Kind, Notice, Outcome, Record, Reply
from corpus.readers.toolkit.faults import one_record

T = TypeVar("T")

NO_OPENING_POST = "thread without its opening post"
MISSING_POSTS = "posts on pages that are not in the import"
HIDDEN_TEXT = "hidden part of a post"
RESTRICTED_BOARD = "thread in a restricted board"
UNKNOWN_BOARD = "thread whose board is not in the dump"


def left_out(cause: str, place: str = "") -> Notice:
    return Notice(Outcome.LEFT_OUT, cause, place)


def skipped(cause: str, place: str = "") -> Notice:
    return Notice(Outcome.SKIPPED, cause, place)


def thread(title: str, opening: Reply, replies: list[Reply], *, id: str | None, site: str | None) -> Document:
    """A reply keeps its parent only if that is an earlier reply, so that parents can neither dangle nor loop."""
    earlier: set[str] = set()
    for reply in replies:
        if reply.parent not in earlier:
            reply.parent = None
        earlier.add(reply.id)
    return Document(
        title=title,
        body=opening.body,
        markup=opening.markup,
        id=id,
        site=site,
        kind=Kind.THREAD,
        date=opening.date,
        author=opening.author,
        votes=opening.votes,
        comments=opening.comments,
        replies=replies,
    )


def each(items: Iterable[T], read: Callable[[T], Iterator[Record]], place: Callable[[T], str]) -> Iterator[Record]:
    """The records of every item. One whose values are not what its format promises costs only itself."""
    for item in items:
        yield from one_record(read(item), place(item))


def moment(value: str | int | None) -> datetime | None:
    """Like `parse_date`, but quick on the two forms that fill a dump: Unix seconds and ISO 8601."""
    if not value:
        return None
    if isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value)
            return parsed.astimezone(UTC).replace(tzinfo=None) if parsed.tzinfo else parsed
        except (ValueError, OverflowError):
            pass
    return parse_date(value)


def site_of(address: str | None) -> str | None:
    """A forum's home address without its scheme. The path stays, since one host can carry two forums."""
    if not address or not re.match(r"https?://[\w.:-]+(/|$)", address):
        return None
    parts = urlsplit(address)
    return parts.netloc.lower() + parts.path.rstrip("/")


@dataclass(slots=True)
class Board:
    name: str
    parent: int = 0
    restricted: bool = False


def inherit(boards: Mapping[int, Board]) -> dict[int, Board]:
    """Each board under its full name, and restricted if a board above it is."""
    whole = {}
    for key, board in boards.items():
        line = {key: board}
        while board.parent in boards and board.parent not in line:
            line[board.parent] = boards[board.parent]
            board = boards[board.parent]
        name = " / ".join(above.name for above in reversed(line.values()))
        whole[key] = Board(name, restricted=any(above.restricted for above in line.values()))
    return whole
