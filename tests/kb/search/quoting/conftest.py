import pytest

from kb.search.answers import answer_for
from kb.search.retrieval import parse


@pytest.fixture
def page(load):
    return lambda body, **fields: load({"id": "page", "title": "云雀手册", "body": body, **fields})


@pytest.fixture
def ask(base):
    """The answer that the best hit gives, however sure search is of it."""

    def ask(question, staff=False, place=0):
        base.check_index()
        found = base.retriever.find(parse(question), {}, 10, staff)
        with base.database.read() as connection:
            return answer_for(connection, found.plan, found.ranking.hits[place], "zh-Hans", staff)

    return ask
