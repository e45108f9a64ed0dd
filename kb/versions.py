"""Compare versions, and tell whether one carries a fix."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from packaging.version import InvalidVersion, Version

from kb.views import YourVersion


@lru_cache(4096)
def parsed(version: str) -> Version | None:
    try:
        return Version(version.strip()[:40])
    except InvalidVersion:
        return None


def version_order(version: str) -> tuple[Version, str]:
    return parsed(version) or Version("0"), version


def branch_of(version: str) -> str:
    number = version_order(version)[0]
    return f"{number.major}.{number.minor}"


def judge(version: str, fixes: Mapping[str, datetime | None], released: datetime | None) -> YourVersion:
    """`fixes` gives each fixed version's date; `released` is that of `version`, if the notes have it."""
    if verdict := _by_numbers(version.strip()[:40], tuple(fixes)):
        return verdict
    return "lacks_fix" if released and all(date and released < date for date in fixes.values()) else "unknown"


@lru_cache(8192)  # an upgrade report asks of every issue, and many were fixed in the same releases
def _by_numbers(version: str, fixes: tuple[str, ...]) -> YourVersion | None:
    """None where only dates can tell."""
    mine = parsed(version)
    fixed = [one for one in map(parsed, fixes) if one]
    if mine is None or not fixed:
        return "unknown"
    on_branch = [fix for fix in fixed if (fix.major, fix.minor) == (mine.major, mine.minor)]
    # A branch opens from the main line, so a fix in x.y.0 is in all that follows.
    if any(fix <= mine and (fix in on_branch or not any(fix.release[2:])) for fix in fixed):
        return "has_fix"
    if not on_branch:
        return None
    # "7.1" stands for a whole branch, of which some releases have the fix.
    return "unknown" if len(mine.release) < 3 and all(any(fix.release[2:]) for fix in on_branch) else "lacks_fix"
