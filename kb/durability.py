"""Files that outlast a power cut."""

import os
from pathlib import Path


def replace_durably(draft: Path, path: Path) -> None:
    """Whatever happens, `path` holds the old content or all of the new."""
    _flush(draft)
    draft.replace(path)
    _flush(path.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
