"""Time search by meaning on random vectors: python bench/vectors.py 1000000"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sqlalchemy import insert

from indexer.embedding.protocol import unit_vectors
from kb import KnowledgeBase
from kb.db.tables.content import passages
from kb.search.embeddings import Embeddings, stored

RANDOM = np.random.default_rng(0)


def random_vectors(texts, wait=False):
    return unit_vectors(RANDOM.standard_normal((len(texts), 384), np.float32))


def add_passages(base, numbers):
    vectors = stored.StoredVectors("random")
    rows = [{"document_id": 1, "anchor": "", "section": "", "text": f"{n} {'升级后无法启动 ' * 8}"} for n in numbers]
    with base.database.write() as connection:
        ids = connection.scalars(insert(passages).returning(passages.c.id), rows).all()
        texts = stored.texts(connection, ids).values()
        vectors.add(connection, dict(zip(texts, random_vectors(texts), strict=True)))
        vectors.set_last_embedded(connection, max(ids))


def opened(base):
    embeddings = Embeddings(base.settings, base.database, "random")
    embeddings.encoder = lambda: SimpleNamespace(encode=random_vectors)
    return embeddings


def report(name, work, times=9, before=lambda: None):
    taken = []
    for _ in range(times):
        before()
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    print(f"{name}: {statistics.median(taken) * 1000:.1f} ms")


def main(count):
    with tempfile.TemporaryDirectory() as folder, KnowledgeBase(Path(folder, "home")) as base:
        Path(folder, "one.md").write_text("# One\n\nIt owns the passages.")
        base.import_paths(Path(folder, "one.md"))
        for start in range(0, count, 50_000):
            add_passages(base, range(start, min(count, start + 50_000)))
        embeddings, ids = opened(base), RANDOM.integers(1, count, 200).tolist()
        report("Writing the file", embeddings.embed_new, times=1)
        report("200 cosines", lambda: embeddings.near("why").cosines(ids))
        report("The nearest 100", lambda: embeddings.near("why").nearest(100))
        report("The nearest 100, opened anew", lambda: opened(base).near("why").nearest(100))
        numbers = iter(range(count, count * 2))
        report(
            "Taking in a passage", lambda: embeddings.near("why"), before=lambda: add_passages(base, [next(numbers)])
        )
        print(f"File: {sum(file.stat().st_size for file in Path(folder).glob('home/vectors/*')) / 1e6:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]))
