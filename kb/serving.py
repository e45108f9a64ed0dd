"""Run the site on gunicorn."""

import multiprocessing
import os
import socket
import sys
from typing import Any

import gunicorn.http.message
from gunicorn.app.base import BaseApplication
from gunicorn.util import import_app

from kb.errors import KnowledgeBaseError

APP = "web:create_app()"
_MAX_REQUEST_LINE = 3 * 64 * 1024 + 4096  # the longest query, percent-encoded


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return import_app(APP)


def _prepare() -> None:
    from kb import KnowledgeBase

    try:
        with KnowledgeBase() as base:
            base.search("")
            if meaning := base.understanding.meaning:
                meaning.encoder()  # downloads the model
    except KnowledgeBaseError as error:
        sys.exit(f"Error: {error}")


def serve(host: str, port: int, workers: int | None) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise KnowledgeBaseError(
            f"can't listen on {host} port {port}: {error.strerror}; choose another --port"
        ) from None
    # Migrations and rebuilds may outlast a worker's time to start. In a child, they leave no threads to be forked.
    preparation = multiprocessing.Process(target=_prepare)
    preparation.start()
    preparation.join()
    if preparation.exitcode:
        sys.exit(1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    # gunicorn offers 8 KB or no limit at all.
    gunicorn.http.message.MAX_REQUEST_LINE = _MAX_REQUEST_LINE
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers or min(os.cpu_count() or 1, 4),
        "worker_class": "gthread",
        "threads": 4,
        "limit_request_line": _MAX_REQUEST_LINE,
        "timeout": 120,  # a worker may have a model to load
        "graceful_timeout": 10,
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda _: print(f"Jiehuo is at {address} (Ctrl+C stops it)", flush=True),
    }
    _Server(options).run()
