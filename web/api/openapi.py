"""Describes replies in the OpenAPI document from the very dataclasses that are sent, so the two cannot drift."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from apiflask import APIFlask
from pydantic import TypeAdapter

REFERENCE = "#/components/schemas/{model}"
_reply_types: dict[type, None] = {}  # those that routes have named, in order

# Descriptions of the fields whose name and type don't say enough.
FIELD_NOTES = {
    "Results": {
        "total": "Hits on all pages; a lower bound if `more` is true.",
        "words": "Each word of the query, and how the best hit matched it.",
        "corrections": "Words that were searched under another spelling.",
        "facets": "For kind, product, version and tag: each value's count among `total`, commonest first.",
        "answer": "Null if nothing here answers the question.",
    },
    "Hit": {
        "title": "The document's title.",
        "section": "The headings above the passage, outermost first, joined by ` › `; may be empty.",
        "text": "The passage as plain text, at most 1,200 characters. A table row includes its column names.",
        "url": "A lasting path on this site, with an anchor at the passage.",
        "highlights": "Matched stretches of `text`, as [start, end) in Unicode code points.",
        "excerpt": "The stretch of `text` to show in a list.",
        "repeats": "The same line in other documents.",
    },
    "Answer": {
        "text": "The verdict, in the question's language. It states only what the source states.",
        "quote": "The source's own words that answer, at most 200 characters.",
        "entry": "The whole unit that the quote comes from; null if the quote is all there is.",
        "highlights": "Matched stretches of `quote`, as [start, end) in Unicode code points.",
        "fixed_in": "Every version that carries the fix.",
        "your_version": "Whether the version given as `version` has the fix; null if none was given.",
    },
    "Word": {"matched": "The hit's own wording; null if it has none."},
}


def init_app(app: APIFlask, base_url: str | None) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Search a Jiehuo knowledge base, get sourced answers, and take part in its community.",
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}},
        SERVERS=[{"url": (base_url or "").rstrip("/") or "/"}],  # the default would trust the Host header
    )
    app.spec_processor(_add_reply_schemas)


def replies(reply: type, description: str, errors: Iterable[int] = (), status: int = 200) -> dict[Any, Any]:
    """Returns the OpenAPI `responses` of a route that sends the dataclass `reply`."""
    _reply_types[reply] = None
    schema = {"$ref": REFERENCE.format(model=reply.__name__)}
    success = {"description": description, "content": {"application/json": {"schema": schema}}}
    return {status: success, **{error: HTTPStatus(error).phrase for error in errors}}


def _add_reply_schemas(spec: Any) -> Any:
    _, generated = TypeAdapter.json_schemas(
        [(reply, "serialization", TypeAdapter(reply)) for reply in _reply_types], ref_template=REFERENCE
    )
    schemas = generated["$defs"]
    for name, schema in schemas.items():
        schema["required"] = list(schema.get("properties", ()))  # fields with defaults are sent too
        for field, note in FIELD_NOTES.get(name, {}).items():
            schema["properties"][field]["description"] = note
    spec["components"]["schemas"].update(schemas)
    for operation in (operation for path in spec["paths"].values() for operation in path.values()):
        if {"201", "202", "204"} & operation["responses"].keys():  # APIFlask assumes a 200 as well
            operation["responses"].pop("200", None)
    return spec
