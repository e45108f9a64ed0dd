from importlib.resources import files

import pytest

from kb import KnowledgeBase
from kb.settings import DEMO_MARK


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    (home / DEMO_MARK).touch()
    with KnowledgeBase(home) as base:
        assert base.import_paths([str(files("kb") / "sample")], source="sample").skipped == 0
        yield base


@pytest.mark.parametrize(
    ("number", "status", "quoted"),
    [(0, "fixed", "bertlarge"), (1, "fixed", "E2107"), (3, "reference", "4 MiB")],
)
def test_the_specific_example_questions_are_answered(demo, number, status, quoted):
    answer = demo.ask(demo.examples()[number]).answer
    assert answer.status == status and quoted in answer.quote


def test_the_loosely_worded_example_shows_possible_causes(demo):
    results = demo.ask(demo.examples()[2])
    assert results.answer is None and "zstd" in results.candidates[0].title


def test_the_bertlarge_answer_links_to_its_row_and_invents_no_cause(demo):
    answer = demo.ask("why bertlarge hangs on i20").answer
    assert "fixed in TopsRider 2.4.136" in answer.text and "no cause" in answer.text
    address, anchor = answer.url.removeprefix("/d/").split("#")
    assert f'<tr id="{anchor}"' in demo.document(address).html
