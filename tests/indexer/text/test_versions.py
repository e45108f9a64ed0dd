from datetime import datetime

import pytest

from indexer.text.versions import judge

FIXES = {"6.5.4": datetime(2023, 8, 1), "7.1.2": datetime(2023, 10, 1), "7.3.0": datetime(2023, 8, 14)}


@pytest.mark.parametrize(
    ("version", "released", "verdict"),
    [
        ("7.1.2", None, "has_fix"),
        ("7.1.10", None, "has_fix"),
        ("8.0.0", None, "has_fix"),
        ("7.1.1", None, "lacks_fix"),
        ("7.3.0-rc.1", None, "lacks_fix"),
        ("6.1.0", datetime(2022, 6, 1), "lacks_fix"),
        ("6.1.9", datetime(2024, 1, 1), "unknown"),
        ("7.2.0", None, "unknown"),
        ("7.1", None, "unknown"),
        ("nightly", None, "unknown"),
    ],
)
def test_a_fix_is_judged_by_branch(version, released, verdict):
    assert judge(version, FIXES, released) == verdict


def test_without_a_fixed_version_nothing_is_known():
    assert judge("1.0.0", {}, None) == "unknown"
