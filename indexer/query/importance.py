"""How much each concept of a question or ticket counts.

A ticket names far more things than the passage that answers it. Where and how a concept is mentioned says how much
finding it in a passage is worth. `data/weights.json` holds the fitted model.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from indexer.lexicon.symptoms import GRAVE
from indexer.query.concepts import Concept
from indexer.query.tickets import Role
from indexer.text.analysis import frame_words, is_han
from indexer.weights import fitted


@dataclass(slots=True)
class Use:
    """A concept, and how the text uses it."""

    concept: Concept
    line: int  # where it is first mentioned
    roles: set[Role] = field(default_factory=set)
    times: int = 0
    beside_symptom: bool = False
    only_within_names: bool = True  # as "cache" is in enable_plan_cache

    def note(self, role: Role, beside_symptom: bool, is_within_name: bool = False) -> None:
        self.roles.add(role)
        self.times += 1
        self.beside_symptom |= beside_symptom
        self.only_within_names &= is_within_name


def traits(use: Use, among: int, in_chinese: bool, is_ticket: bool) -> dict[str, float]:
    concept, key = use.concept, use.concept.key
    is_latin = not (concept.kind or any(map(is_han, key)))
    return {
        "bias": 1.0,
        "crowd": math.log(among),
        **{role.name.lower(): role in use.roles for role in Role},
        "late line": math.log1p(use.line),
        "repeated": math.log(use.times),
        "beside a symptom": use.beside_symptom,
        "within a name": use.only_within_names,
        "information": math.log(max(concept.rarity * (1 - concept.everyday), 0.01)),
        "rarity": concept.rarity,
        "rarity in a ticket": concept.rarity * is_ticket,
        "everyday": concept.everyday,
        "everyday in a ticket": concept.everyday * is_ticket,
        "frame word": key in frame_words(),
        "word for a symptom": concept.is_symptom and not concept.kind,
        "kind of symptom": concept.kind is not None,
        "kind in a ticket": concept.kind is not None and is_ticket,
        "grave kind": concept.kind is not None and concept.kind in GRAVE,
        "component": concept.component is not None,
        "identifier": is_latin and concept.is_name and (" " in key or not concept.text[1:].islower()),
        "latin among chinese": is_latin and in_chinese,
        "short latin": is_latin and len(key) < 3 and not concept.component,
        "number": key.replace(" ", "").replace(".", "").isdigit(),
        "long": len(concept.text.encode()) > 8,
    }


def weights(uses: list[Use], in_chinese: bool, is_ticket: bool) -> NDArray[np.float64]:
    fit = fitted("importance")
    rows = [traits(use, len(uses), in_chinese, is_ticket) for use in uses]
    return np.exp(np.array([sum([fit[name] * value for name, value in row.items()]) for row in rows]))
