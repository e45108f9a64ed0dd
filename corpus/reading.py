"""Give each file to the reader that recognises its content."""

import logging
import lzma
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from corpus.files import File
from corpus.finding import find_files
from corpus.model import Notice, Outcome, Record, Unreadable
from corpus.readers import READERS
from corpus.readers.protocol import JoiningReader


def read_path(
    path: Path,
    advance: Callable[[int], None] = lambda size: None,
    columns: Mapping[str, str] | None = None,
    formats: dict[str, int] | None = None,
) -> Iterator[Record]:
    """Every record in a file, folder or archive. A bad file becomes a notice.

    `advance` hears of the bytes read, and `formats` is filled with the number of files in each format.
    """
    together: defaultdict[JoiningReader, list[File]] = defaultdict(list)
    counts = {} if formats is None else formats

    def read_or_keep(file: File) -> Iterator[Record]:
        if not file.sample:
            raise Unreadable("the file is empty")
        reader = next(reader for reader in READERS if reader.recognises(file))
        name = getattr(reader, "__name__", type(reader).__name__).rpartition(".")[2]
        counts[name] = counts.get(name, 0) + 1
        if isinstance(reader, JoiningReader):
            together[reader].append(file)
        else:
            yield from reader.read(file)

    with ExitStack() as cleanup:
        for file in find_files(path, advance, cleanup):
            if isinstance(file, Notice):
                yield file
            else:
                file.columns = columns or {}
                yield from _guarded(file.name, partial(read_or_keep, file))
                file.forget_sample()
        for reader, files in together.items():
            yield from _guarded(files[0].name, partial(reader.read_together, files))


def _guarded(name: str, read: Callable[[], Iterator[Record]]) -> Iterator[Record]:
    try:
        for record in read():
            record.file = record.file or name
            yield record
    except Unreadable as error:
        yield Notice(Outcome.SKIPPED, error.cause, error.place, name)
    except (EOFError, zlib.error, lzma.LZMAError):
        yield Notice(Outcome.SKIPPED, "the compressed data is damaged or cut short", file=name)
    except UnicodeDecodeError as error:
        yield Notice(Outcome.SKIPPED, f"starts as {error.encoding} text, then has bytes that are not", file=name)
    except OSError as error:
        yield Notice(Outcome.SKIPPED, f"can't be read: {error.strerror or error}", file=name)
    except Exception as error:  # a shape that no reader foresaw must not cost the other files
        logging.getLogger(__name__).debug("reading %s failed", name, exc_info=True)
        yield Notice(Outcome.SKIPPED, f"has unexpected content ({type(error).__name__}: {error})"[:300], file=name)
