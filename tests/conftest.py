import json
import os
import secrets
import time
from contextlib import suppress

import pytest
from hypothesis import settings

from indexer.engines.protocol import Cluster
from kb import KnowledgeBase

pytest_plugins = ["tests.callers", "tests.release_notes", "tests.browsing"]

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """No test sees the developer's own site, and the dictionaries are compiled once."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KB_")]:
            patch.delenv(name)
        patch.setenv("KB_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("KB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="keep `base` in PostgreSQL and OpenSearch")


def _server(variable):
    return os.environ.get(variable) or pytest.skip('needs .ci/servers start && eval "$(.ci/servers env)"')


@pytest.fixture
def postgresql_url():
    """Of an empty database."""
    server, name = _server("TEST_POSTGRESQL_URL"), f"test_{secrets.token_hex(6)}"
    import psycopg

    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{server.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def cluster():
    """OpenSearch. Only old indexes are cleared away, since another run of the tests may own the new ones."""
    cluster = Cluster(_server("TEST_OPENSEARCH_URL"))
    from indexer.engines.opensearch_client import client_for

    client = client_for(cluster)
    for index, found in client.call("GET", "jiehuo-*/_settings/index.creation_date").items():
        if int(found["settings"]["index"]["creation_date"]) / 1000 < time.time() - 300:
            with suppress(FileNotFoundError):
                client.call("DELETE", index)
    return cluster


@pytest.fixture
def base(tmp_path, request, monkeypatch):
    if request.config.getoption("servers"):
        monkeypatch.setenv("KB_DATABASE_URL", request.getfixturevalue("postgresql_url"))
        monkeypatch.setenv("KB_OPENSEARCH_URL", request.getfixturevalue("cluster").url)
        monkeypatch.setenv("KB_ENGINE", "opensearch")
    with KnowledgeBase(tmp_path / "home") as base:
        yield base


@pytest.fixture
def load(base, tmp_path):
    """Import native records into `base`, always from the same file."""

    def load(*records, **options):
        path = tmp_path / "records.jsonl"
        path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
        return base.import_paths([path], **options)

    return load


@pytest.fixture
def real_model():
    """The name of an embedding model. It is 470 MB, so only .ci/run downloads it."""
    from huggingface_hub import try_to_load_from_cache

    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return name if try_to_load_from_cache(name, "model.safetensors") else pytest.skip(f"needs the model {name}")
