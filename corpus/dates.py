"""Dates as people and programs write them, as UTC without a zone."""

import re
from datetime import UTC, date, datetime

from dateutil import parser

_YEAR_FIRST = r"(?<![\d.])((?:19|20)\d\d)\s*[年/.-]\s*(\d\d?)\s*[月/.-]\s*(\d\d?)(?!\d)\s*[日号號]?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
DATE = re.compile(rf"{_YEAR_FIRST}|{_MONTH} \d\d?,? \d{{4}}|\d\d? {_MONTH},? \d{{4}}")


def parse_date(value: object) -> datetime | None:
    """A date from text, Unix seconds or a date object; None if it is none of those."""
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            moment = datetime.fromtimestamp(value, UTC)
        elif isinstance(value, date | str):
            text = re.sub(_YEAR_FIRST, r"\1-\2-\3 ", str(value)).replace(" T", "T")
            moment = parser.parse(text, default=datetime(1, 1, 1))
        else:
            return None
        if moment.year == 1:  # the text named no year
            return None
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return None


def find_date(text: str) -> datetime | None:
    """The first whole date in running text."""
    found = DATE.search(text)
    return parse_date(found[0]) if found else None
