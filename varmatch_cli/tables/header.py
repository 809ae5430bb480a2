"""Finding where a table starts, and whether its first row names the columns."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import eq

from varmatch_cli.lexicon.spellings import MISSING
from varmatch_cli.lexicon.vocabulary import VAGUE_NAMES, normal_name, variables_named
from varmatch_cli.tables.table import Row, check_width, distinct_names

LAYOUT_ROWS = 2_000  # the rows that decide how wide a table is
ROWS_JUDGED = 40
COLUMNS_JUDGED = 60
MAX_TITLE_ROWS = 20
SURE_ODDS = 5

_NUMERIC = re.compile(r"[\s(+\-−~<>$€£¥₹.]*\d[\d\s.,'’:/+\-–TZe]*(?:[%)$€£¥₹]|[AaPp][Mm])?\s*")
_COUNTED_NAME = re.compile(r"([^\W\d]\D*)\d+")
_RUNS = re.compile(r"(.)(?=\1)")
_CLASSES = {
    code: "9" if char.isdigit() else "A" if char.isupper() else "a"
    for code in range(0x530)
    if (char := chr(code)).isalnum()
}


@dataclass(frozen=True)
class Layout:
    names: list[str]
    first_data_row: int
    notes: list[str]


def find_layout(label: str, rows: Sequence[Row], header: bool | None) -> Layout:
    """Judge the first rows of a file. A row is dropped only as a header or a title above one."""
    filled = [i for i, row in enumerate(rows[: MAX_TITLE_ROWS + 4 * ROWS_JUDGED]) if _fill(row)]
    check_width(label, max((len(rows[i]) for i in filled), default=0))
    titles = _count_titles([rows[i] for i in filled])
    top, *below = (rows[i] for i in filled)
    if len(below) > 1 and 1 < _fill(top) < _fill(below[0]):
        if _header_odds(below[0], below[1:]) >= SURE_ODDS and 4 * _fill(top) <= 3 * len(below[0]):
            titles = max(titles, 1)  # the names of groups of columns
        elif titles == 1 and _header_odds(top, below) > 0:
            titles = 0  # a header with many blank names
    first, *body = (rows[i] for i in filled[titles:])
    odds = _header_odds(first, body) if header is None else math.inf if header else -math.inf
    if titles and odds <= 0 and len(rows[filled[0]]) >= len(first):
        # Without a header under them, sparse rows of full width may well be data.
        titles = 0
        first, *body = (rows[i] for i in filled)
        odds = _header_odds(first, body) if header is None else odds

    start = filled[titles]
    width = max(map(len, rows[start:]))
    while width > 1 and not any(
        len(row) >= width and row[width - 1].strip() for row in rows[start:]
    ):
        width -= 1  # separators that trail every line are no column
    notes = [f"skipped {titles} title line(s) above the table"] if titles else []
    if odds <= 0:
        if header is None:
            notes.append("found no header, so the columns are column_1, column_2, ...")
        return Layout(distinct_names([""] * width), start, notes)
    if odds < SURE_ODDS:
        notes.append("took the first row for a header; pass --no-header if it is data")
    if width > len(first):
        long_row = next(i for i in range(start, len(rows)) if any(rows[i][len(first) :]))
        notes.append(f"row {long_row + 1} is longer than the header; its extra cells got columns")
    return Layout(distinct_names([*first, *[""] * width][:width]), start + 1, notes)


def _fill(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _count_titles(rows: Sequence[Row]) -> int:
    """Count the leading rows that are far emptier than the table under them."""
    fills = [_fill(row) for row in rows[: MAX_TITLE_ROWS + ROWS_JUDGED]]
    usual = sorted(fills)[len(fills) * 3 // 4]
    for count, (row, fill) in enumerate(zip(rows, fills[:MAX_TITLE_ROWS], strict=False)):
        is_comment = row[0].startswith("# ") and len(row) < usual
        is_sparse = fill <= 2 and fill * 2 <= usual and (fill == 1 or usual > 4)
        is_corner = len(row) == 2 and not row[0].strip()  # an unnamed index beside one name
        if is_corner or not (is_comment or is_sparse):
            return count
    return 0


def _header_odds(first: Row, body: Sequence[Row]) -> float:
    labels = _are_labels(first)
    if len(first) > 1:  # files that were joined end to end repeat their header
        body = [row for row in body if sum(map(eq, row, first)) < 0.9 * len(first)]
    votes = 0.0
    for position, cell in enumerate(first[:COLUMNS_JUDGED]):
        cells = (row[position].strip() for row in body[:ROWS_JUDGED] if position < len(row))
        column = [value for value in cells if value.lower() not in MISSING]
        votes += _vote(cell.strip(), column, labels)
    return votes


def _are_labels(row: Row) -> bool:
    """Whether the cells count the columns: 0, 1, 2, or 2019, 2020, 2021, or q1, q2, q3."""
    numbers = sorted(int(cell) for cell in row if cell.isdecimal() and len(cell) < 5)
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if len(steps) == 1 and steps != {0}:
        are_years = 1800 <= numbers[0] < 2200 and max(steps) <= 10
        return are_years or (numbers[0] <= 1 and steps == {1} and len(numbers) == len(row))
    stems = {match[1] if (match := _COUNTED_NAME.fullmatch(cell)) else None for cell in row}
    return len(stems) == 1 and None not in stems and len(set(row)) == len(row) > 1


def _vote(cell: str, column: list[str], is_label: bool) -> float:
    """Rough log-odds that this cell names its column rather than belongs to it."""
    if cell.lower() in MISSING:
        return 0.0
    if cell in column:
        return -0.5 if is_label or _is_known(cell) else -3.0
    numeric_share = len([*filter(_NUMERIC.fullmatch, column[:15])]) / max(len(column[:15]), 1)
    if _NUMERIC.fullmatch(cell):
        if is_label and not any(len(value) == len(cell) and value.isdecimal() for value in column):
            return 2.0
        return -0.3 if is_label else -2.0 if numeric_share > 0.3 or not column else -0.5
    if numeric_share > 0.8:
        return 3.0
    if _is_known(cell):
        return 2.5
    shape, shapes = _shape(cell), Counter(map(_shape, column))
    if len(cell) > 60 or "@" in cell or "://" in cell:
        return -1.5 if shapes[shape] or len(cell) <= 60 else -0.3
    if not column:
        return 0.3
    # Good-Turing: how often a value, or a shape, is the only one of its kind.
    runs = [value for value, _ in groupby(column)]  # a sorted column repeats itself anyway
    new_value = (list(Counter(runs).values()).count(1) + 1) / (len(runs) + 1)
    new_shape = (list(shapes.values()).count(1) + 1) / (len(column) + 1)
    surprise = 1.5 if new_value < 0.2 else 0.0
    if _has_name_word(cell) and sum(map(_has_name_word, column[:10])) <= 0.2 * len(column[:10]):
        surprise += 1.5
    if shapes[shape]:
        return surprise - 0.8
    has_digits = sum("9" in other for other in shapes.elements()) > 0.8 * len(column)
    if has_digits and "9" not in shape:
        return 2.5
    return surprise + (1.5 if new_shape < 0.35 or is_label else 0.0 if " " in cell else 0.4)


def _is_known(cell: str) -> bool:
    name = normal_name(cell)
    last_word = name.rpartition(" ")[2]
    if len(name) < 2:
        return False
    return name in VAGUE_NAMES or bool(variables_named(name)) or last_word in {"id", "name", "date"}


def _has_name_word(cell: str) -> bool:
    """Whether it ends as `Release year` or `Soil type` does."""
    word = cell.rpartition(" ")[2].lower().strip("()")
    return _is_known(word) or _is_known(word.removesuffix("s"))


def _shape(cell: str) -> str:
    return _RUNS.sub("", cell[:40].translate(_CLASSES))
