"""The signals that compare a fix's releases with the version that the asker runs."""

from bisect import bisect_left

import numpy as np

from indexer.rank.matching import Floats
from indexer.text import versions

_LEAST_RELEASES = 30  # On a site with fewer, two neighbouring releases would seem years apart.
_NAMES = ("old release", "has the fix", "fixed long before", "fixed later", "fixed long after", "fixed on this branch")


def release_signals(own: str | None, fixed_in: list[list[str]]) -> dict[str, Floats]:
    """Many notes have no dates, so time is measured by a release's place among the releases of all the candidates."""
    known = sorted(map(versions.version_order, {version for releases in fixed_in for version in releases}))
    place = {version: n for n, (_, version) in enumerate(known)}
    span = max(len(known), _LEAST_RELEASES)
    mine = bisect_left(known, versions.version_order(own or ""))

    def row(releases: list[str]) -> tuple[float, ...]:
        if not releases:
            return 0, 0, 0, 0, 0, 0
        newest = max(map(place.__getitem__, releases))
        if not own:
            return (len(known) - 1 - newest) / span, 0, 0, 0, 0, 0
        has_fix = versions.judge(own, dict.fromkeys(releases), None) == "has_fix"
        on_branch = not has_fix and versions.branch_of(own) in map(versions.branch_of, releases)
        if newest < mine:
            return 0, has_fix, (mine - newest) / span, 0, 0, on_branch
        wait = min(place[version] - mine for version in releases if place[version] >= mine)
        return 0, has_fix, 0, not has_fix, wait / span, on_branch

    return dict(zip(_NAMES, np.array(list(map(row, fixed_in)), float).T, strict=True))
