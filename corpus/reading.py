"""Give each file to the reader that recognises its content."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from corpus.files import File, find_files
from corpus.model import Notice, Outcome, Record, Unreadable
from corpus.readers import READERS
from corpus.readers.protocol import JoiningReader


def read_path(path: Path, advance: Callable[[int], None] = lambda size: None) -> Iterator[Record]:
    """Every record in a file or folder. A bad file becomes a notice; `advance` hears of bytes done."""
    together: defaultdict[JoiningReader, list[File]] = defaultdict(list)
    for file in find_files(path):
        if isinstance(file, Notice):
            yield file
        else:
            yield from _guarded(file.name, partial(_read_or_keep, file, together))
            advance(file.size)
    for reader, files in together.items():
        yield from _guarded(files[0].name, partial(reader.read_together, files))


def _read_or_keep(file: File, together: defaultdict[JoiningReader, list[File]]) -> Iterator[Record]:
    if not file.sample:
        raise Unreadable("the file is empty")
    reader = next(reader for reader in READERS if reader.recognises(file))
    if isinstance(reader, JoiningReader):
        together[reader].append(file)
    else:
        yield from reader.read(file)


def _guarded(name: str, read: Callable[[], Iterator[Record]]) -> Iterator[Record]:
    try:
        for record in read():
            record.file = record.file or name
            yield record
    except Unreadable as error:
        yield Notice(Outcome.SKIPPED, error.cause, error.place, name)
    except (EOFError, zlib.error):
        yield Notice(Outcome.SKIPPED, "the compressed data is damaged or cut short", file=name)
    except UnicodeDecodeError as error:
        yield Notice(Outcome.SKIPPED, f"starts as {error.encoding} text, then has bytes that are not", file=name)
    except OSError as error:
        yield Notice(Outcome.SKIPPED, f"can't be read: {error.strerror or error}", file=name)
