"""What changes between two versions of a product, by its release notes."""

import re

from sqlalchemy import Connection

from corpus.releases.fingerprints import without_trailer
from indexer.text import versions
from kb.db.tables.content import passages
from kb.documents.addresses import url_of
from kb.documents.passage_rows import section_of, visible_passages
from kb.errors import Invalid, NotFound
from kb.issues import queries
from kb.issues.views import Change, UpgradeReport

_REMARK = re.compile(r"(?:注意|[说說]明|提示|note)\s*[:：]", re.IGNORECASE)


def report(connection: Connection, product: str, start: str, end: str, staff: bool) -> UpgradeReport:
    start, end = (one.strip().lstrip("vV") for one in (start, end))
    for version in (start, end):
        if not versions.parsed(version):
            raise Invalid("“%(text)s” is not a version; write it as 7.1.2.", text=version[:40])
    if not (known := queries.releases(connection, product, staff)):
        raise NotFound(f"there are no release notes of {product[:60]!r}")
    noted = set(map(versions.parsed, known))
    result = UpgradeReport(
        product, start, end, [], [], [], [], [], [v for v in (start, end) if versions.parsed(v) not in noted]
    )
    started, ended = (queries.release_date(known, version) for version in (start, end))
    for row in queries.every(connection, {"product": [product]}, staff):
        if row.obsolete:
            continue
        fixes = queries.fix_dates(row, staff)
        had_fix, after = versions.judge(start, fixes, started) == "has_fix", versions.judge(end, fixes, ended)
        if had_fix != (after == "has_fix"):
            part = {"has_fix": result.gained, "lacks_fix": result.lost, "unknown": result.unconfirmed}[after]
            part.append(queries.as_issue(row, staff))
        elif not had_fix and _arrives(queries.view_of(row, staff)["affected_versions"], start, end):
            result.new_issues.append(queries.as_issue(row, staff))
    result.compatibility = _compatibility(connection, product, start, end, staff)
    return result


def _arrives(named: list[str], start: str, end: str) -> bool:
    """Whether something that the `named` releases introduced is in `end`, and is not known to be in `start`."""
    stated = dict.fromkeys(named)
    return versions.judge(end, stated, None) == "has_fix" != versions.judge(start, stated, None)


def _compatibility(connection: Connection, product: str, start: str, end: str, staff: bool) -> list[Change]:
    query = visible_passages(staff).where(queries.of_product(product), passages.c.item_class == "compatibility")
    same: dict[str, dict[str, Change]] = {}
    for row in connection.execute(query.where(passages.c.version.is_not(None)).order_by(passages.c.id)):
        if _REMARK.match(row.text):
            continue
        change = Change(without_trailer(row.text), section_of(row), row.version, url_of(row.address, row.anchor))
        same.setdefault(row.fingerprint, {}).setdefault(row.version, change)
    changes = [
        next(change for version, change in stated.items() if _arrives([version], start, end))
        for stated in same.values()
        if _arrives(list(stated), start, end)
    ]
    return sorted(changes, key=lambda change: versions.version_order(change.version))
