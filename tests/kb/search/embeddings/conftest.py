import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from kb import KnowledgeBase


def meaning(text):
    """Kittens and felines mean one thing, tigers nearly that, and all else another."""
    return [2, 0] if "kitten" in text or "feline" in text else [4, 3] if "tiger" in text else [0, 2]


@pytest.fixture
def endpoint(monkeypatch):
    """Set `fault` to a function of the texts that returns a status, headers and a body, or None to reply as usual."""
    state = SimpleNamespace(requests=[], waits=[], fault=lambda texts: None, meaning=meaning)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(texts := request["input"])
            state.last = (self.path, self.headers["Authorization"], self.headers["Content-Type"], request["model"])
            data = [{"index": n, "embedding": state.meaning(text)} for n, text in enumerate(texts)]
            status, headers, body = state.fault(texts) or (200, {}, json.dumps({"data": data[::-1]}))
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        state.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=state.waits.append, time=lambda: 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("KB_EMBEDDING_URL", f"{state.address}/v1")
        monkeypatch.setenv("KB_EMBEDDING_MODEL", "mock")
        monkeypatch.setenv("KB_EMBEDDING_KEY", "sk-secret")
        yield state
        server.shutdown()


@pytest.fixture
def post(load):
    """Makes the site hold one passage for each word, and no others."""

    def post(*words):
        records = [{"id": n, "title": "Lantern", "body": f"Lantern {word}"} for n, word in enumerate(words)]
        load(*records, withdraw_absent=True)

    return post


@pytest.fixture
def site(base, post):
    """Opens the site afresh, as another process would, with the settings of the moment."""
    post("invoices", "kittens", "tigers")
    with ExitStack() as opened:
        yield lambda: opened.enter_context(KnowledgeBase(base.settings.home))


@pytest.fixture
def embed(site):
    return lambda **options: site().retriever.embeddings.embed_all(lambda done, total: None, **options)
