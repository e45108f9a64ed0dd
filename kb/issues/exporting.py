"""Known issues as a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from kb.issues.views import Issue

_COLUMNS = (
    "id status symptom product component devices affected_versions fixed_in cause workaround upstream obsolete url"
)


def as_csv(found: Iterable[Issue], site: str) -> bytes:
    """With a byte order mark, without which Excel misreads Chinese."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS.split())
    for issue in found:
        values = [site + issue.url if name == "url" else getattr(issue, name) for name in _COLUMNS.split()]
        writer.writerow([_cell(", ".join(value) if isinstance(value, list) else value or "") for value in values])
    return text.getvalue().encode("utf-8-sig")


def _cell(text: str) -> str:
    """A spreadsheet would run these as formulas."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r")) else text
