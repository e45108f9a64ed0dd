"""Reading known issues, as `KnowledgeBase.issues`. Changes are in actions.py."""

from collections.abc import Sequence

from indexer.text.versions import YourVersion, judge
from kb.db.database import Database
from kb.documents.facet_counts import Filters, check_facets
from kb.issues import csv_export, queries, upgrade_report
from kb.issues.views import ISSUE_FACETS, Branch, Issue, IssueListing, Proposal, UpgradeReport, number_of
from kb.settings import Settings
from kb.views import Hit


class Issues:
    """A `reference` is an ID such as KB-123, or a link that holds one."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._site = settings.base_url or ""
        self._database = database

    def get(self, reference: str | int, *, staff: bool = False) -> Issue:
        with self._database.read() as connection:
            return queries.issue(connection, reference, staff)

    def branches(self, reference: str, *, staff: bool = False) -> list[Branch]:
        with self._database.read() as connection:
            return queries.branches(connection, reference, staff)

    def verdict(self, reference: str, version: str, *, staff: bool = False) -> YourVersion:
        with self._database.read() as connection:
            row = queries.issue_row(connection, reference, staff)
            known = queries.releases(connection, queries.as_issue(row, staff).product, staff)
        return judge(version, queries.fix_dates(row, staff), queries.release_date(known, version))

    def of_hits(self, hits: Sequence[Hit], *, staff: bool = False) -> dict[str, Issue]:
        """Returns the hits' known issues by ID. It is a separate call so that a plain search need not load them."""
        if not (numbers := {number_of(hit.issue) for hit in hits if hit.issue}):
            return {}
        with self._database.read() as connection:
            return {issue.id: issue for issue in queries.by_id(connection, numbers, staff).values()}

    def browse(
        self, filters: Filters | None = None, *, limit: int = 20, offset: int = 0, staff: bool = False
    ) -> IssueListing:
        with self._database.read() as connection:
            return queries.listing(connection, check_facets(filters, ISSUE_FACETS), limit, offset, staff)

    def as_csv(self, filters: Filters | None = None, *, staff: bool = False) -> bytes:
        with self._database.read() as connection:
            rows = queries.every(connection, check_facets(filters, ISSUE_FACETS), staff)
            return csv_export.as_csv((queries.as_issue(row, staff) for row in rows), self._site, staff)

    def versions(self, product: str, *, staff: bool = False) -> list[str]:
        """Returns the product's versions that have a release note, oldest first."""
        with self._database.read() as connection:
            return list(queries.releases(connection, product, staff))

    def upgrade(self, product: str, start: str, end: str, *, staff: bool = False) -> UpgradeReport:
        with self._database.read() as connection:
            return upgrade_report.report(connection, product, start, end, staff)

    def proposals(self) -> list[Proposal]:
        """Returns open issues paired with similarly worded fixes. To accept one, merge the fix into the issue."""
        with self._database.read() as connection:
            return queries.open_proposals(connection)
