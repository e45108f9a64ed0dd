import json

import pytest

from kb.errors import KnowledgeBaseError


def in_turn(*faults):
    left = iter(faults)
    return lambda texts: next(left, None)


def reply(vector):
    return 200, {}, json.dumps({"data": [{"index": 0, "embedding": vector}]})


def test_an_endpoint_reranks_and_its_vectors_are_kept(site, embed, endpoint):
    assert embed() == 3
    site().index.rebuild()
    assert embed() == 3
    assert len(endpoint.requests) == 1
    assert endpoint.last == ("/v1/embeddings", "Bearer sk-secret", "application/json", "mock")
    assert site().search("Lantern feline").hits[0].text == "Lantern kittens"


def test_a_real_model_finds_what_words_cannot(site, embed, monkeypatch, real_model):
    monkeypatch.setenv("KB_EMBEDDING_MODEL", real_model)
    assert embed() == 3
    base = site()
    assert base.search("Lantern 小猫咪").hits[0].text == "Lantern kittens"
    assert base.search("Lantern 发票").hits[0].text == "Lantern invoices"


def test_a_proxy_is_used(embed, endpoint, monkeypatch):
    monkeypatch.setenv("http_proxy", endpoint.address)
    monkeypatch.setenv("no_proxy", "nothing")
    embed()
    assert endpoint.last[0] == f"{endpoint.address}/v1/embeddings"


@pytest.mark.parametrize(("name", "value"), [("BATCH", "0"), ("BATCH", "ten"), ("URL", "localhost:8080")])
def test_a_wrong_setting_is_named(site, monkeypatch, name, value):
    monkeypatch.setenv(f"KB_EMBEDDING_{name}", value)
    with pytest.raises(KnowledgeBaseError, match=f"KB_EMBEDDING_{name}"):
        site()


@pytest.mark.parametrize(
    ("status", "header", "waits"),
    [(429, "7", [7]), (503, "Thu, 01 Jan 1970 00:00:09 GMT", [9]), (429, "86400", [60]), (429, "soon", [])],
)
def test_embedding_waits_as_long_as_a_busy_server_asks(embed, endpoint, status, header, waits):
    endpoint.fault = in_turn((status, {"Retry-After": header}, ""))
    assert embed() == 3
    assert endpoint.waits == waits


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_embedding_fails_with_the_servers_reason_but_not_the_key(embed, endpoint, status):
    endpoint.fault = lambda texts: (status, {}, json.dumps({"error": {"message": "sk-secret 余额不足"}}))
    with pytest.raises(KnowledgeBaseError, match=rf"{status}.*\[key\] 余额不足"):
        embed()


def test_finished_batches_outlast_a_failure(embed, endpoint, monkeypatch):
    monkeypatch.setenv("KB_EMBEDDING_BATCH", "2")
    endpoint.fault = in_turn(None, (401, {}, ""))
    with pytest.raises(KnowledgeBaseError):
        embed()
    assert embed() == 3
    assert list(map(len, endpoint.requests)) == [2, 1, 1]


def test_a_text_that_is_always_rejected_blocks_no_other(site, embed, endpoint, caplog):
    endpoint.fault = lambda texts: "invoices" in str(texts) and (400, {}, "flagged")
    embeddings = site().retriever.embeddings
    embeddings.embed_new()
    assert "flagged" in caplog.text
    assert embeddings.near("invoices") is None
    assert len(embeddings.near("feline").nearest(9)) == 2
    endpoint.requests.clear()
    embeddings.embed_new()
    assert endpoint.requests == []
    assert embed() == 2
    endpoint.fault = in_turn()
    assert embed() == 3
    assert len(embeddings.near("feline").nearest(9)) == 3


@pytest.mark.parametrize(
    "fault",
    [
        (429, {"Retry-After": "5"}, ""),
        (500, {}, ""),
        (200, {"Content-Length": "999"}, '{"data": ['),
        (200, {"Content-Encoding": "gzip"}, "plain"),
        *((200, {}, body) for body in ("<html>", "[]", "null", '{"data": []}', '{"data": [1]}')),
        *map(reply, ([float("nan"), 1], [None, 1], [0, 0], [1, 2, 3], [], [[1, 2]], "AAAA", 1, None)),
    ],
)
def test_a_search_goes_on_by_words_without_waiting_and_pauses_the_model(site, embed, endpoint, fault):
    embed()
    endpoint.fault = lambda texts: fault
    base = site()
    assert len(base.search("Lantern feline").hits) == 3
    endpoint.requests.clear()
    assert base.retriever.embeddings.near("feline") is None
    assert endpoint.requests == endpoint.waits == []


def test_a_long_question_is_cut_only_as_far_as_the_server_needs(site, embed, endpoint):
    embed()
    endpoint.requests.clear()
    endpoint.fault = lambda texts: len(texts[0]) > 600 and (413, {}, "too long")
    assert site().retriever.embeddings.near("feline " * 1000)
    assert [len(text) for (text,) in endpoint.requests] == [2000, 1000, 500]


def test_vectors_of_another_length_are_stored_only_afresh(site, post, embed, endpoint):
    embed()
    post("invoices", "kittens", "tigers", "volcanoes")
    endpoint.meaning = lambda text: [1, 2, 3]
    with pytest.raises(KnowledgeBaseError, match=r"3 dimensions.*--afresh"):
        embed()
    assert embed(afresh=True) == 4
    assert len(site().retriever.embeddings.near("feline").nearest(1)) == 4
