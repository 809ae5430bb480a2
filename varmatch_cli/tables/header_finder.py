"""Which of a file's first rows are comments, titles or a summary, and which the header."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile

from varmatch_cli.tables.header_odds import (
    LOOKS_LIKE_DATA,
    MOST,
    ROWS_JUDGED,
    SURE_ODDS,
    header_odds,
    is_figure,
    is_known_name,
)
from varmatch_cli.tables.table import NumberedRow, Row

MAX_PREAMBLE_ROWS = 40  # besides comments
MAX_HEADER_ROWS = 3
NARROW_TABLE = 4  # columns; above a wider one, a row of two cells is a title too


def line_count(row: Row) -> int:
    """How many lines of a text file the row takes."""
    return len(("".join(row) + ".").encode().splitlines())


def _fill(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def count_comments(rows: Sequence[Row]) -> int:
    """Count the leading `#` lines, but for a header such as `#id,name` or data such as `#fff,1`."""
    marked = list(takewhile(lambda row: row[0].startswith("#"), rows))
    below = rows[len(marked) : len(marked) + ROWS_JUDGED]
    if not marked or not below:
        return 0
    [(width, _)] = Counter(map(len, below)).most_common(1)
    count = len(marked)
    while count and len(marked[count - 1]) == width and _fill(marked[count - 1]) >= min(width, 2):
        if width == 1 and count > 1 and marked[count - 1][0].startswith("# "):
            break
        count -= 1
    is_commented_header = count < len(marked) and header_odds(below[0], below[1:]) >= SURE_ODDS
    return len(marked) if is_commented_header else count


class HeaderFinder:
    """Works on the rows that are not empty. A gap in their lines is a blank row."""

    def __init__(self, filled: Sequence[NumberedRow], merged_lines: Collection[int]) -> None:
        self.lines = [line for line, _ in filled]
        self.rows = [row for _, row in filled]
        self.fills = list(map(_fill, self.rows))
        self.usual_fill = sorted(self.fills)[len(self.fills) * 3 // 4]  # the upper quartile
        self.merged_lines = merged_lines

    def find(self) -> tuple[range, float]:
        """The rows that would be the header, and the odds that they are one."""
        top = self._count_titles()
        later = range(top + 1, min(len(self.rows), MAX_PREAMBLE_ROWS))
        top = next(filter(self._ends_preamble, later), top)
        if top == 1 and self._is_header_with_blank_names():
            top = 0
        odds = self._odds(top)
        if top and odds <= 0 and not self._follows_gap(top):
            # Without a header under them, sparse rows are data, or one of full width the header.
            if len(self.rows[0]) >= len(self.rows[top]):
                odds = self._odds(0)
            return range(1), odds
        stop = top + 1
        if odds > 0:
            while stop - top < MAX_HEADER_ROWS and self._continues_header(stop):
                odds = max(odds, self._odds(stop))
                stop += 1
            while top and stop - top < MAX_HEADER_ROWS and self._names_groups(top - 1):
                top -= 1
        return range(top, stop), odds

    def _odds(self, row: int, below: int | None = None) -> float:
        start = row + 1 if below is None else below
        return header_odds(self.rows[row], self.rows[start : start + ROWS_JUDGED])

    def _follows_gap(self, row: int) -> bool:
        step = self.lines[row] - self.lines[row - 1]
        return step > 1 and step > line_count(self.rows[row - 1])

    def _count_titles(self) -> int:
        """Count the leading rows that are far emptier than the table under them."""
        for count, fill in enumerate(self.fills[:MAX_PREAMBLE_ROWS]):
            row = self.rows[count]
            is_sparse = fill == 1 or (fill == 2 and self.usual_fill > NARROW_TABLE)
            is_corner = len(row) == 2 and not row[0].strip()  # an unnamed index beside one name
            if is_corner or not (is_sparse and 2 * fill <= self.usual_fill):
                return count
        return 0

    def _is_header_with_blank_names(self) -> bool:
        return self.fills[0] > 1 and self._odds(1) < SURE_ODDS and self._odds(0) > 0

    def _ends_preamble(self, row: int) -> bool:
        """Whether this row is plainly a header, and those above it are notes or a summary."""
        is_fuller = self.fills[row] > max(self.fills[:row])
        has_gap = self._follows_gap(row)
        is_above_most = 2 * row < len(self.rows) or len(self.rows[row]) != len(self.rows[row - 1])
        if not (is_fuller or (has_gap and is_above_most)) or self.rows[row] in self.rows[:row]:
            return False
        if self.fills[row] < MOST * self.usual_fill or row == len(self.rows) - 1:
            return False
        # A blank row and a wider one are themselves evidence.
        if self._odds(row) < (SURE_ODDS / 2 if has_gap and is_fuller else SURE_ODDS):
            return False
        is_other_width = has_gap and len(self.rows[row - 1]) != len(self.rows[row])
        return is_other_width or all(self._odds(i, row + 1) > LOOKS_LIKE_DATA for i in range(row))

    def _continues_header(self, row: int) -> bool:
        if row >= len(self.rows) - 1 or self._follows_gap(row):
            return False
        if self.rows[row] == self.rows[row - 1]:
            return False
        if self._names_groups(row - 1):
            is_merged = self.lines[row - 1] in self.merged_lines
            return self._odds(row) > 0 if is_merged else self._odds(row) >= SURE_ODDS
        judged = self.rows[row][:ROWS_JUDGED]
        are_names = len(judged) > 1 and sum(map(is_known_name, judged)) > MOST * len(judged)
        is_above_figures = any(map(is_figure, self.rows[row + 1]))
        return are_names and is_above_figures and self._odds(row) >= SURE_ODDS

    def _names_groups(self, row: int) -> bool:
        """Whether the names in the row below are incomplete without this one's."""
        upper, lower = ([cell.strip() for cell in cells] for cells in self.rows[row : row + 2])
        if self._follows_gap(row + 1) or not any(upper[1:]):
            return False
        if self.lines[row] in self.merged_lines:
            return True
        names = list(filter(None, lower))
        groups = list(filter(None, upper))
        has_spans = (
            len(set(groups)) < len(groups) or "" in upper[upper.index(groups[0]) : len(lower)]
        )
        fills_gaps = any(above and not below for above, below in zip(upper, lower, strict=False))
        return has_spans and (fills_gaps or len(set(names)) < len(names))
