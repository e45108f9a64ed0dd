"""Time list and thread pages on a large site, and count their queries.

python bench/pages.py FOLDER [THREADS]    The folder is filled on the first run and reused after.
"""

import json
import random
import statistics
import sys
import time
from pathlib import Path

from sqlalchemy import Engine, event

from kb import KnowledgeBase
from web import create_app

WORDS = "驱动 安装 失败 网络 超时 内存 升级 配置 日志 集群 备份 权限 证书 磁盘 训练 编译".split()


def fill(base: KnowledgeBase, path: Path, count: int) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            title, body, reply = ("".join(chance.sample(WORDS, size)) for size in (4, 8, 6))
            record = {"id": number, "kind": "thread", "title": f"{title} E{number}", "body": body, "votes": number % 50}
            record["tags"] = [chance.choice(WORDS), f"t{number % 500}"]
            record["date"] = f"20{chance.randrange(10, 25)}-{chance.randrange(1, 13):02}-01"
            record["replies"] = [{"body": reply}] * (number % 3)
            print(json.dumps(record), file=file)
    base.import_paths([path])


def main(folder: str, count: str = "100000") -> None:
    with KnowledgeBase(folder) as base:
        if not base.stats().documents:
            fill(base, Path(folder) / "threads.jsonl", int(count))
        client, queries = create_app(base).test_client(), []
        event.listen(Engine, "before_cursor_execute", lambda *arguments: queries.append(arguments[2]))
        lists = [f"/questions?order={order}" for order in ("newest", "active", "unanswered", "top")]
        lists += ["/questions?page=250", "/questions?tag=驱动", "/questions?tag=t7", "/browse?kind=thread", "/tags"]
        print(f"{'first ms':>9}{'median ms':>10}{'queries':>8}")
        for path in ("/", *lists, base.browse().documents[0].url):
            times = []
            for _ in range(15):
                queries.clear()
                started = time.perf_counter()
                assert client.get(path).status_code == 200
                times.append((time.perf_counter() - started) * 1000)
            print(f"{times[0]:9.1f}{statistics.median(times):10.1f}{len(queries):8}  {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
