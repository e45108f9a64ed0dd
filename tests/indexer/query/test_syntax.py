import pytest

from indexer.query.syntax import parse


@pytest.mark.parametrize("query", ['"显存不足" a', "“显存不足” a", "「顯存不足」 a"])
def test_phrases_in_any_quotation_marks(query):
    assert list(parse(query).phrases) == ["显存不足"]


def test_exclusions_and_filters_leave_the_text():
    request = parse('超时 -docker -"旧 版" kind:faq tag：网络 product:"Lantern Pro"')
    assert (request.text, request.exclusions) == ("超时", ["docker", "旧 版"])
    assert request.filters == {"kind": ["faq"], "tag": ["网络"], "product": ["Lantern Pro"]}


@pytest.mark.parametrize(
    "query", ["error -110", "--no-fusion", "rm -rf", "bert-large", 'one " quote', "std::vector", "a AND (b", "kind:"]
)
def test_everything_else_is_text(query):
    request = parse(query)
    assert (request.text, request.phrases, request.exclusions, request.filters) == (query, {}, [], {})


def test_a_log_has_no_syntax_and_loses_its_circumstances():
    request = parse(
        '2024-05-01 10:00:00 ERROR pid 4242 10.1.2.3:80 "lease lost" -retry tag:x at 0x7ffd1234abcd code 0x1f'
    )
    assert (request.phrases, request.exclusions, request.filters) == ({}, [], {})
    assert request.text.split() == ["ERROR", '"lease', 'lost"', "-retry", "tag:x", "at", "code", "0x1f"]
