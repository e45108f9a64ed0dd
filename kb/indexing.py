"""Keep the index in step with the database, from any number of processes."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from threading import Lock

import orjson
from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update

from indexer import analysis
from indexer.analysis import Analyser, analyser_for
from indexer.engines import ENGINES, open_engine
from indexer.engines.protocol import Engine, Entry
from kb import index_feed, site_values
from kb.database import Database
from kb.errors import KnowledgeBaseError
from kb.settings import Settings
from kb.tables import dictionary, documents, index_queue

_BATCH = 10_000  # documents a commit: about a second, which is how long a person's post may have to wait
_READ = 500


@dataclass(frozen=True)
class Stamp:
    """What an index was built from. Any change calls for a new one."""

    site: str
    engine: str
    analyser: int
    dictionary: tuple[str, ...]


@dataclass(frozen=True)
class Live:
    """The index that serves."""

    pointer: bytes
    stamp: Stamp
    engine: Engine
    analyser: Analyser


class Index:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._root = settings.home / "index"
        self._live: Live | None = None
        self._opening = Lock()

    def live(self) -> Live:
        """Follows rebuilds by other processes, and rebuilds an index that is missing or damaged."""
        if live := self._open():
            return live
        with self._file_lock("rebuild"):
            if not self._open():
                self._rebuild()
        if not (live := self._open()):
            raise KnowledgeBaseError(f"can't open the index in {self._root}")
        return live

    def ensure_current(self) -> None:
        """Rebuild if the settings or the dictionary changed, and finish what a killed process left."""
        if self.live().stamp != self._wanted_stamp():
            with suppress(Timeout), self._file_lock("rebuild", wait=False):
                self._rebuild()
        self.catch_up_if_idle()

    def rebuild(self) -> None:
        with self._file_lock("rebuild"):
            self._rebuild()

    def catch_up(self, *, urgent_only: bool = False) -> None:
        """Index what is queued, people's posts first. On return it is searchable."""
        self.live()
        while self._pending(urgent_only, 1):
            with self._file_lock("write"):
                self._apply(urgent_only)

    def catch_up_if_idle(self) -> None:
        """A running import sees to the queue itself."""
        if self._pending(False, 1) and not self.is_locked("import"):
            self.catch_up()

    def is_locked(self, name: str) -> bool:
        try:
            with self._file_lock(name, wait=False):
                return False
        except Timeout:
            return True

    def _file_lock(self, name: str, wait: bool = True) -> FileLock:
        return FileLock(self._settings.home / f"{name}.lock", blocking=wait)

    def _open(self) -> Live | None:
        try:
            pointer = (self._root / "current.json").read_bytes()
            with self._opening:
                if self._live is None or self._live.pointer != pointer:
                    self._live = self._load(pointer)
                live = self._live
            if live:
                live.engine.searcher()
        except (OSError, ValueError, KeyError, TypeError):
            self._live = None
            return None
        return live

    def _load(self, pointer: bytes) -> Live | None:
        fields = orjson.loads(pointer)
        folder = self._root / fields.pop("folder")
        stamp = Stamp(**fields | {"dictionary": tuple(fields["dictionary"])})
        if stamp.analyser != analysis.VERSION or stamp.site != self._site_id():
            return None
        return Live(pointer, stamp, open_engine(stamp.engine, folder), analyser_for(stamp.dictionary))

    def _site_id(self) -> str:
        """Ties an index to its database, which may be replaced under it."""
        with self._database.read() as connection:
            if found := site_values.get(connection, "id"):
                return str(found)
        with self._database.write() as connection:
            site_values.put(connection, "id", found := site_values.get(connection, "id") or secrets.token_hex(8))
        return str(found)

    def _wanted_stamp(self) -> Stamp:
        with self._database.read() as connection:
            words = tuple(sorted(connection.scalars(select(dictionary.c.word))))
        engine = self._settings.engine or (self._live.stamp.engine if self._live else ENGINES[0])
        return Stamp(self._site_id(), engine, analysis.VERSION, words)

    def _pending(self, urgent_only: bool, limit: int) -> Sequence[tuple[int, int]]:
        query = select(index_queue.c.id, index_queue.c.document_id).where(~index_queue.c.done)
        query = query.where(index_queue.c.urgent) if urgent_only else query.order_by(index_queue.c.id)
        with self._database.read() as connection:
            return connection.execute(query.limit(limit)).all()

    def _apply(self, urgent_only: bool) -> None:
        if not (live := self._open()):
            raise KnowledgeBaseError("the index went missing while it was being written; run `kb reindex`")
        if not (work := self._pending(True, _BATCH) or (not urgent_only and self._pending(False, _BATCH))):
            return
        ids = list(dict.fromkeys(document for _, document in work))
        live.engine.write(ids, self._entries(ids, live.analyser))
        applied = index_queue.c.id.in_([row for row, _ in work])
        # An index that is being built may have read these documents already, so it needs to hear of them too.
        rebuilding = self.is_locked("rebuild")
        with self._database.write() as connection:
            connection.execute(
                (update(index_queue).values(done=True) if rebuilding else delete(index_queue)).where(applied)
            )

    def _entries(self, ids: Sequence[int], analyser: Analyser) -> Iterator[Entry]:
        for start in range(0, len(ids), _READ):
            with self._database.read() as connection:
                yield from index_feed.entries(connection, ids[start : start + _READ], analyser)

    def _rebuild(self) -> None:
        """Build beside the index that serves, then swap."""
        stamp = self._wanted_stamp()
        folder = self._root / f"{stamp.engine}-{secrets.token_hex(4)}"
        with self._database.read() as connection:
            covered = connection.scalars(select(index_queue.c.id).order_by(index_queue.c.id.desc())).first() or 0
            ids = connection.scalars(select(documents.c.id).order_by(documents.c.id)).all()
        folder.mkdir(parents=True)
        open_engine(stamp.engine, folder, create=True).write([], self._entries(ids, analyser_for(stamp.dictionary)))
        with self._file_lock("write"):
            with self._database.write() as connection:
                connection.execute(update(index_queue).values(done=False))
            draft = self._root / "next.json"
            draft.write_bytes(orjson.dumps({"folder": folder.name, **asdict(stamp)}))
            draft.replace(self._root / "current.json")
            with self._database.write() as connection:
                connection.execute(delete(index_queue).where(index_queue.c.id <= covered))
            for old in self._root.iterdir():
                if old.is_dir() and old != folder:
                    shutil.rmtree(old, ignore_errors=True)
            while self._pending(False, 1):
                self._apply(False)
            with self._database.write() as connection:
                connection.execute(delete(index_queue).where(index_queue.c.done))
