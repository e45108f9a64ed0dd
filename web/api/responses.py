"""Replies go straight from the knowledge base's dataclasses to JSON; a schema pass would cost more than a search."""

from dataclasses import dataclass
from typing import Literal

import orjson
from flask import Response

from kb.views import Suggestion


@dataclass(slots=True)
class Suggestions:
    suggestions: list[Suggestion]


@dataclass(slots=True)
class Health:
    status: Literal["ok"]


def json_response(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value, option=orjson.OPT_NAIVE_UTC), status, mimetype="application/json")
