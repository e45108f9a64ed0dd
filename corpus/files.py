"""The files of an import: where they are, and their bytes as text."""

import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import charset_normalizer

from corpus.model import Notice, Outcome, Unreadable

MAX_TEXT_BYTES = 32 * 2**20  # for a file that is read whole; streamed dumps have no limit
SAMPLE_BYTES = 2**20
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "big5hkscs", "cp1252"]


def _decoded(data: bytes) -> charset_normalizer.CharsetMatch:
    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise Unreadable("not text in a known encoding (UTF-8, UTF-16, GBK, Big5), or a binary file")
    return match


@dataclass
class File:
    name: str  # its path inside the import, with forward slashes
    size: int
    opener: Callable[[], IO[bytes]]

    def open(self) -> IO[bytes]:
        return self.opener()

    @cached_property
    def sample(self) -> bytes:
        """The first bytes, ending with a whole character."""
        with self.open() as stream:
            data = stream.read(SAMPLE_BYTES)
        if len(data) < SAMPLE_BYTES or data[:2] in (b"\xff\xfe", b"\xfe\xff"):
            return data
        # These bytes are never part of a longer character in UTF-8, GBK or Big5.
        return data[: max(data.rfind(b"\n"), data.rfind(b'"'), data.rfind(b" ")) + 1] or data

    @cached_property
    def _match(self) -> charset_normalizer.CharsetMatch:
        return _decoded(self.sample)

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart. Empty for a file that is not text."""
        try:
            return _tidy(str(self._match)[:65536]).lstrip()
        except Unreadable:
            return ""

    def text(self) -> str:
        with self.open() as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise Unreadable(f"larger than {MAX_TEXT_BYTES >> 20} MB, the limit for one document; split it")
        return _tidy(str(self._match if data == self.sample else _decoded(data)))

    def stream(self) -> IO[str]:
        """The text, for reading piece by piece."""
        encoding = self._match.encoding
        return io.TextIOWrapper(self.open(), "utf-8-sig" if encoding == "utf_8" else encoding)


def _tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as probe:
        packed = probe.read(2) == b"\x1f\x8b"
    return io.BufferedReader(gzip.GzipFile(path)) if packed else path.open("rb")


def find_files(path: Path) -> Iterator[File | Notice]:
    """The file at `path`, or every file below it that is not hidden, in a stable order."""
    yield from _find(path, path if path.is_dir() else path.parent)


def _find(path: Path, root: Path) -> Iterator[File | Notice]:
    name = path.relative_to(root).as_posix()
    try:
        if path.is_dir():
            for child in sorted(path.iterdir()):
                if child.name.startswith("."):
                    continue
                # A link in a downloaded folder could point at any file of this machine.
                if child.is_symlink() and (child.is_dir() or not child.resolve().is_relative_to(root.resolve())):
                    cause = "a link to a folder, or to a file outside the import"
                    yield Notice(Outcome.LEFT_OUT, cause, file=child.relative_to(root).as_posix())
                else:
                    yield from _find(child, root)
        elif path.is_file():
            yield File(name, path.stat().st_size, lambda: _open(path))
        else:
            yield Notice(Outcome.SKIPPED, "not a regular file", file=name)
    except OSError as error:
        yield Notice(Outcome.SKIPPED, f"can't be read: {error.strerror}", file=name)
