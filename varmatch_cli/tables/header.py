"""The top of a table in a text file or a sheet: where its data starts, and its columns' names."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.header_finder import (
    MAX_PREAMBLE_ROWS,
    HeaderFinder,
    count_comments,
    line_count,
)
from varmatch_cli.tables.header_odds import (
    MOST,
    ROWS_JUDGED,
    SURE_ODDS,
    shape_of,
    share_of_figures,
)
from varmatch_cli.tables.table import (
    EmptyFileError,
    FirstRow,
    NumberedRow,
    Remarks,
    Row,
    check_width,
    distinct_names,
)

# A merged cell's line and position, to the position after it.
type Spans = dict[tuple[int, int], int]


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
    spans = spans or {}
    named_line = None if options.header is False else options.header_row
    filled = _first_filled(head, named_line or 0)
    lines = [line for line, _ in filled]
    if named_line is not None and named_line not in lines:
        raise VarmatchError(f"{label}: row {named_line} is empty, so it is not the header")
    if not filled:
        raise EmptyFileError(f"{label}: is empty")

    comments = 0
    if named_line is not None:
        found = range(lines.index(named_line), lines.index(named_line) + 1)
        odds = math.inf
    elif options.header is not None:
        found = range(1)
        odds = math.inf if options.header else -math.inf
    else:
        comments = count_comments([row for _, row in filled])
        found, odds = HeaderFinder(filled[comments:], {line for line, _ in spans}).find()
    top = comments + found.start
    header = filled[top : top + len(found)] if odds > 0 else []
    body = [row for _, row in filled[top + len(header) :][:ROWS_JUDGED]]

    remarks.left_out.update(lines[:top])
    _note_assumptions(top, len(header), odds, remarks)
    names = _joined_names(header, spans)
    if _lacks_name_of_first_column(names, body):
        names = ["", *names]
        remarks.note("the header is one name short, so the first column is taken for row names")

    line, cells = header[-1] if header else filled[top]
    next_cells = next((row for later, row in filled if later > line), ())
    next_line = next((later for later, _ in head if later > line), line + line_count(cells))
    return Heading(
        names=names,
        first_row=FirstRow(cells, line, odds, next_cells),
        header_rows=[row for _, row in header],
        data_line=next_line if header else line,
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


def _note_assumptions(rows_above: int, header_rows: int, odds: float, remarks: Remarks) -> None:
    if rows_above:
        remarks.note(f"skipped {rows_above} line(s) above the table")
    if -math.inf < odds <= 0:
        remarks.note("found no header, so the columns are column_1, column_2, ...")
    elif 0 < odds < SURE_ODDS:
        remarks.note("took the first row for a header; pass --no-header if it is data")
    if header_rows > 1:
        remarks.note(f"joined {header_rows} rows into one header")


def _joined_names(header: Sequence[NumberedRow], spans: Spans) -> Row:
    """`Sales Units` from a group's name, which spans columns, and a column's own."""
    if len(header) <= 1:
        return header[0][1] if header else []
    width = max(len(row) for _, row in header)
    own = [*header[-1][1], *[""] * width]
    parts: list[list[str]] = [[] for _ in range(width)]
    for line, row in header[:-1]:
        is_merged = any(merged_line == line for merged_line, _ in spans)
        group = ""
        group_stop = 0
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
