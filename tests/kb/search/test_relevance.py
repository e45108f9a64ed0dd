"""Floors under the quality of search and answers, on the documents and questions in `relevance/`.

The products are made up, and the questions and their keys are model-labelled. The set is small: it catches a
regression, and is no benchmark. Each floor is a little under the measured score, so raise it after a gain.
"""

from pathlib import Path

import pytest

from indexer.lexicon.vocabulary import Vocabulary
from indexer.weights import fitted
from kb import KnowledgeBase
from kb.search.evaluation import evaluate_file

DATA = Path(__file__).parent / "relevance"
MRR_FLOORS = {"all": 0.90, "zh-Hans": 0.87, "zh-Hant": 0.91, "en": 0.84}
FLOORS = MRR_FLOORS | {"answered": 0.74, "right": 0.93, "silent": 0.93}


def below_their_floors(home, engine="tantivy"):
    with KnowledgeBase(home, engine) as base:
        base.import_paths([DATA / "documents"])
        scores = evaluate_file(base, DATA / "questions.jsonl")
    measured = scores.mrr | {"answered": scores.answered, "right": scores.right, "silent": scores.silent}
    return {name: measured[name] for name, floor in FLOORS.items() if measured[name] < floor}


@pytest.mark.parametrize("engine", ["tantivy", "whoosh"])
def test_no_score_is_below_its_floor(tmp_path, engine):
    assert below_their_floors(tmp_path, engine) == {}


def test_the_floors_catch_the_loss_of_synonyms(tmp_path, monkeypatch):
    monkeypatch.setattr(Vocabulary, "_alternatives", lambda self, key: {})
    assert below_their_floors(tmp_path).keys() >= {*MRR_FLOORS, "answered", "right"}


@pytest.mark.parametrize(
    ("model", "weight", "floor"),
    [("ranking", "accepted", "zh-Hant"), ("claim", "margin", "answered"), ("reference", "bias", "silent")],
)
def test_the_floors_catch_the_loss_of_a_weight(tmp_path, monkeypatch, model, weight, floor):
    monkeypatch.setitem(fitted(model), weight, 0)
    assert floor in below_their_floors(tmp_path)
