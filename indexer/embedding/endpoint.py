"""Get vectors from an OpenAI-compatible server."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import numpy as np
import orjson
import urllib3

from indexer.embedding.protocol import EmbeddingError, Rejected, Vectors, unit_vectors

_QUESTION_TIMEOUT = 5  # seconds
_BATCH_TIMEOUT = 60  # seconds
_LONGEST_WAIT = 60  # seconds
_REJECTIONS = {400, 413, 422, 500}  # Some servers give 500 for a text that is too long.
_MAX_REASON = 300  # characters


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        """Fall back on the usual pauses if the header is malformed, since the server is busy all the same."""
        try:
            return super().parse_retry_after(retry_after)
        except urllib3.exceptions.InvalidHeader:
            return 0


_PATIENCE = _Retry(
    total=6,
    connect=1,
    read=1,
    other=0,
    allowed_methods=["POST"],
    status_forcelist=[429, 502, 503, 504],
    backoff_factor=0.5,
    retry_after_max=_LONGEST_WAIT,
    raise_on_status=False,  # The last reply holds the server's reason.
)


class Endpoint:
    def __init__(self, url: str, model: str, key: str | None) -> None:
        self._url = f"{url.rstrip('/').removesuffix('/embeddings')}/embeddings"
        self._model = model
        self._key = key
        self._pool = _pool(url)

    def encode(self, texts: Sequence[str], *, wait: bool = False) -> Vectors:
        try:
            reply = self._pool.request(
                "POST",
                self._url,
                json={"model": self._model, "input": texts},
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                redirect=False,
                retries=_PATIENCE if wait else False,
                timeout=_BATCH_TIMEOUT if wait else _QUESTION_TIMEOUT,
            )
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise EmbeddingError(f"the embeddings endpoint failed: {self._quoted(str(error))}") from None
        if reply.status != 200:
            kind = Rejected if reply.status in _REJECTIONS else EmbeddingError
            raise kind(f"the embeddings endpoint replied {reply.status}: {self._reason(reply.data)}")
        with suppress(ValueError, KeyError, TypeError):
            by_place = {row["index"]: row["embedding"] for row in orjson.loads(reply.data)["data"]}
            vectors = np.array([by_place[n] for n in range(len(texts))], np.float32)
            if vectors.ndim == 2:
                return unit_vectors(vectors)
        raise Rejected(f"the embeddings endpoint's reply lacks a vector for each text: {self._reason(reply.data)}")

    def _reason(self, body: bytes) -> str:
        with suppress(ValueError, TypeError):
            body = orjson.dumps(orjson.loads(body))  # This undoes escapes, which would hide Chinese text and the key.
        return self._quoted(body.decode(errors="replace"))

    def _quoted(self, text: str) -> str:
        """Make one short line without the key, which some servers repeat."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:_MAX_REASON]


def _pool(url: str) -> urllib3.PoolManager:
    """urllib3 does not read the proxy variables itself."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc):
        return urllib3.PoolManager(maxsize=8)
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
    return urllib3.ProxyManager(address.url, maxsize=8, proxy_headers=login)
