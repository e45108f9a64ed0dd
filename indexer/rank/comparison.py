"""Compare a question with one hit: what do they share, and what sets them apart?"""

from dataclasses import dataclass

from indexer.lexicon.symptoms import Symptom
from indexer.query.concepts import Concept
from indexer.query.planner import Plan
from indexer.query.tickets import Role
from indexer.rank.ranking import Ranked
from indexer.text.analysis import frame_words, is_han
from indexer.text.folding import language_of

_FOUND = 0.5  # A concept that matches more weakly than this is missing.
_A_CONDITION = 0.2  # A fix is terse, so even a fairly common word in it may be a condition.
_TELLING = 0.3  # A word that says less than this is not worth reporting.


@dataclass(slots=True)
class Comparison:
    """The lists have the most telling first."""

    shared: list[Concept]
    components: list[Concept]  # those of the asker's that the hit is about
    missed: list[Concept]  # what the asker states, in a question or a ticket's title or error, and the hit doesn't
    missed_names: list[Concept]  # those of `missed` that are names, such as a model's or a function's
    left_out: list[str]  # the words of the hit's best sentence that the asker doesn't mention
    left_out_names: list[str]
    symptoms: Symptom  # what the hit describes
    reported: Symptom  # what the asker does


def information(concept: Concept) -> float:
    """From 0 to 1: how much the concept narrows the search by itself."""
    return 0.0 if concept.kind or concept.key in frame_words() else concept.rarity * (1 - concept.everyday)


def compare(plan: Plan, hit: Ranked) -> Comparison:
    shared, components, missed = [], [], []
    for _, strength, use in sorted(zip(plan.weights, hit.found, plan.uses, strict=True), key=lambda one: -one[0]):
        concept = use.concept
        if concept.component in hit.candidate.components:
            components.append(concept)
        elif concept.is_symptom or information(concept) < _TELLING or len(concept.key) < 2 or use.only_within_names:
            continue
        elif strength >= _FOUND:
            shared.append(concept)
        elif use.roles & {Role.TITLE, Role.ERROR}:
            missed.append(concept)
    # Among Chinese words, a Latin one is a name even if the dictionary knows it: llama.
    in_chinese, vocabulary = language_of(plan.request.text) != "en", plan.builder.vocabulary
    names = [one for one in missed if one.is_name or (in_chinese and one.key.isascii() and not one.variants)]
    left_out = sorted(
        (word for word, weight in hit.left_out.items() if weight >= _A_CONDITION), key=hit.left_out.__getitem__
    )
    left_out.reverse()
    left_out_names = [word for word in left_out if not is_han(word) and not vocabulary.is_word(word)]
    left_out_names = [word for word in left_out_names if hit.left_out[word] >= _TELLING]
    described = Symptom(int(hit.window.statements.symptoms[hit.place]))
    return Comparison(shared, components, missed, names, left_out, left_out_names, described, Symptom(plan.symptoms))
