"""Filter and count by label, which is a facet with a value, such as tag:gpu. Searches and lists both use this."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement

from indexer.entries import label
from indexer.text.versions import version_order
from kb.db.conditions import starts_with
from kb.errors import KnowledgeBaseError

Filters = Mapping[str, Sequence[str]]

_MAX_VALUES = 40
_KIND_NAMES = {
    "release_note": "release releases release_notes 发布说明 發布說明 版本說明",
    "known_issue": "issue issues bug 已知问题 已知問題",
    "thread": "question discussion 讨论 討論 帖子",
    "article": "文章",
    "encyclopedia": "wiki 百科",
    "faq": "常见问题 常見問題",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}


def check_facets(filters: Filters | None, known: Sequence[str]) -> Filters:
    if unknown := set(filters or ()) - set(known):
        raise KnowledgeBaseError(f"can't filter by {', '.join(sorted(unknown))}; use {', '.join(known)}")
    return filters or {}


def labels_for(*filters: Filters) -> list[list[str]]:
    """Returns groups of labels; a match needs one from each. Each facet is a group, but each tag is its own."""
    groups: list[list[str]] = []
    for facet, values in (item for one in filters for item in one.items()):
        values = [values] if isinstance(values, str) else values
        if facet == "kind":
            values = [_KINDS.get(name, name) for name in (value.lower().replace("-", "_") for value in values)]
        labels = [
            label(facet, value.lstrip("vV").rstrip(".xX*") if facet == "version" else value)
            for value in values
            if value
        ]
        groups += [[one] for one in labels] if facet == "tag" else [labels] * bool(labels)
    return groups


def is_one_of(column: ColumnElement[str], labels: Sequence[str]) -> ColumnElement[bool]:
    """A version also matches the releases of its branch: version:7.1 matches version:7.1.2."""
    wanted: ColumnElement[bool] = column.in_(labels)
    for branch in (one for one in labels if one.startswith("version:")):
        wanted |= starts_with(column, f"{branch}.")
    return wanted


def by_facet(rows: Sequence[Sequence[Any]], names: Sequence[str]) -> dict[str, dict[str, int]]:
    """Group rows of (facet, value, count) by facet. The commonest values come first, but versions go newest first."""
    counts = {}
    for facet in names:
        values = sorted(
            ((value, count) for name, value, count in rows if name == facet), key=lambda pair: (-pair[1], pair[0])
        )
        if facet == "version":
            values.sort(key=lambda pair: version_order(pair[0]), reverse=True)
        counts[facet] = dict(values[:_MAX_VALUES])
    return counts
