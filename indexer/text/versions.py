"""Compare versions, and tell whether one carries a fix."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Literal

from packaging.version import InvalidVersion, Version

YourVersion = Literal["has_fix", "lacks_fix", "unknown"]


@lru_cache(4096)
def parsed(version: str) -> Version | None:
    try:
        return Version(version.strip()[:40])
    except InvalidVersion:
        return None


def as_stated(version: str | None) -> str:
    """Tidy a version that someone typed: " v7.1.2" is 7.1.2."""
    return (version or "").strip().lstrip("vV")[:40]


def version_order(version: str) -> tuple[Version, str]:
    return parsed(version) or Version("0"), version


def branch_of(version: str) -> str:
    number = version_order(version)[0]
    return f"{number.major}.{number.minor}"


class Fixes:
    """The releases that carry one fix, arranged so that judging a version takes the same time however many they are."""

    def __init__(self, dates: Mapping[str, datetime | None]) -> None:
        """`dates` gives each fixed version's date."""
        fixed = sorted(filter(None, map(parsed, dates)), reverse=True)
        self._first_on_branch = {(fix.major, fix.minor): fix for fix in fixed}
        # A branch opens from the main line, so a fix in x.y.0 is in all that follows.
        self._on_main_line = {(fix.major, fix.minor): fix for fix in fixed if not any(fix.release[2:])}
        self._first_on_main_line = min(self._on_main_line.values(), default=None)
        known = [date for date in dates.values() if date]
        self._first_date = min(known) if known and len(known) == len(dates) else None

    def judge(self, version: str, released: datetime | None) -> YourVersion:
        """`released` is the date of `version`, if the notes have it."""
        mine = parsed(version)
        if mine is None or not self._first_on_branch:
            return "unknown"
        branch = mine.major, mine.minor
        on_branch = self._first_on_branch.get(branch)
        if any(fix and fix <= mine for fix in (on_branch, self._first_on_main_line)):
            return "has_fix"
        if not on_branch:
            return "lacks_fix" if released and self._first_date and released < self._first_date else "unknown"
        # "7.1" stands for a whole branch, of which some releases have the fix.
        return "unknown" if len(mine.release) < 3 and branch not in self._on_main_line else "lacks_fix"


def judge(version: str, fixes: Mapping[str, datetime | None], released: datetime | None) -> YourVersion:
    return _arranged(tuple(fixes.items())).judge(version, released)


@lru_cache(8192)  # an upgrade report asks of every issue, and many were fixed in the same releases
def _arranged(dates: tuple[tuple[str, datetime | None], ...]) -> Fixes:
    return Fixes(dict(dates))
