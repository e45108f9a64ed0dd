"""Filtering and counting by label, for lists of documents and of known issues alike."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement

from kb.conditions import starts_with
from kb.database import Row
from kb.versions import version_order

_MAX_VALUES = 40


def is_one_of(column: ColumnElement[str], labels: Sequence[str]) -> ColumnElement[bool]:
    """A version also stands for the releases of its branch."""
    wanted: ColumnElement[bool] = column.in_(labels)
    for branch in (one for one in labels if one.startswith("version:")):
        wanted |= starts_with(column, f"{branch}.")
    return wanted


def by_facet(rows: Sequence[Row], names: Sequence[str]) -> dict[str, dict[str, int]]:
    """From rows of name, value and count: the commonest values first, but versions newest first."""
    counts = {}
    for facet in names:
        values = sorted(((value, count) for name, value, count in rows if name == facet), key=lambda pair: -pair[1])
        if facet == "version":
            values.sort(key=lambda pair: version_order(pair[0]), reverse=True)
        counts[facet] = dict(values[:_MAX_VALUES])
    return counts
