"""What callers may send."""

from collections.abc import Mapping
from typing import Any

from apiflask import Schema
from apiflask.fields import Integer, List, String
from apiflask.validators import Range
from marshmallow import EXCLUDE, ValidationError, pre_load

from web.middleware.input_limits import check_filters


def _encodable(text: str) -> None:
    # JSON can spell half of a surrogate pair, which no store accepts.
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValidationError("Not valid Unicode.") from None


def _text(description: str, *, required: bool = False) -> String:
    return String(required=required, validate=_encodable, metadata={"description": description})


def _filter(description: str) -> List[str]:
    return List(String(validate=_encodable), metadata={"description": f"{description} Repeat it to allow several."})


class QueryParameters(Schema):
    class Meta:
        unknown = EXCLUDE

    q = _text(
        'A question, keywords or a pasted log, up to 64 KB. It may hold "a phrase", -word, kind:x and tag:x.',
        required=True,
    )
    limit = Integer(load_default=10, validate=Range(1, 100), metadata={"description": "Hits to return."})
    offset = Integer(
        load_default=0,
        validate=Range(min=0),
        metadata={"description": "Hits to skip. With `limit`, it may add up to 1,000."},
    )
    kind = _filter("Only this kind: release_note, known_issue, thread, article, encyclopedia or faq.")
    product = _filter("Only this product.")
    tag = _filter("Only this tag.")

    @pre_load
    def tidy(self, data: Any, **_: Any) -> Any:
        """Treat a blank option as absent, as forms send them, and a lone filter value as a list of one."""
        if not isinstance(data, Mapping):
            return data
        tidied = {}
        for name, value in data.items():
            if isinstance(self.fields.get(name), List):
                value = [item for item in (value if isinstance(value, list) else [value]) if item not in ("", None)]
            if name == "q" or value not in ("", None, []):
                tidied[name] = value
        check_filters(value for name, value in tidied.items() if isinstance(self.fields.get(name), List))
        return tidied


class SearchParameters(QueryParameters):
    version = _filter("Only this version.")


class AskParameters(QueryParameters):
    version = _text("The version that the asker runs. The answer's `your_version` then says whether it has the fix.")
    component = _text("Only this component's release notes. `refinements` offers the names.")


class SuggestParameters(Schema):
    q = _text("What has been typed so far.", required=True)
