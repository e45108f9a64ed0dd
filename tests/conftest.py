import json
import os

import pytest
from hypothesis import settings

from kb import KnowledgeBase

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


@pytest.fixture
def base(tmp_path):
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
