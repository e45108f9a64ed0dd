"""Time a site of about a million passages: the import, single searches, 16 clients at once, and memory.

    python bench/large_site.py CORPUS.jsonl.gz QUESTIONS.jsonl FOLDER [--copies 11]

The site is made of copies of the corpus under new ids, and stays in FOLDER for the next run.
"""

import argparse
import gzip
import http.client
import json
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode

import psutil

KB = [sys.executable, "-m", "kb"]
CLIENTS = 16


def build(corpus: Path, folder: Path, copies: int) -> None:
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    dump = folder / "copies.jsonl"
    with dump.open("w", encoding="utf-8") as out:
        for copy in range(copies):
            out.writelines(
                json.dumps(one | {"id": f"{copy}-{one['id']}"}, ensure_ascii=False) + "\n" for one in records
            )
    del records
    start = time.perf_counter()
    subprocess.run([*KB, "import", dump], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    print(f"import: {wall:.0f} s, {cpu:.0f} s of CPU, {used.ru_maxrss >> 10} MB")
    dump.unlink()


def timed(port: int, questions: list[str]) -> list[float]:
    """Milliseconds for each, over one connection. Any error ends the run."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    for question in questions:
        start = time.perf_counter()
        connection.request("GET", f"/api/v1/search?{urlencode({'q': question})}")
        reply = connection.getresponse()
        body = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{reply.status}: {body[:200]!r}")
        times.append((time.perf_counter() - start) * 1000)
    connection.close()
    return times


def measure(questions: list[str], others: list[str]) -> None:
    with subprocess.Popen(
        [*KB, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            port = int(server.stdout.readline().split("127.0.0.1:")[1].split()[0])
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(lambda n: timed(port, others[n::CLIENTS]), range(CLIENTS)))
                cuts = quantiles(timed(port, questions[::2]), n=100)
                print(f"one client, new questions: p50 {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms")
                start = time.perf_counter()
                done = sum(map(len, pool.map(lambda n: timed(port, (questions * 2)[n * 20 :][:150]), range(CLIENTS))))
                print(f"{CLIENTS} clients: {done / (time.perf_counter() - start):.0f} searches a second, no errors")
            processes = [psutil.Process(server.pid), *psutil.Process(server.pid).children()]
            print(
                f"server: {sum(one.memory_full_info().pss for one in processes) >> 20} MB, with the index pages in use"
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "questions", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--copies", type=int, default=11)
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    os.environ["KB_HOME"] = str(args.folder / "site")
    if not (args.folder / "site").exists():
        build(args.corpus, args.folder, args.copies)
    subprocess.run([*KB, "stats"], check=True)
    with gzip.open(args.corpus, "rt", encoding="utf-8") as corpus:
        warm_up = [json.loads(line)["body"][:20] for line in corpus][::50]  # outlasts the server's start-up work
    measure([json.loads(line)["query"] for line in args.questions.read_text("utf-8").splitlines()], warm_up)
