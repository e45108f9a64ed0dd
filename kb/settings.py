"""Settings, from the environment."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from indexer.engines import ENGINES
from kb.errors import KnowledgeBaseError

DEMO_MARK = "DEMO"


@dataclass(frozen=True)
class Settings:
    home: Path
    cache: Path  # compiled dictionaries: the same for every site, and safe to delete
    engine: str | None  # None keeps the engine that the site already has
    database_url: str
    base_url: str | None
    demo: bool
    embedding_model: str | None
    embedding_url: str | None
    embedding_key: str | None = field(repr=False)

    @classmethod
    def load(cls, home: Path | str | None = None, engine: str | None = None) -> "Settings":
        folder = Path(home or os.environ.get("KB_HOME") or platformdirs.user_data_dir("jiehuo")).expanduser().resolve()
        engine = (engine or os.environ.get("KB_ENGINE") or "").lower() or None
        if engine not in (None, *ENGINES):
            raise KnowledgeBaseError(f"KB_ENGINE is {engine!r}; it must be one of {', '.join(ENGINES)}")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise KnowledgeBaseError(f"can't use {folder} as the data folder: {error.strerror}") from error
        demo = (folder / DEMO_MARK).exists()
        return cls(
            home=folder,
            cache=Path(os.environ.get("KB_CACHE") or folder / "cache"),
            engine=engine,
            database_url=(not demo and os.environ.get("KB_DATABASE_URL")) or f"sqlite:///{folder / 'kb.sqlite3'}",
            base_url=os.environ.get("KB_BASE_URL", "").rstrip("/") or None,
            demo=demo,
            embedding_model=os.environ.get("KB_EMBEDDING_MODEL") or None,
            embedding_url=os.environ.get("KB_EMBEDDING_URL") or None,
            embedding_key=os.environ.get("KB_EMBEDDING_KEY") or None,
        )
