"""What an import did."""

from dataclasses import dataclass, field

from corpus.model import Notice, Outcome

_MAX_LISTED = 200
_MAX_PREVIEWED = 5


@dataclass(slots=True)
class ImportReport:
    run: int | None = None  # None for a dry run, or one that changed nothing
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    replies: int = 0
    staff_only: int = 0  # documents kept from the public because their format can't show that they are public
    absent: int = 0  # missing from a whole dump, but too many to withdraw unasked
    skipped: int = 0
    formats: dict[str, int] = field(default_factory=dict)  # files read, by format
    left_out: dict[str, int] = field(default_factory=dict)  # by cause
    notices: list[Notice] = field(default_factory=list)  # the first repairs and skipped records
    first_titles: list[str] = field(default_factory=list)

    @property
    def documents(self) -> int:
        return self.added + self.updated + self.unchanged

    def note(self, notice: Notice) -> None:
        if notice.outcome is Outcome.LEFT_OUT:
            self.left_out[notice.cause] = self.left_out.get(notice.cause, 0) + 1
            return
        self.skipped += notice.outcome is Outcome.SKIPPED
        if len(self.notices) < _MAX_LISTED:
            self.notices.append(notice)

    def preview(self, title: str) -> None:
        if len(self.first_titles) < _MAX_PREVIEWED:
            self.first_titles.append(title)
