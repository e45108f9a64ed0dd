"""Give passages and questions to the model, and carry on when it fails."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from threading import Lock

from indexer.embedding.protocol import EmbeddingError, Encoder, Rejected, Vectors
from indexer.text.folding import fold
from kb.db.database import Database
from kb.db.locks import Busy
from kb.errors import KnowledgeBaseError
from kb.search.embeddings import matrix, stored
from kb.search.embeddings.nearness import Nearness
from kb.settings import Settings

_MAX_QUESTION = 2000  # characters
_PAUSE_AFTER_FAILURE = 30  # seconds
_HARMLESS = ["test"]  # If the model rejects this too, then the fault is not in a text.

_log = logging.getLogger(__name__)


class Embeddings:
    def __init__(self, settings: Settings, database: Database, model: str) -> None:
        self._settings = settings
        self._database = database
        self._stored = stored.StoredVectors(model)
        self._matrix = matrix.Matrix(settings.home / "vectors", database, self._stored)
        self._encoder: Encoder | None = None
        self._loading = Lock()
        self._paused_until = 0.0

    def encoder(self) -> Encoder:
        with self._loading:
            if self._encoder is None:
                self._encoder = _load_encoder(self._settings, self._stored.model)
            return self._encoder

    def near(self, question: str) -> Nearness | None:
        """Return None if there are no vectors, or if the model fails or is paused after a failure."""
        if not question.strip() or time.monotonic() < self._paused_until:
            return None
        rows = self._matrix.rows()
        if rows is None or not len(rows):
            return None
        try:
            if (vector := self._encode_question(fold(question[:_MAX_QUESTION]))) is None:
                return None
            _check_dimensions(len(vector), rows["bytes"].shape[1])
        except (EmbeddingError, KnowledgeBaseError) as error:
            self._pause(error)
            return None
        return Nearness(self._database, rows, vector)

    def _encode_question(self, text: str) -> Vectors | None:
        try:
            return self.encoder().encode([text])[0]
        except Rejected:
            if len(text) > stored.MAX_TEXT:  # Some servers refuse a long text rather than cut it.
                return self._encode_question(text[: len(text) // 2])
            self.encoder().encode(_HARMLESS)  # One person's odd question must not pause the model for everyone.
            return None

    def _pause(self, error: Exception) -> None:
        _log.warning("searching by words alone for now: %s", error)
        self._paused_until = time.monotonic() + _PAUSE_AFTER_FAILURE

    def embed_new(self) -> None:
        """Embed one batch of the passages added since the last call, unless another process is doing so."""
        try:
            with self._database.lock("embed", wait=0):
                with self._database.read() as connection:
                    ids = stored.ids_after(connection, self._stored.last_embedded(connection), stored.BATCH)
                if ids and time.monotonic() >= self._paused_until:
                    self._embed(ids)
        except Busy:
            pass
        except EmbeddingError as error:
            self._pause(error)
        self._matrix.catch_up()

    def embed_all(self, advance: Callable[[int, int], None], *, afresh: bool = False) -> int:
        """Compute missing vectors and delete unused ones. `advance` is given the passages done and their total."""
        used: set[str] = set()
        with self._database.lock("embed"):
            try:
                if afresh:
                    self.encoder().encode(_HARMLESS, wait=True)  # Nothing is deleted unless the model works.
                    with self._database.write() as connection:
                        self._stored.keep_only(connection, set())
                        self._stored.set_last_embedded(connection, 0)
                        matrix.discard(connection)
                with self._database.read() as connection:
                    ids = stored.ids_after(connection, 0)
                for start in range(0, len(ids), stored.BATCH):
                    used.update(map(self._stored.digest, self._embed(ids[start : start + stored.BATCH])))
                    advance(min(start + stored.BATCH, len(ids)), len(ids))
            except EmbeddingError as error:
                raise KnowledgeBaseError(str(error)) from error
            with self._database.write() as connection:
                self._stored.keep_only(connection, used)
                matrix.discard(connection)
        self._matrix.catch_up()
        return len(used)

    def _embed(self, ids: Sequence[int]) -> set[str]:
        """Give these passages vectors, and return their texts that now have one."""
        with self._database.read() as connection:
            texts = set(stored.texts(connection, ids).values())
            done = set(self._stored.of_texts(connection, texts))
            missing = sorted(texts - done, key=len)  # A server pads less when lengths are similar.
            dimensions = self._stored.dimensions(connection) if missing else None
        size = self._settings.embedding_batch
        for start in range(0, len(missing), size):
            for some, vectors in self._encode_accepted(missing[start : start + size]):
                dimensions = dimensions or vectors.shape[1]
                _check_dimensions(vectors.shape[1], dimensions)
                with self._database.write() as connection:  # Each reply is kept at once, since the next may fail.
                    self._stored.add(connection, dict(zip(some, vectors, strict=True)))
                done.update(some)
        with self._database.write() as connection:
            self._stored.set_last_embedded(connection, max(ids[-1], self._stored.last_embedded(connection)))
        return done

    def _encode_accepted(self, texts: Sequence[str]) -> Iterator[tuple[Sequence[str], Vectors]]:
        """Yield texts with their vectors. A rejected batch is halved until the text to blame can be left out."""
        encoder = self.encoder()
        try:
            yield texts, encoder.encode(texts, wait=True)
        except Rejected:
            if half := len(texts) // 2:
                yield from self._encode_accepted(texts[:half])
                yield from self._encode_accepted(texts[half:])
                return
            encoder.encode(_HARMLESS, wait=True)
            try:
                yield texts, encoder.encode(texts, wait=True)  # The server's own fault may just have passed.
            except Rejected as error:
                _log.warning("a passage gets no vector until `kb embed` is next run: %s", error)


def _load_encoder(settings: Settings, model: str) -> Encoder:
    """The imports are here because they are slow, and most sites need neither."""
    if settings.embedding_url:
        from indexer.embedding.endpoint import Endpoint

        return Endpoint(settings.embedding_url, model, settings.embedding_key)
    try:
        from indexer.embedding.local_model import LocalModel

        return LocalModel(model)
    except ImportError:
        raise KnowledgeBaseError("KB_EMBEDDING_MODEL needs the extra: pip install 'jiehuo[semantic]'") from None
    except EmbeddingError as error:
        raise KnowledgeBaseError(str(error)) from error


def _check_dimensions(given: int, wanted: int) -> None:
    if given != wanted:
        raise EmbeddingError(
            f"the model gave {given} dimensions, but the stored vectors have {wanted}; "
            "if another model now has its name, run `kb embed --afresh`"
        )
