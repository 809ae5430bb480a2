"""The grammars of numbers and dates, for callers that look at a few cells one by one."""

import re
from functools import cache

from varmatch_cli.lexicon.calendar_words import COMMON_MONTHS
from varmatch_cli.lexicon.dates import DATE, MAX_DATE_BYTES, TIME
from varmatch_cli.lexicon.numbers import DECIMAL_MARKS, DIGIT_RUN, NEGATIVE, number_pattern


@cache
def _number(*marks: str) -> re.Pattern[str]:
    return re.compile(number_pattern(*marks))


def is_number(cell: str) -> bool:
    return len(cell) <= MAX_DATE_BYTES and bool(_number(*DECIMAL_MARKS).match(cell.strip()))


def number_value(cell: str, mark: str = ".") -> float | None:
    """The cell's value, if it is a number with this decimal mark."""
    text = cell.strip()
    digits = re.search(DIGIT_RUN, text) if len(text) <= MAX_DATE_BYTES else None
    if not (digits and _number(mark).match(text)):
        return None
    size = float(re.sub(f"[^-+0-9eE{mark}]", "", digits[0]).replace(",", "."))
    return -size if re.search(NEGATIVE, text) else size


def is_time(cell: str) -> bool:
    return bool(re.fullmatch(TIME, cell.strip().lower()))


def date_parts(cell: str) -> re.Match[str] | None:
    """The groups of the grammar, in lower case, if the cell is written like a date."""
    text = cell.strip().lower()
    parts = re.match(DATE, text) if len(text) <= MAX_DATE_BYTES else None
    if parts and all(part.isdigit() or part in COMMON_MONTHS for part in parts.group("a", "b")):
        return parts
    return None


def is_number_or_date(cell: str) -> bool:
    """Whether the cell is written like a number, a date or a time of day."""
    return is_number(cell) or is_time(cell) or date_parts(cell) is not None
