"""Look issues up, list them, and place their fixes among the releases."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, case, func, select

from indexer.entries import label
from indexer.text import versions
from kb.db.conditions import among
from kb.db.database import Row
from kb.db.tables.content import documents, facets, passages
from kb.db.tables.issues import issue_labels, issues, mentions, proposals
from kb.documents.addresses import document_is_visible, url_of
from kb.documents.count_cache import cached_count
from kb.documents.facet_counts import Filters, by_facet, is_one_of, labels_for
from kb.errors import NotFound
from kb.issues.derived.projection import View
from kb.issues.views import (
    FIELDS,
    ISSUE_FACETS,
    Branch,
    Issue,
    IssueListing,
    Mention,
    Proposal,
    Release,
    issue_url,
    name_of,
)

# At the end of a link's path only: a site's host or prefix may be kb-1 too.
REFERENCE = re.compile(r"^\s*(?:[^?#]*/)?KB-(\d{1,9})/?(?:[?#].*)?\s*$", re.IGNORECASE | re.ASCII)
_MAX_BRANCHES = 12


Releases = dict[str, tuple[datetime | None, str]]  # version → date, url


def is_visible(staff: bool) -> ColumnElement[bool]:
    return (issues.c.staff_status if staff else issues.c.public_status).is_not(None)


def view_of(row: Row, staff: bool) -> View:
    return row.staff_view if staff else row.public_view


def as_issue(row: Row, staff: bool) -> Issue:
    view = view_of(row, staff)
    return Issue(
        id=name_of(row.id),
        url=issue_url(row.id),
        verified=row.verified,
        obsolete=row.obsolete,
        staff_only=row.public_status is None,
        staff_fields=view.get("staff_fields", []),
        **{name: view[name] for name in FIELDS},
    )


def issue_row(connection: Connection, reference: str | int, staff: bool) -> Row:
    """Look an issue up by its ID or a link. The ID of a merged issue leads to the one that it was merged into."""
    match = REFERENCE.search(str(reference))
    number = int(match[1]) if match else reference if isinstance(reference, int) else 0
    current = select(func.coalesce(issues.c.merged_into, issues.c.id)).where(issues.c.id == number).scalar_subquery()
    if not (row := connection.execute(select(issues).where(issues.c.id == current, is_visible(staff))).first()):
        raise NotFound(f"there is no known issue {str(reference)[:40]}")
    return row


def issue(connection: Connection, reference: str | int, staff: bool) -> Issue:
    row = issue_row(connection, reference, staff)
    found = as_issue(row, staff)
    sources: dict[tuple[str, str, str | None], Mention] = {}
    for one in connection.execute(select(mentions).where(mentions.c.issue_id == row.id)):
        if staff or not one.staff_only:
            facts = one.facts
            url, date = url_of(facts["address"], one.anchor), facts["date"] and datetime.fromisoformat(facts["date"])
            source = Mention(one.key, facts["title"], url, facts["role"], facts["version"], date, one.staff_only)
            sources.setdefault((source.key, source.title, source.version), source)
    found.sources = sorted(sources.values(), key=lambda source: versions.version_order(source.version or ""))
    return found


def fix_dates(row: Row, staff: bool) -> dict[str, datetime | None]:
    """Returns each fixed version's date, for `versions.judge`. It is empty unless the issue's status is fixed."""
    view = view_of(row, staff)
    dates, fixed_in = view["dates"], view["fixed_in"] if view["status"] == "fixed" else ()
    return {version: datetime.fromisoformat(date) if (date := dates.get(version)) else None for version in fixed_in}


def matching(filters: Filters, staff: bool) -> list[ColumnElement[bool]]:
    conditions = [is_visible(staff)]
    labelled = issue_labels.alias()
    seen = labelled.c.for_staff if staff else labelled.c.for_public
    for labels in labels_for(filters):
        conditions.append(issues.c.id.in_(select(labelled.c.issue_id).where(is_one_of(labelled.c.label, labels), seen)))
    return conditions


def every(connection: Connection, filters: Filters, staff: bool) -> Iterator[Row]:
    """Yields the matching issues with only the columns that `as_issue` reads, since the others are slow to decode."""
    columns = issues.c["id", "verified", "obsolete", "public_status", "staff_view" if staff else "public_view"]
    query = select(*columns).where(*matching(filters, staff)).order_by(issues.c.id)
    yield from connection.execute(query).yield_per(500)


def by_id(connection: Connection, ids: Collection[int], staff: bool) -> dict[int, Issue]:
    rows = connection.execute(select(issues).where(among(issues.c.id, ids), is_visible(staff)))
    return {row.id: as_issue(row, staff) for row in rows}


def listing(connection: Connection, filters: Filters, limit: int, offset: int, staff: bool) -> IssueListing:
    conditions = matching(filters, staff)

    def count(connection: Connection) -> dict[str, dict[str, int]]:
        seen = issue_labels.c.for_staff if staff else issue_labels.c.for_public
        query = select(issue_labels.c.name, func.min(issue_labels.c.value), func.count())
        query = query.where(seen, issue_labels.c.name != "upstream").group_by(issue_labels.c.label, issue_labels.c.name)
        if conditions[1:]:
            query = query.join(issues).where(*conditions)
        return by_facet(connection.execute(query).all(), ISSUE_FACETS)

    counts = cached_count(connection, ("issues", staff, *map(tuple, labels_for(filters))), count)
    newest = select(issues).where(*conditions).order_by(issues.c.id.desc()).limit(limit).offset(min(offset, 2**31))
    return IssueListing(
        [as_issue(row, staff) for row in connection.execute(newest)], sum(counts["status"].values()), counts
    )


def of_product(product: str) -> ColumnElement[bool]:
    return documents.c.id.in_(select(facets.c.document_id).where(facets.c.label == label("product", product)))


def releases(connection: Connection, product: str | None, staff: bool) -> Releases:
    """Returns the product's releases that have a release note here, oldest version first."""
    notes = [of_product(product or ""), documents.c.kind == "release_note", document_is_visible(staff)]
    # One note for each version and date, of which the latest counts; and every changelog of several versions.
    latest = select(func.max(documents.c.id)).where(*notes)
    latest = latest.group_by(*documents.c["version", "created"], case((documents.c.version.is_(None), documents.c.id)))
    query = select(*documents.c["id", "version", "date", "address"]).where(documents.c.id.in_(latest.correlate(None)))
    rows = connection.execute(query.order_by(*documents.c["created", "id"])).all()
    found: Releases = {row.version: (row.date, url_of(row.address)) for row in rows if row.version}
    if changelogs := {row.id: row.address for row in rows if not row.version}:
        query = select(*passages.c["document_id", "version", "date", "anchor"]).order_by(passages.c.id)
        for one in connection.execute(
            query.where(among(passages.c.document_id, changelogs), passages.c.version.is_not(None))
        ):
            found.setdefault(one.version, (one.date, url_of(changelogs[one.document_id], one.anchor)))
    return dict(sorted(found.items(), key=lambda item: versions.version_order(item[0])))


def recent_releases(connection: Connection, product: str | None, staff: bool) -> Releases:
    """Like `releases`, but quick enough for a search. On a large site, a new release may be missing for a moment."""
    return cached_count(connection, ("releases", product, staff), lambda fresh: releases(fresh, product, staff))


def release_date(known: Releases, version: str) -> datetime | None:
    wanted = versions.parsed(version)
    return next((date for name, (date, _) in known.items() if versions.parsed(name) == wanted), None)


def branches(connection: Connection, reference: str, staff: bool) -> list[Branch]:
    """Returns the release branches from the first that the issue names, and whether each release has the fix."""
    row = issue_row(connection, reference, staff)
    found, fixes = as_issue(row, staff), fix_dates(row, staff)
    stated = [one for one in (*found.fixed_in, *found.affected_versions) if versions.parsed(one)]
    known: Releases = dict.fromkeys(stated, (None, ""))
    known |= releases(connection, found.product, staff)
    ordered = sorted(filter(versions.parsed, known), key=versions.version_order)
    touched = {versions.branch_of(one) for one in stated}
    judge = versions.Fixes(fixes).judge
    result = [
        Branch(name, [Release(one, *known[one], judge(one, known[one][0])) for one in members])
        for name, members in groupby(ordered, versions.branch_of)
    ]
    first = next((n for n, branch in enumerate(result) if branch.name in touched), len(result))
    return [branch for n, branch in enumerate(result) if branch.name in touched or 0 < n - first < _MAX_BRANCHES]


def open_proposals(connection: Connection, limit: int = 100) -> list[Proposal]:
    waiting, fix = issues.alias(), issues.alias()
    query = select(proposals.c.issue_id, proposals.c.fix_id).where(~proposals.c.dismissed)
    query = query.join(waiting, waiting.c.id == proposals.c.issue_id).join(fix, fix.c.id == proposals.c.fix_id)
    pairs = connection.execute(
        query.where(waiting.c.staff_status == "open", fix.c.staff_status == "fixed").limit(limit)
    ).all()
    found = by_id(connection, {one for pair in pairs for one in pair}, staff=True)
    return [Proposal(found[one], found[other]) for one, other in pairs]
