"""Rows at the edges of a table that are no data: totals, and the units of its columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from varmatch_cli.cleaning.converting.distinct_cells import GAPS
from varmatch_cli.lexicon.currencies import currency_spelled
from varmatch_cli.lexicon.numbers import DECIMAL_MARKS
from varmatch_cli.lexicon.single_cells import is_number, is_number_or_date, number_value
from varmatch_cli.lexicon.units import units_spelled

EDGE_ROWS = 3  # a subtotal, a tax and a total
NEIGHBOURS = 8  # the rows that show what a column usually holds
MIN_SUMMED_ROWS = 3  # among fewer, a row equals the sum of the others by chance
MAX_SUMMED_ROWS = 10_000

_TOTAL = re.compile(
    r"(?:\w+ ){0,2}(?:(?:sub-?)?tota(?:l|ls|le|les|li|ux|al|lt)|sum|summa|suma|somme|soma"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|razem|celkem|összesen|yhteensä|toplam|i alt"
    r"|итого|всего|разом|σύνολο|合计|合計|总计|總計|総計|합계)(?: \(?\w+\)?){0,2} ?:?"
)

type Row = Sequence[str]


@dataclass(frozen=True)
class Margins:
    reasons: dict[int, str] = field(default_factory=dict)  # by row
    units: Row = ()  # what a row of units says of each column


def find_margins(frame: pl.DataFrame, *, is_top: bool, is_bottom: bool) -> Margins:
    """Judge a frame of text that starts a file, ends it, or both."""
    reasons: dict[int, str] = {}
    units: Row = ()
    if frame.height < 2 or frame.width < 2:
        return Margins()
    can_sum = is_top and is_bottom and frame.height <= MAX_SUMMED_ROWS
    if is_top:
        first, *others = _rows(frame.head(1 + NEIGHBOURS))
        if _is_units(first, others):
            reasons[0] = "is in a row of units"
            units = [cell.strip("()[]") for cell in first]
        elif _is_totals(first, others, frame[1:] if can_sum else None):
            reasons[0] = "is in a row of totals"
    if is_bottom:
        rows = _rows(frame.tail(EDGE_ROWS + NEIGHBOURS))
        start = frame.height - len(rows)
        for place in range(max(1, len(rows) - EDGE_ROWS), len(rows)):
            above = frame.head(start + place) if can_sum else None
            if _is_totals(rows[place], rows[:place], above):
                reasons[start + place] = "is in a row of totals"
    return Margins(reasons, units)


def _rows(frame: pl.DataFrame) -> list[Row]:
    return [
        ["" if cell is None or cell.strip().lower() in GAPS else cell.strip() for cell in row]
        for row in frame.iter_rows()
    ]


def _is_typed(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if cell]
    return 2 * sum(map(is_number_or_date, filled)) > len(filled)


def _is_units(row: Row, others: Sequence[Row]) -> bool:
    """Every column of numbers has a unit or nothing here, and so have half of the others."""
    if not any(map(_is_unit, row)) or any(map(is_number_or_date, row)):
        return False
    columns = list(zip(row, zip(*others, strict=True), strict=True))
    above_numbers = [cell for cell, column in columns if cell and _is_typed(column)]
    is_repeated = any(cell in column for cell, column in columns if cell)
    return not is_repeated and 0 < len(above_numbers) <= 2 * sum(map(_is_unit, above_numbers))


def _is_unit(cell: str) -> bool:
    bare = cell.strip("()[]")
    is_bracketed = cell.startswith(("(", "[")) and not is_number_or_date(bare)
    return bool(bare) and bool(is_bracketed or units_spelled(bare) or currency_spelled(bare))


def _is_totals(row: Row, others: Sequence[Row], summed: pl.DataFrame | None) -> bool:
    """Total is a company too, so the word alone is not enough."""
    labels = [i for i, cell in enumerate(row) if cell and _TOTAL.fullmatch(cell.lower())]
    if not labels and all(row):
        return False
    figures = [i for i, cell in enumerate(row) if is_number(cell)]
    words = [i for i, cell in enumerate(row) if cell and i not in labels + figures]
    if not figures or any(not currency_spelled(row[i]) for i in words):
        return False
    columns = list(zip(*others, strict=True))
    left_blank = [i for i, column in enumerate(columns) if all(column) and not row[i]]
    if any(row[i] in columns[i] for i in labels):
        return False  # it is one of the column's categories
    if labels and (left_blank or any(_is_typed(columns[i]) for i in labels)):
        return True
    if summed is None or summed.height < MIN_SUMMED_ROWS:
        return any(" " not in row[i] for i in labels) and summed is None
    are_sums = (_is_sum(row[i], summed.to_series(i)) for i in figures)
    return any(are_sums) if labels else bool(left_blank) and all(are_sums)


def _is_sum(cell: str, column: pl.Series) -> bool:
    for mark in DECIMAL_MARKS:
        total = number_value(cell, mark)
        terms = [term for text in column if text and (term := number_value(text, mark))]
        if total and len(terms) >= MIN_SUMMED_ROWS and math.isclose(total, sum(terms)):
            return True
    return False
