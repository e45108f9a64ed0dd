"""Static files carry a digest in their address, so that browsers can keep them until they change."""

from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from flask import Flask

STATIC = Path(__file__).parent / "static"


def init_app(app: Flask) -> None:
    digests = {
        path.relative_to(STATIC).as_posix(): sha256(path.read_bytes()).hexdigest()[:10]
        for path in STATIC.rglob("*")
        if path.is_file()
    }
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = timedelta(days=365)

    @app.url_defaults
    def add_digest(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["v"] = digests[values["filename"]]
