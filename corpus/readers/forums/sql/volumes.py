"""The files of one dump, in order, and their text."""

import base64
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import IO

from corpus.files import File

_CODECS = {"utf8": "utf-8-sig", "utf8mb3": "utf-8-sig", "utf8mb4": "utf-8-sig", "big5": "cp950"}
_CODECS |= dict.fromkeys(("gbk", "gb2312", "gb18030"), "gb18030")
_IDENTIFY = re.compile(r"# Identify: ?([A-Za-z0-9+/]*)")
_CONNECTION_CHARSET = re.compile(r"(?:SET NAMES|SET client_encoding =) '?(\w+)", re.IGNORECASE)
_NOT_ASCII = re.compile(rb"(?:[\x80-\xff]+[\x40-\x7e]?)+")
_TABLE_CHARSET = re.compile(r"CHARSET=(\w+)")


@dataclass(slots=True)
class Volume:
    file: File
    encoding: str | None  # as the dump declares it
    is_postgres: bool
    number: int = 0  # in a Discuz! backup of several volumes
    written: int = 0


def head_of(file: File) -> str:
    """A dump's BLOB columns are raw bytes, which can keep the file as a whole from passing for text."""
    return file.head or file.sample[:65536].decode("ascii", "replace").lstrip()


def dumps_among(files: Iterable[File]) -> list[list[Volume]]:
    """Each volume bears its own time and no backup's name, so a backup is a run of rising volume numbers."""
    volumes = [_volume(file) for file in files]
    backups: list[list[Volume]] = []
    for volume in sorted((volume for volume in volumes if volume.number), key=lambda v: (v.written, v.number)):
        if backups and backups[-1][-1].number < volume.number:
            volume.encoding = volume.encoding or backups[-1][-1].encoding
            backups[-1].append(volume)
        else:
            backups.append([volume])
    return [[volume] for volume in volumes if not volume.number] + backups


def _volume(file: File) -> Volume:
    head = head_of(file)
    file.forget_sample()
    fields: list[str] = []  # time, version, type, method, volume, prefix, character set
    if identify := _IDENTIFY.match(head):
        padded = identify[1] + "A" * (-len(identify[1]) % 4)  # zero bits, which no length of input can make invalid
        fields = base64.b64decode(padded).decode("ascii", "replace").rstrip("\0").split(",")
    names = [*_CONNECTION_CHARSET.findall(head)[:1], *fields[6:7], *_TABLE_CHARSET.findall(head)[:1]]
    is_postgres = bool(re.search(r"(?m)^(?:-- PostgreSQL database|SET client_encoding|COPY .* FROM stdin;)", head))
    volume = Volume(file, _CODECS.get(names[0].lower()) if names else None, is_postgres)
    if number := identify and re.search(r"Multi-Volume Data Dump Vol\.(\d{1,9})", head[:1000]):
        volume.number = int(number[1])
        volume.written = int(fields[0]) if fields[0].isdigit() else 0
    return volume


def open_text(volume: Volume) -> IO[str]:
    """Bytes that are not text come through as lone surrogates: they matter only in a column that is wanted."""
    file = replace(volume.file)  # a copy, so that hundreds of volumes don't each keep their sample
    if b"\0" in file.sample[:100]:  # UTF-16
        return file.stream()
    # mysqldump writes the comments in a table's definition in UTF-8, whatever the encoding of its rows.
    lines = [line for line in file.sample.split(b"\n") if not line.isascii() and not line.startswith((b"  ", b") "))]
    if volume.encoding and _still_in(volume.encoding, lines):
        return io.TextIOWrapper(file.open(), volume.encoding, "surrogateescape")
    # Detection looks at a few spots only, and in a dump those are mostly SQL.
    words = b" ".join(_NOT_ASCII.findall(b" ".join(lines) or file.sample))
    with File(file.name, len(words), lambda: io.BytesIO(words)).stream() as detected:
        return io.TextIOWrapper(file.open(), getattr(detected, "encoding", None), "surrogateescape")


def _still_in(encoding: str, lines: list[bytes]) -> bool:
    """Whether a dump is in the encoding that it declares, and was not saved again in another.

    The declaration comes first because a dump's start can be all ASCII, or hold BLOBs, and either misleads detection.
    """

    def most_are(codec: str) -> bool:
        return 2 * sum("\ufffd" not in line.decode(codec, "replace") for line in lines) >= len(lines)

    return not lines or (most_are(encoding) and (encoding.startswith("utf-8") or not most_are("utf-8")))
