"""The grammars of numbers and dates, for callers that look at a few cells one by one."""

import re
from functools import cache

from varmatch_cli.lexicon.calendar_words import COMMON_MONTHS
from varmatch_cli.lexicon.dates import DATE, MAX_DATE_BYTES, TIME
from varmatch_cli.lexicon.numbers import DECIMAL_MARKS, number_pattern


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    return re.compile(number_pattern(*DECIMAL_MARKS)), re.compile(TIME), re.compile(DATE)


def is_number_or_date(cell: str) -> bool:
    """Whether the cell is written like a number, a date or a time of day."""
    text = cell.strip()
    if len(text) > MAX_DATE_BYTES:
        return False
    number, time, date = _patterns()
    if number.match(text) or time.fullmatch(text.lower()):
        return True
    parts = date.match(text.lower())
    return parts is not None and all(
        part.isdigit() or part in COMMON_MONTHS for part in parts.group("a", "b")
    )
