"""What a reader has chosen on a list page, and the addresses that change it."""

from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import urlencode

from flask import request, url_for

from kb.views import FACETS
from web.middleware.input_limits import check_filters
from web.pages.paging import chosen_page

# Escaped, this many Chinese characters still fit in a proxy's usual 4 KB request line.
MAX_TYPED_LENGTH = 300


@dataclass(frozen=True, slots=True)
class Selection:
    path: str
    query: str = ""
    my_version: str = ""
    filters: dict[str, list[str]] = field(default_factory=dict)
    page: int = 1
    component: str = ""

    @classmethod
    def from_request(cls, endpoint: str, last_page: int, facets: tuple[str, ...] = FACETS) -> Self:
        values = request.values
        chosen = {facet: list(dict.fromkeys(filter(None, values.getlist(facet)))) for facet in facets}
        check_filters(chosen.values())
        return cls(
            path=url_for(endpoint),
            query=values.get("q", "").replace("\r\n", "\n").strip(),
            my_version=values.get("my_version", "").strip(),
            filters={facet: wanted for facet, wanted in chosen.items() if wanted},
            page=chosen_page(last_page),
            component=values.get("component", "").strip() if "component" not in facets else "",
        )

    @property
    def pasted(self) -> bool:
        """Whether the query looks like a log. One is sent by POST: it is too long for a URL, and may hold secrets."""
        return "\n" in self.query or len(self.query) > MAX_TYPED_LENGTH

    @property
    def chosen(self) -> list[tuple[str, str]]:
        return [(facet, value) for facet, values in self.filters.items() for value in values]

    @property
    def url(self) -> str:
        arguments = [
            ("q", "" if self.pasted else self.query),
            *self.chosen,
            ("my_version", self.my_version),
            ("component", self.component),
            ("page", str(self.page) if self.page > 1 else ""),
        ]
        query_string = urlencode([(name, value) for name, value in arguments if value])
        return self.path + (f"?{query_string}" if query_string else "")

    def toggled(self, facet: str, value: str) -> Self:
        values = self.filters.get(facet, [])
        values = [other for other in values if other != value] if value in values else [*values, value]
        return replace(self, filters={**self.filters, facet: values}, page=1)

    def unfiltered(self) -> Self:
        return replace(self, filters={}, component="", page=1)

    def refined(self, parameter: str, choice: str) -> Self:
        """Return the selection with one choice of a `Refinement` made."""
        if parameter == "version":
            return replace(self, my_version=choice, page=1)
        return replace(self, component=choice, page=1)

    def at_page(self, page: int) -> Self:
        return replace(self, page=page)
