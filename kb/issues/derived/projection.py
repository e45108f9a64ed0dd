"""Project known issues: compute each one's public view and staff view from its mentions and staff's edits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from indexer.entries import label
from indexer.text.versions import judge, version_order
from kb.db.conditions import among
from kb.db.database import Row, now
from kb.db.inserts import insert_rows
from kb.db.tables.community import notifications
from kb.db.tables.issues import issue_events, issue_labels, issues, mentions
from kb.issues.derived.edits import Edits, Facts
from kb.issues.views import FIELDS, issue_url, notification_subject

View = dict[str, Any]

_BATCH = 2000


def project(connection: Connection, ids: Iterable[int]) -> None:
    ordered = sorted(set(ids))
    for start in range(0, len(ordered), _BATCH):
        _project(connection, ordered[start : start + _BATCH])


def _project(connection: Connection, ids: Sequence[int]) -> None:
    by_issue: defaultdict[int, list[Row]] = defaultdict(list)
    for mention in connection.execute(select(mentions).where(among(mentions.c.issue_id, ids))):
        by_issue[mention.issue_id].append(mention)
    changes, labels, events = [], [], []
    for row in connection.execute(select(issues).where(among(issues.c.id, ids))).all():
        public, staff = _views(row, by_issue[row.id])
        if (public, staff) == (row.public_view, row.staff_view):
            continue
        statuses = {"public_status": public and public["status"], "staff_status": staff and staff["status"]}
        changes.append({"issue": row.id, "public_view": public, "staff_view": staff, **statuses})
        labels += _labels(row.id, public, staff)
        if row.watched:
            _revise_notifications(connection, row.id, public)
        news = [_got_a_fix(row.public_view, public, row.watched), _got_a_fix(row.staff_view, staff, row.watched)]
        if any(news):
            events.append({"issue_id": row.id, "staff_only": not news[0], "date": now()})
    if changes:
        connection.execute(update(issues).where(issues.c.id == bindparam("issue")), changes)
        connection.execute(
            delete(issue_labels).where(among(issue_labels.c.issue_id, [one["issue"] for one in changes]))
        )
    insert_rows(connection, issue_labels, labels)
    insert_rows(connection, issue_events, events)


def _views(row: Row, mention_rows: list[Row]) -> tuple[View | None, View | None]:
    edits, public_facts = Edits.of(row.edits), [one.facts for one in mention_rows if not one.staff_only]
    public = _view(public_facts, edits.for_visitors(public_facts)) if public_facts else None
    if not row.edits and len(public_facts) == len(mention_rows):
        return public, public
    written = edits.public | edits.staff
    # What staff wrote stays within their reach when the sources have gone.
    if row.merged_into or not (mention_rows or written):
        return None, None
    staff = _view([one.facts for one in mention_rows], written)
    if public:
        restricted = {*edits.staff, *edits.hidden}
        staff["staff_fields"] = [name for name in FIELDS if name in restricted or public[name] != staff[name]]
    return public, staff


def _revise_notifications(connection: Connection, issue_id: int, public: View | None) -> None:
    """Notifications of a fix quote the symptom, so they must change when the public symptom does."""
    sent = update(notifications).where(notifications.c.url == issue_url(issue_id), ~notifications.c.staff_only)
    connection.execute(sent.values(subject=notification_subject(issue_id, public["symptom"] if public else "")))


def _got_a_fix(before: View | None, after: View | None, watched: bool) -> bool:
    if not before or not after or after["status"] != "fixed":
        return False
    return before["status"] == "open" or (watched and not set(after["fixed_in"]) <= set(before["fixed_in"]))


def _view(sources: list[Facts], edits: dict[str, Any]) -> View:
    # A report of the fault words its symptom better than a line about the fix.
    sources = sorted(
        sources, key=lambda one: (one["role"] == "fixed" and bool(one["version"]), one["date"] or "", one["symptom"])
    )

    def every(name: str) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(one[name] for one in sources)))

    view: View = {
        name: next((one[name] for one in sources if one[name]), None)
        for name in ("symptom", "product", "component", "cause", "workaround")
    }
    view |= {"devices": every("devices"), "upstream": every("upstream")}
    view |= {"affected_versions": every("affected"), "fixed_in": every("fixed")} | edits
    view["symptom"] = view["symptom"] or "—"
    for name in ("affected_versions", "fixed_in"):
        view[name] = sorted(view[name], key=version_order)
    fixed_in = set(view["fixed_in"])
    view["dates"] = {one["version"]: one["date"] for one in sources if one["version"] in fixed_in}
    view["status"] = edits.get("status") or _status(sources, view["fixed_in"])
    return view


def _status(sources: list[Facts], fixed_in: list[str]) -> str:
    roles = {one["role"] for one in sources}
    if fixed_in or "fixed" in roles:
        # If a release that has the fix lists it as a known issue again, the bug has come back.
        listed = [one["version"] for one in sources if one["role"] == "open" and one["version"] and not one["fixed"]]
        newest = max(listed, key=version_order, default=None)
        is_back = newest and all(version_order(fix) < version_order(newest) for fix in fixed_in)
        return "open" if is_back and judge(newest or "", dict.fromkeys(fixed_in), None) == "has_fix" else "fixed"
    return next((role for role in ("open", "limitation", "closed") if role in roles), "open")


def _labels(issue_id: int, public: View | None, staff: View | None) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for audience, view in (("for_public", public), ("for_staff", staff)):
        if view:
            named = [(name, view[name]) for name in ("status", "product", "component") if view[name]]
            named += [("device", device) for device in view["devices"]]
            named += [("version", version) for version in (*view["fixed_in"], *view["affected_versions"])]
            named += [("upstream", ticket) for ticket in view["upstream"]]
            for name, value in named:
                blank = {"name": name, "value": value, "for_public": False, "for_staff": False}
                rows.setdefault(label(name, value), blank)[audience] = True
    return [{"issue_id": issue_id, "label": key, **row} for key, row in rows.items()]
