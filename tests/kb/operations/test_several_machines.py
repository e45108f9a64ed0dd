import json
import ssl
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from secrets import token_hex

import pytest
import trustme
import urllib3

from indexer.engines.errors import EngineUnavailable
from indexer.engines.opensearch_client import client_for
from indexer.engines.opensearch_engine import OpenSearchEngine
from indexer.engines.protocol import Cluster, Entry, Query, Storage, Term
from kb.db.locks import Busy
from kb.db.tables.content import documents
from kb.errors import KnowledgeBaseError, NotFound, Unavailable


class Relay(ThreadingHTTPServer):
    """Stands before OpenSearch to count requests, demand a password, turn writes away, or be down."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.target, self.url = target, f"http://127.0.0.1:{self.server_port}"
        self.paths, self.is_down, self.login, self.busy_for = [], False, None, 0

    def handle_error(self, request, client_address):
        """A refused certificate is expected."""


class Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.paths.append(self.path)
        if relay.is_down:
            return None
        if relay.login and self.headers["Authorization"] != f"Basic {b64encode(relay.login).decode()}":
            return self.reply(401, b"Unauthorized")
        turned_away = []
        if "_bulk" in self.path and relay.busy_for:
            relay.busy_for -= 1
            body = b"".join(body.splitlines(keepends=True)[:-2])
            turned_away = [{"index": {"status": 429, "error": {"type": "rejected_execution_exception"}}}]
            if not body:
                return self.reply(200, json.dumps({"items": turned_away}).encode())
        headers = {"Content-Type": "application/json"}
        reply = urllib3.request(self.command, relay.target + self.path, body=body, headers=headers, timeout=60)
        data = json.dumps({"items": reply.json()["items"] + turned_away}).encode() if turned_away else reply.data
        return self.reply(reply.status, data)

    do_GET = do_PUT = do_POST = forward

    def reply(self, status, data):
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(cluster):
    with Relay(cluster.url) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.shutdown()


def entries(count):
    return [Entry(n, "x", "x", "", "public", str(n).encode()) for n in range(count)]


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.1)
    return False


def test_two_web_processes_serve_one_site(shared, make_site, articles, cluster):
    one, other, operator = (make_site(**shared) for _ in range(3))
    token, first, second = operator.token(), one.serve(), other.serve()
    operator.run("import", articles(3))
    assert first.titles("article1x")[0] == second.titles("article1x")[0] == "文章 article1x"
    for n, (writer, reader) in enumerate([(first, second), (second, first)]):
        posted = writer.ask(token, f"两台机器上的问题 both{n}x")
        assert reader.titles(f"both{n}x")[0] == f"两台机器上的问题 both{n}x"
        assert reader.get(posted.json()["url"]).status == 200
        operator.run("reindex")
    with operator.open() as base:
        alias = f"jiehuo-{base.index.site_id()}"
    (index,) = client_for(cluster).call("GET", f"{alias}-*/_alias").values()
    assert list(index["aliases"]) == [alias]
    assert first.titles("both1x") and not list(one.home.glob("**/*.lock")) + list(one.home.glob("index/*"))


def test_while_opensearch_is_down_writes_are_kept(shared, make_site, relay, articles):
    site = make_site(**shared | {"KB_OPENSEARCH_URL": relay.url})
    token = site.token()
    site.run("import", articles(2))
    relay.is_down = True
    server = site.serve()
    posted = server.ask(token, "停机期间的问题 outage1x")
    assert posted.status == 201 and server.get(posted.json()["url"]).status == 200
    assert "import is stored" in site.run("import", articles(3), status=1)
    reply = server.get("/api/v1/search", q="磁盘")
    assert reply.status == 503 and "search is unavailable" in reply.json()["message"] and reply.headers["Retry-After"]
    page = server.get("/search", {"Accept-Language": "zh-CN"}, q="磁盘")
    assert page.status == 503 and "搜索暂时不可用" in page.data.decode()
    assert [server.get(path).status for path in ("/", "/browse", "/healthz")] == [200] * 3
    assert b"jiehuo_search_available 0" in server.get("/metrics", {"Authorization": f"Bearer {token}"}).data
    relay.is_down = False
    assert eventually(lambda: all(server.titles(f'"{word}"') for word in ("outage1x", "article2x")))


def test_an_index_deleted_from_the_cluster_rebuilds_itself(shared, make_site, articles, cluster):
    with make_site(**shared).open() as base:
        base.import_paths([articles(3)])
        for index in client_for(cluster).call("GET", f"jiehuo-{base.index.site_id()}/_alias"):
            client_for(cluster).call("DELETE", index)
        assert base.search("article1x").hits


def test_results_that_lack_a_shard_are_not_passed_off_as_whole(cluster):
    client, index = client_for(cluster), f"jiehuo-{token_hex(4)}"
    nodes = client.call("GET", "_cluster/health/jiehuo-none-*")["number_of_data_nodes"]
    one_too_many = {"number_of_shards": nodes + 1, "routing.allocation.total_shards_per_node": 1}
    client.call("PUT", f"{index}?wait_for_active_shards=0", {"settings": one_too_many})
    try:
        client.call("GET", f"_cluster/health/{index}?wait_for_active_shards=1", seconds=60)
        for path in ("_search", "_count"):
            with pytest.raises(EngineUnavailable, match="shards did not reply"):
                client.call("POST", f"{index}/{path}")
        with pytest.raises(EngineUnavailable, match="shards did not reply"):
            client.search_all(index, [{"size": 0}])
    finally:
        client.call("DELETE", index)


def test_tls_and_credentials(make_site, relay, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    relay.get_request = lambda: (lambda peer, at: (context.wrap_socket(peer, True), at))(*relay.socket.accept())
    relay.login = b"jiehuo:p@ss/word"

    def size(password, **more):
        url = relay.url.replace("http://", f"https://jiehuo:{password}@")
        with make_site(KB_ENGINE="opensearch", KB_OPENSEARCH_URL=url, **more).open() as base:
            return base.index.size()

    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED") as untrusted:
        size("hunter2")
    with pytest.raises(Unavailable, match="401") as refused:
        size("hunter2", KB_OPENSEARCH_CA=str(tmp_path / "ca.pem"))
    assert "hunter2" not in f"{untrusted.value} {refused.value}"
    assert size("p%40ss%2Fword", KB_OPENSEARCH_CA=str(tmp_path / "ca.pem")) == 0


def test_entries_that_are_turned_away_are_sent_again(relay, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.engines.opensearch_client._BULK_PAUSES", (0, 0, 0))
    engine = OpenSearchEngine(Storage(tmp_path, Cluster(relay.url)), token_hex(4), create=True)
    relay.busy_for = 2
    engine.write([([], entries(5))])
    assert engine.searcher().size == 5
    relay.busy_for = 3
    with pytest.raises(EngineUnavailable):
        engine.write([(range(5), entries(5))])
    engine.write([(range(5), entries(5))])
    assert engine.searcher().size == 5


def test_long_lists_and_wide_queries(cluster, tmp_path):
    engine = OpenSearchEngine(Storage(tmp_path, cluster), token_hex(4), create=True)
    engine.write([([], entries(4100))])
    searcher = engine.searcher()
    assert len(set(searcher.scan([]))) == len(set(searcher.top(Query([[Term("x")]]), 5000))) == 4100
    assert searcher.count(Query([[Term("x", 9)], *([Term(f"w{n}", n / 2000)] for n in range(2000))])) == 4100


def test_questions_rank_as_on_the_default_engine_in_few_round_trips(make_site, relay):
    questions = (files("kb") / "sample_questions.txt").read_text("utf-8").splitlines()
    with make_site().open() as local, make_site(KB_ENGINE="opensearch", KB_OPENSEARCH_URL=relay.url).open() as remote:
        for base in (local, remote):
            base.import_paths([files("kb") / "sample"])
        for question in [*questions, "brokre 啟動失敗 tls 憑證過期怎麼辦"]:
            relay.paths.clear()
            assert remote.search(question).hits[0].url == local.search(question).hits[0].url
            # Guides, fixes and the fixes of reports are each fetched apart, and the candidates' words are counted once.
            assert len(relay.paths) <= 12


def test_postgresql_takes_what_sqlite_does(postgresql_url, make_site, tmp_path):
    record = {"id": "a\0b", "title": "空\0字符", "body": "日志里的 nul1x \0 字符", "tags": ["t\0"]}
    (tmp_path / "nul.jsonl").write_text(json.dumps(record))
    with make_site(KB_DATABASE_URL=postgresql_url).open() as base:
        assert base.import_paths([tmp_path / "nul.jsonl"]).added == 1
        assert base.import_paths([tmp_path / "nul.jsonl"]).unchanged == 1
        assert base.search("nul1x\0").hits and not base.browse({"tag": ["\0"]}).total
        with pytest.raises(NotFound):
            base.document("\0")
        with base.database.read() as connection:
            assert not connection.execute(documents.select().where(documents.c.id == 2**40)).all()


def test_locks_hold_across_processes_and_end_with_them(any_site):
    script = "import sys, kb\nwith kb.KnowledgeBase().database.lock('import'): print(flush=True); sys.stdin.read()"
    holder = any_site.start(script=script, stdin=-1)
    holder.stdout.readline()
    with any_site.open() as base:
        with pytest.raises(Busy), base.database.lock("import", wait=0.05):
            pass
        assert not base.database.is_locked("rebuild")
        holder.kill()
        with base.database.lock("import", wait=30):
            assert base.database.is_locked("import")


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"KB_ENGINE": "opensearch"}, "needs KB_OPENSEARCH_URL"),
        ({"KB_OPENSEARCH_URL": "search:9200"}, "must look like"),
        ({"KB_DATABASE_URL": "mysql://root:hunter2@/kb"}, "must look like"),
        ({"KB_BASE_URL": "help.example.com"}, "must look like"),
        ({"KB_TRUSTED_PROXIES": "*"}, "addresses or networks"),
    ],
)
def test_wrong_settings_are_explained(make_site, variables, advice):
    with pytest.raises(KnowledgeBaseError, match=advice) as error:
        make_site(**variables).open()
    assert "hunter2" not in str(error.value)
