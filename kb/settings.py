"""Every setting, read from the environment."""

import os
import re
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from indexer.engines import ENGINES
from indexer.engines.protocol import Cluster
from kb.errors import KnowledgeBaseError

DEMO_MARK = "DEMO"
# Each of these is the text of the variable of the same name, such as KB_MAIL_FROM.
_PLAIN = (
    "embedding_model log_level smtp_url mail_from oidc_issuer oidc_client_id oidc_client_secret oidc_name"
).split()


@dataclass(frozen=True)
class Settings:
    home: Path
    cache: Path  # compiled dictionaries: the same for every site, and safe to delete
    engine: str | None  # None keeps the engine that the site already has
    database_url: str | None = field(repr=False)  # None for SQLite
    opensearch: Cluster | None
    base_url: str | None
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...]
    demo: bool
    embedding_model: str | None
    embedding_url: str | None
    embedding_key: str | None = field(repr=False)
    embedding_batch: int  # texts in one request
    # Only the server uses these, so it checks them itself, and a mistake in one stops no other command.
    log_level: str | None
    smtp_url: str | None = field(repr=False)
    mail_from: str | None
    oidc_issuer: str | None
    oidc_client_id: str | None
    oidc_client_secret: str | None = field(repr=False)
    oidc_name: str | None

    @property
    def sqlite_file(self) -> Path:
        return self.home / "kb.sqlite3"

    @property
    def path_prefix(self) -> str:
        """Returns the base URL's path, such as /help. It is empty for a site at the root of its host."""
        return urlsplit(self.base_url or "").path

    @classmethod
    def load(cls, home: Path | str | None = None, engine: str | None = None, *, create: bool = True) -> "Settings":
        """Read the settings, and create the data folder unless `create` is false."""
        folder = Path(home or os.environ.get("KB_HOME") or platformdirs.user_data_dir("jiehuo")).expanduser().resolve()
        engine = (engine or os.environ.get("KB_ENGINE") or "").lower() or None
        if engine not in (None, *ENGINES):
            raise KnowledgeBaseError(f"KB_ENGINE is {engine!r}; it must be one of {', '.join(ENGINES)}")
        if not (opensearch := _opensearch()) and engine and ENGINES[engine].needs_cluster:
            raise KnowledgeBaseError(f"KB_ENGINE={engine} needs KB_OPENSEARCH_URL, such as https://search:9200")
        try:
            if create:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            demo = (folder / DEMO_MARK).exists()
        except OSError as error:
            raise KnowledgeBaseError(f"can't use {folder} as the data folder: {error.strerror}") from error
        return cls(
            home=folder,
            cache=Path(os.environ.get("KB_CACHE") or folder / "cache"),
            engine=engine,
            database_url=(not demo and os.environ.get("KB_DATABASE_URL")) or None,
            opensearch=opensearch,
            base_url=_base_url(),
            trusted_proxies=_trusted_proxies(),
            demo=demo,
            embedding_url=_embedding_url(),
            embedding_key=os.environ.get("KB_EMBEDDING_KEY", "").strip() or None,  # A file's line ending may follow it.
            embedding_batch=_embedding_batch(),
            **{name: os.environ.get(f"KB_{name.upper()}") or None for name in _PLAIN},
        )


def _base_url() -> str | None:
    url = os.environ.get("KB_BASE_URL", "").rstrip("/")
    if url and not re.fullmatch(r"https?://[^\s/?#@]+(/[A-Za-z0-9_.~-]+)*", url):
        raise KnowledgeBaseError("KB_BASE_URL must look like https://help.example.com or https://example.com/help")
    return url or None


def _embedding_url() -> str | None:
    url = os.environ.get("KB_EMBEDDING_URL")
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/\S*)?", url):
        raise KnowledgeBaseError("KB_EMBEDDING_URL must look like http://localhost:8080/v1")
    return url or None


def _embedding_batch() -> int:
    size = os.environ.get("KB_EMBEDDING_BATCH") or "32"
    if not size.isdecimal() or not 1 <= int(size) <= 256:
        raise KnowledgeBaseError("KB_EMBEDDING_BATCH must be a number from 1 to 256")
    return int(size)


def _opensearch() -> Cluster | None:
    if not (url := os.environ.get("KB_OPENSEARCH_URL")):
        return None
    if not (parts := re.fullmatch(r"(https?://)(?:([^:@/]*):?([^/]*)@)?([^\s@?#]+)", url)):
        raise KnowledgeBaseError("KB_OPENSEARCH_URL must look like https://search:9200")
    return Cluster(
        parts[1] + parts[4],  # without credentials, since error messages show it
        os.environ.get("KB_OPENSEARCH_USER") or unquote(parts[2] or "") or None,
        os.environ.get("KB_OPENSEARCH_PASSWORD") or unquote(parts[3] or "") or None,
        os.environ.get("KB_OPENSEARCH_CA") or None,
    )


def _trusted_proxies() -> tuple[IPv4Network | IPv6Network, ...]:
    """The default trusts this machine: `kb serve` listens on loopback, so visitors come through a local proxy."""
    listed = (os.environ.get("KB_TRUSTED_PROXIES") or "127.0.0.1 ::1").replace(",", " ").split()
    try:
        return () if listed == ["none"] else tuple(map(ip_network, listed))
    except ValueError as error:
        raise KnowledgeBaseError(f"KB_TRUSTED_PROXIES must list addresses or networks, or be none: {error}") from None
