"""Jiehuo and its peers behind one interface. Each peer is set up as its own manual suggests, with no tuning."""

import os
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import orjson

SERVERS = Path(__file__).parent.parent / ".ci" / "servers"
_BATCH = 5000

Passage = dict[str, str]  # id, title, body


class Contender(ABC):
    """`load` returns once everything is searchable. `search` returns the text of the first ten hits."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        self.cleanup = cleanup
        self.data = folder / "data"
        self.pid = os.getpid()
        self._port = 0
        self._connection: HTTPConnection | None = None
        self.start()

    @abstractmethod
    def start(self) -> None:
        """Before the import is timed."""

    @abstractmethod
    def load(self, source: Path, passages: list[Passage]) -> None: ...

    def serve(self) -> None:  # noqa: B027 - optional
        """After the import is timed."""

    @abstractmethod
    def search(self, query: str) -> list[str]: ...

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Over one kept-alive connection."""
        self._connection = self._connection or HTTPConnection("127.0.0.1", self._port, timeout=3600)
        data = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        self._connection.request(method, path, data, {"Content-Type": "application/json"} if data else {})
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} replied {reply.status}: {content[:300]!r}")
        return orjson.loads(content)

    def launch(self, command: Callable[[int], list[str]], health: str, env: dict[str, str] | None = None) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        log = self.cleanup.enter_context((self.folder / "log").open("w"))
        process = subprocess.Popen(command(self._port), env=env, cwd=self.folder, stdout=log, stderr=log)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.terminate)
        self.cleanup.callback(lambda: self._connection and self._connection.close())
        self.pid = process.pid
        while process.poll() is None:
            with suppress(OSError):
                self.call("GET", health)
                return
            self._connection = None
            time.sleep(0.1)
        raise RuntimeError((self.folder / "log").read_text()[-1000:])


def _batches(passages: list[Passage]) -> Iterator[list[Passage]]:
    return (passages[start : start + _BATCH] for start in range(0, len(passages), _BATCH))


def _servers(*words: str, env: dict[str, str] | None = None) -> str:
    return subprocess.run([SERVERS, *words], env=env, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Jiehuo(Contender):
    _KB = (sys.executable, "-m", "kb")

    def start(self) -> None:
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        self._env |= {"KB_HOME": str(self.data), "KB_CACHE": str(self.folder / "cache")}

    def load(self, source: Path, passages: list[Passage]) -> None:
        subprocess.run([*self._KB, "import", source], env=self._env, check=True, stdout=subprocess.DEVNULL)

    def serve(self) -> None:
        self.launch(lambda port: [*self._KB, "serve", "--port", str(port)], "/healthz", self._env)

    def search(self, query: str) -> list[str]:
        hits = self.call("GET", f"/api/v1/search?{urlencode({'q': query, 'limit': 10})}")["hits"]
        return [f"{hit['title']} {hit['section']} {hit['text']}" for hit in hits]


class Whoosh(Contender):
    """In this process, with jieba's analyser and OpenCC's conversion to Simplified."""

    def start(self) -> None:
        import jieba
        from jieba.analyse import ChineseAnalyzer
        from opencc import OpenCC
        from whoosh import fields, index, qparser

        jieba.setLogLevel("ERROR")
        jieba.dt.tmp_dir = str(self.folder)
        self._simplified = OpenCC("t2s").convert
        self._analyser = ChineseAnalyzer()
        text = {name: fields.TEXT(self._analyser, stored=True) for name in ("title", "body")}
        self.data.mkdir()
        self._index: Any = index.create_in(self.data, fields.Schema(**text))
        self._parser = qparser.MultifieldParser(list(text), self._index.schema, group=qparser.OrGroup)

    def load(self, source: Path, passages: list[Passage]) -> None:
        with self._index.writer(limitmb=256) as writer:
            for passage in passages:
                writer.add_document(title=self._simplified(passage["title"]), body=self._simplified(passage["body"]))

    def serve(self) -> None:
        self._searcher = self.cleanup.enter_context(self._index.searcher())

    def search(self, query: str) -> list[str]:
        words = " ".join(token.text for token in self._analyser(self._simplified(query)))
        return [f"{hit['title']} {hit['body']}" for hit in self._searcher.search(self._parser.parse(words), limit=10)]


class Meilisearch(Contender):
    def start(self) -> None:
        command = [f"{_servers('install', 'meilisearch')}/meilisearch", "--no-analytics", "--db-path", str(self.data)]
        self.launch(lambda port: [*command, "--http-addr", f"127.0.0.1:{port}"], "/health")

    def load(self, source: Path, passages: list[Passage]) -> None:
        tasks = [self.call("PATCH", "/indexes/bench/settings", {"searchableAttributes": ["title", "body"]})]
        tasks += [self.call("POST", "/indexes/bench/documents?primaryKey=id", batch) for batch in _batches(passages)]
        for task in tasks:
            while (state := self.call("GET", f"/tasks/{task['taskUid']}"))["status"] in ("enqueued", "processing"):
                time.sleep(0.05)
            if state["status"] != "succeeded":
                raise RuntimeError(state["error"])

    def search(self, query: str) -> list[str]:
        search = {"q": query, "limit": 10, "attributesToHighlight": ["title", "body"]}
        return [f"{hit['title']} {hit['body']}" for hit in self.call("POST", "/indexes/bench/search", search)["hits"]]


class OpenSearch(Contender):
    def start(self) -> None:
        self.folder.chmod(0o755)  # under root, the server runs as another user
        env = {"SERVERS_HEAP": "1g", **os.environ, "SERVERS_DATA": str(self.folder / "servers")}
        self.cleanup.callback(_servers, "stop", "opensearch", env=env)
        _servers("start", "opensearch", env=env)
        self._port = int(_servers("env", env=env).rpartition(":")[2])
        home = self.folder / "servers" / "opensearch"
        self.pid, self.data = int((home / "pid").read_text()), home / "data"

    def load(self, source: Path, passages: list[Passage]) -> None:
        text = {"type": "text", "analyzer": "cjk"}
        self.call("PUT", "/bench", {"mappings": {"properties": {"title": text, "body": text}}})
        for batch in _batches(passages):
            lines = b"".join(b'{"index":{}}\n' + orjson.dumps(passage) + b"\n" for passage in batch)
            if self.call("POST", "/bench/_bulk?filter_path=errors", lines)["errors"]:
                raise RuntimeError("OpenSearch refused some passages")
        self.call("POST", "/bench/_refresh")

    def serve(self) -> None:
        self.call("POST", "/bench/_flush")  # so that its size on disk leaves out the transaction log

    def search(self, query: str) -> list[str]:
        search = {
            "query": {"multi_match": {"query": query, "fields": ["title", "body"]}},
            "highlight": {"fields": {"title": {}, "body": {}}},
        }
        hits = self.call("POST", "/bench/_search", search)["hits"]["hits"]
        return [f"{hit['_source']['title']} {hit['_source']['body']}" for hit in hits]


PEERS: dict[str, type[Contender]] = {"whoosh": Whoosh, "meilisearch": Meilisearch, "opensearch": OpenSearch}
