"""Keep one bad record, or one bad file of several, from ending an import."""

import lzma
import zlib
from collections.abc import Iterable, Iterator
from typing import TypeVar

from corpus.files import File
from corpus.model import Notice, Outcome, Unreadable

T = TypeVar("T")

CUT_SHORT = "the file is cut short"


def one_record(results: Iterable[T], place: str) -> list[T | Notice]:
    """All that a generator makes of one record, or a notice alone if the record lacks what its format promises."""
    try:
        return list(results)
    except Unreadable as error:
        return [Notice(Outcome.SKIPPED, error.cause, place)]
    except KeyError as error:
        return [Notice(Outcome.SKIPPED, f"a record without {error}", place)]
    except (TypeError, AttributeError, ValueError, IndexError, RecursionError):
        return [Notice(Outcome.SKIPPED, "a record with a field of the wrong type", place)]


def one_file(results: Iterable[T], file: File) -> Iterator[T | Notice]:
    """What can be read of a file, for a reader that still has work to do after that file fails."""
    try:
        for result in results:
            if isinstance(result, Notice):
                result.file = file.name
            yield result
    except Unreadable as error:
        yield Notice(Outcome.SKIPPED, error.cause, error.place, file.name)
    except UnicodeDecodeError as error:
        yield Notice(Outcome.SKIPPED, f"starts as {error.encoding} text, then has bytes that are not", file=file.name)
    except (EOFError, OSError, zlib.error, lzma.LZMAError):
        yield Notice(Outcome.SKIPPED, "the data is damaged or cut short", file=file.name)
    file.forget_sample()
