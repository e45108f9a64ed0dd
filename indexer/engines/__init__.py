"""Search engines. Each stores ready-made terms and runs the small query tree of `protocol`."""

from importlib import import_module
from pathlib import Path
from typing import cast

from indexer.engines.protocol import Engine

ENGINES = ("tantivy", "whoosh")


def open_engine(name: str, folder: Path, *, create: bool = False) -> Engine:
    """The index in `folder`. One that is missing or damaged raises OSError or ValueError."""
    return cast(Engine, import_module(f"indexer.engines.{name}_engine").Index(folder, create))
