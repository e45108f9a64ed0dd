"""Asking has one of three outcomes: an answer, possible causes, or nothing."""

from sqlalchemy import Connection

from indexer.rank import confidence
from kb.search import answers, causes, refinements
from kb.search.retrieval import Candidates
from kb.views import Language, Results


def decide(connection: Connection, found: Candidates, results: Results, language: Language, staff: bool) -> None:
    """Add the outcome to `results`."""
    plan, hits = found.plan, found.ranking.hits
    results.version = plan.version
    if confidence.is_confident(plan, hits):
        results.answer = answers.answer_for(connection, plan, hits[0], language, staff)
    if results.answer is None:
        for hit in confidence.possible_causes(plan, hits):
            if answer := answers.answer_for(connection, plan, hit, language, staff):
                results.candidates.append(causes.as_cause(answer, plan, hit))
        results.refinements = refinements.for_causes(connection, plan, results.candidates, staff)
