"""Known issues as callers see them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from indexer.text.versions import YourVersion

IssueStatus = Literal["open", "fixed", "limitation", "closed"]

STATUSES: tuple[IssueStatus, ...] = get_args(IssueStatus)
LIST_FIELDS = ("devices", "affected_versions", "fixed_in", "upstream")
PROSE_FIELDS = ("symptom", "cause", "workaround")
FIELDS = ("symptom", "product", "component", "cause", "workaround", "status", *LIST_FIELDS)  # that staff can edit
ISSUE_FACETS = ("status", "product", "version", "component", "device")


@dataclass(slots=True)
class Mention:
    """A release note's item, or a whole document, that describes an issue."""

    key: str  # identifies the mention when an issue is split
    title: str
    url: str
    role: IssueStatus  # what this source says the issue is
    version: str | None
    date: datetime | None
    staff_only: bool


@dataclass(slots=True)
class Issue:
    """A known issue as one audience sees it. A field is empty if no source or edit gives it."""

    id: str  # KB-123
    url: str
    symptom: str
    status: IssueStatus
    product: str | None
    component: str | None
    devices: list[str]
    affected_versions: list[str]
    fixed_in: list[str]
    cause: str | None
    workaround: str | None
    upstream: list[str]  # the vendor's own ticket numbers
    verified: bool
    obsolete: str | None
    staff_only: bool
    staff_fields: list[str]  # of a record that visitors can open, the fields that they don't see as given here
    sources: list[Mention] = field(default_factory=list)  # filled for one issue, not in lists


def name_of(issue_id: int) -> str:
    return f"KB-{issue_id}"


def number_of(name: str) -> int:
    return int(name.removeprefix("KB-"))


def issue_url(issue_id: int) -> str:
    return f"/{name_of(issue_id)}"


def notification_subject(issue_id: int, symptom: str) -> str:
    return f"{name_of(issue_id)} {symptom[:120]}".strip()


def as_text(value: str | list[str] | None) -> str:
    """Returns a field's value as a person would type it, with commas between the entries of a list."""
    return ", ".join(value) if isinstance(value, list) else value or ""


@dataclass(slots=True)
class IssueListing:
    issues: list[Issue]
    total: int
    facets: dict[str, dict[str, int]]


@dataclass(slots=True)
class Release:
    version: str
    date: datetime | None
    url: str
    verdict: YourVersion


@dataclass(slots=True)
class Branch:
    name: str  # 7.1
    releases: list[Release]


@dataclass(slots=True)
class Change:
    text: str
    section: str
    version: str
    url: str


@dataclass(slots=True)
class UpgradeReport:
    product: str
    start: str
    end: str
    gained: list[Issue]
    lost: list[Issue]
    unconfirmed: list[Issue]  # fixed in `start`; the notes don't say whether `end` has the fix
    new_issues: list[Issue]  # known issues and limitations
    compatibility: list[Change]
    missing_notes: list[str]  # of `start` and `end`, those that have no release note here


@dataclass(slots=True)
class Link:
    id: int
    ticket: str
    target: str
    title: str
    issue: str | None
    status: IssueStatus | None
    linked_by: str | None
    date: datetime


@dataclass(slots=True)
class Proposal:
    issue: Issue
    fix: Issue


@dataclass(slots=True)
class ReadyReply:
    text: str
    markdown: str
    html: str
    link: str
