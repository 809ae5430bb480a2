"""Finding where a table starts in a file or a sheet, and what its columns are called."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.header_odds import (
    MOST,
    ROWS_JUDGED,
    SURE_ODDS,
    header_odds,
    is_figure,
    is_known_name,
    shape_of,
    share_of_figures,
)
from varmatch_cli.tables.records import NumberedRow
from varmatch_cli.tables.table import (
    FirstRow,
    LeftOut,
    Remarks,
    Row,
    check_width,
    distinct_names,
)

HEAD_ROWS = 2_000  # the rows that decide how wide a table is
MAX_PREAMBLE_ROWS = 40  # besides comments
MAX_HEADER_ROWS = 3
LOOKS_LIKE_DATA = -1.5  # odds; a line such as `Total,12` has both a name and a figure

Spans = dict[tuple[int, int], int]  # a merged cell's line and position, to the position after it


@dataclass(frozen=True)
class Heading:
    """The top of a table."""

    names: Row  # by position in the file; blank, or absent, where it gives none
    first_row: FirstRow
    header_rows: Sequence[Row]
    data_line: int
    is_guessed: bool  # if not, the user said whether there is a header, and no line is doubted
    has_comments: bool
    starts_with_figures: bool  # so that words in the first column stand out


def find_heading(
    label: str,
    head: Sequence[NumberedRow],
    options: ReadOptions,
    remarks: Remarks,
    spans: Spans | None = None,
) -> Heading:
    """Judge the first rows. One is dropped only as a comment, a header, or a line above one."""
    named_line = None if options.header is False else options.header_row
    filled = _first_filled(head, named_line or 0)
    if named_line is not None:
        top = sum(line < named_line for line, _ in filled)
        if top == len(filled) or filled[top][0] != named_line:
            raise VarmatchError(f"{label}: row {named_line} is empty, so it is not the header")
    check_width(label, min(len(filled), 1))
    comments = 0
    if named_line is not None:
        stop, odds = top + 1, math.inf
    elif options.header is not None:
        top, stop, odds = 0, 1, math.inf if options.header else -math.inf
    else:
        comments = _count_comments([row for _, row in filled])
        finder = _Finder(filled[comments : comments + MAX_PREAMBLE_ROWS + ROWS_JUDGED], spans or {})
        top, stop, odds = finder.find()
        top, stop = top + comments, stop + comments

    for line, row in filled[:top]:
        remarks.left_out[line] = LeftOut(line, row_text(row), "above the table")
    if top:
        remarks.note(f"skipped {top} line(s) above the table")
    if odds <= 0:
        stop = top
    header_rows = [row for _, row in filled[top:stop]]
    body = [row for _, row in filled[stop : stop + ROWS_JUDGED]]
    names = _joined_names(filled[top:stop], spans or {})
    if _lacks_name_of_first_column(names, body):
        names = ["", *names]
        remarks.note("the header is one name short, so the first column is taken for row names")
    _note_doubts(odds, len(header_rows), remarks)

    line, cells = filled[max(top, stop - 1)]
    following = next((later for later, _ in head if later > line), None)
    next_cells = next((row for later, row in filled if later > line), ())
    return Heading(
        names=names,
        first_row=FirstRow(cells, line, odds, next_cells),
        header_rows=header_rows,
        data_line=(following or line + _line_count(cells)) if header_rows else line,
        is_guessed=options.header is None,
        has_comments=comments > 0,
        starts_with_figures=share_of_figures([row[0] for row in body]) > MOST,
    )


def used_positions(label: str, heading: Heading, rows: Iterable[Sequence[object]]) -> list[int]:
    """The positions with a name or a cell. Without names, gaps stay, so that parts line up."""
    used = {position for position, name in enumerate(heading.names) if name.strip()}
    solid = 0  # every position before this one is used
    for row in rows:
        while solid in used:
            solid += 1
        if len(row) > solid and row[solid:].count("") < len(row) - solid:
            used.update(i for i in range(solid, len(row)) if row[i] != "" and str(row[i]).strip())
            check_width(label, max(len(used), 1))
    return sorted(used) if heading.names else list(range(max(used, default=-1) + 1))


def column_names(heading: Heading, positions: Sequence[int], remarks: Remarks) -> list[str]:
    written = len(heading.names)
    if positions and 0 < written <= positions[-1]:
        remarks.note("some rows are longer than the header; their extra cells got columns")
    return distinct_names([heading.names[i] if i < written else "" for i in positions])


def repeatable_options(options: ReadOptions, heading: Heading, remarks: Remarks) -> ReadOptions:
    """The next file of a headerless kind may be too short to judge."""
    is_plainly_headerless = not heading.header_rows and not remarks.left_out
    return replace(options, header=False) if is_plainly_headerless else options


def row_text(row: Sequence[object]) -> str:
    return " ".join(filter(None, (str(cell).strip() for cell in row)))


def _first_filled(head: Sequence[NumberedRow], named_line: int) -> list[NumberedRow]:
    """The rows that have a cell, up to where no header and no row that judges one can be."""
    filled = []
    room = MAX_PREAMBLE_ROWS + ROWS_JUDGED
    for line, row in head:
        if any(map(str.strip, row)):
            filled.append((line, row))
            if line >= named_line and not row[0].startswith("#"):
                room -= 1
        if not room:
            break
    return filled


def _note_doubts(odds: float, header_rows: int, remarks: Remarks) -> None:
    if -math.inf < odds <= 0:
        remarks.note("found no header, so the columns are column_1, column_2, ...")
    elif 0 < odds < SURE_ODDS:
        remarks.note("took the first row for a header; pass --no-header if it is data")
    if header_rows > 1:
        remarks.note(f"joined {header_rows} rows into one header")


def _line_count(row: Row) -> int:
    return len(("".join(row) + ".").encode().splitlines())


def _fill(row: Row) -> int:
    return len(row) - row.count("") if len(row) > 1_000 else sum(map(bool, map(str.strip, row)))


def _count_comments(rows: Sequence[Row]) -> int:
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


class _Finder:
    """Works on the rows that are not empty. A gap in their lines is a blank row."""

    def __init__(self, filled: Sequence[NumberedRow], spans: Spans) -> None:
        self.lines = [line for line, _ in filled]
        self.rows = [row for _, row in filled]
        self.fills = list(map(_fill, self.rows))
        self.usual_fill = sorted(self.fills)[len(self.fills) * 3 // 4]
        self.merged_lines = {line for line, _ in spans}

    def find(self) -> tuple[int, int, float]:
        """The range of rows that would be the header, and the odds that it is one."""
        top = self._count_titles()
        later = filter(self._ends_preamble, range(top + 1, min(len(self.rows), MAX_PREAMBLE_ROWS)))
        top = next(later, top)
        odds = self._odds(top)
        if top == 1 and self._is_header_with_blank_names():
            top, odds = 0, self._odds(0)
        if odds <= 0:
            # Without a header under them, sparse rows may well be data.
            if top and not self._follows_gap(top) and len(self.rows[0]) >= len(self.rows[top]):
                top, odds = 0, self._odds(0)
            elif not self._follows_gap(top):
                top = 0
            return top, top + 1, odds
        stop = top + 1
        while stop - top < MAX_HEADER_ROWS and self._continues_header(stop):
            odds = max(odds, self._odds(stop))
            stop += 1
        while top and stop - top < MAX_HEADER_ROWS and self._names_groups(top - 1):
            top -= 1
        return top, stop, odds

    def _odds(self, row: int, below: int | None = None) -> float:
        start = row + 1 if below is None else below
        return header_odds(self.rows[row], self.rows[start : start + ROWS_JUDGED])

    def _follows_gap(self, row: int) -> bool:
        return row > 0 and self.lines[row] - self.lines[row - 1] > _line_count(self.rows[row - 1])

    def _count_titles(self) -> int:
        """Count the leading rows that are far emptier than the table under them."""
        for count, fill in enumerate(self.fills[:MAX_PREAMBLE_ROWS]):
            row = self.rows[count]
            is_sparse = fill == 1 or (fill == 2 and self.usual_fill > 4)
            is_corner = len(row) == 2 and not row[0].strip()  # an unnamed index beside one name
            if is_corner or not (is_sparse and 2 * fill <= self.usual_fill):
                return count
        return 0

    def _is_header_with_blank_names(self) -> bool:
        return self.fills[0] > 1 and self._odds(1) < SURE_ODDS and self._odds(0) > 0

    def _ends_preamble(self, row: int) -> bool:
        """Whether this row is plainly a header, and those above it are notes or a summary."""
        is_fuller = self.fills[row] > max(self.fills[:row])
        has_gap = self.lines[row] - self.lines[row - 1] > 1 and self._follows_gap(row)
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


def _joined_names(header: Sequence[NumberedRow], spans: Spans) -> Row:
    """`Sales Units` from a group's name, which spans columns, and a column's own."""
    if len(header) <= 1:
        return header[0][1] if header else []
    width = max(len(row) for _, row in header)
    own = [*header[-1][1], *[""] * width]
    parts: list[list[str]] = [[] for _ in range(width)]
    for line, row in header[:-1]:
        is_merged = any(merged_line == line for merged_line, _ in spans)
        group, group_stop = "", 0
        for position, cell in enumerate([*row, *[""] * width][:width]):
            if cell.strip():
                group = cell.strip()
                group_stop = spans.get((line, position), position + 1) if is_merged else width
            elif position >= group_stop or not own[position].strip():
                group = ""
            parts[position].append(group)
    return [
        " ".join(dict.fromkeys(filter(None, [*groups, name.strip()])))
        for groups, name in zip(parts, own, strict=False)
    ]


def _lacks_name_of_first_column(names: Row, body: Sequence[Row]) -> bool:
    """R writes a name for each row, and nothing above them."""
    if len(body) < 2 or not names or any(len(row) != len(names) + 1 for row in body):
        return False
    if len({row[0] for row in body}) < len(body) or not any(row[-1].strip() for row in body):
        return False
    # Under `id` or `date`, distinct values are more likely the column that is meant.
    is_key = names[0].strip().lower().endswith(("id", "date", "time", "key", "code"))
    first, second = ({shape_of(row[position]) for row in body} for position in (0, 1))
    return not is_key or first == second
