"""Workbooks. Each visible sheet is a table."""

import datetime
import io
import threading
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
    WorksheetNotFound,
)

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.as_text import duration_text
from varmatch_cli.tables.body import KeptColumns, NumberedCells, RowRules
from varmatch_cli.tables.header import (
    Heading,
    column_names,
    find_heading,
    repeatable_options,
    used_positions,
)
from varmatch_cli.tables.storage import UNPACKING_ERRORS, ZIP_START, Stored
from varmatch_cli.tables.table import Chunk, Remarks, Table

MAX_SHEET_CELLS = 50_000_000
ROWS_SEARCHED = 200  # turned into text, to find the header in
WORKBOOKS_KEPT = 4  # still packed; opening one takes as long as it has sheets
SHEETS_KEPT = 2  # loading is slow, so a pair of sheets loads once; more would hold memory
COVER_ROWS = 10
SHOWN_DIGITS = 15  # a spreadsheet shows no more
NOISELESS_DIGITS = 12
EXACT_INTEGERS = 10**18  # and less than the largest Int64

_DTYPES: dict[frozenset[type], pl.DataType] = {
    frozenset(): pl.Null(),
    frozenset([bool]): pl.Boolean(),
    frozenset([datetime.date]): pl.Date(),
    frozenset([datetime.datetime]): pl.Datetime("us"),
    frozenset([datetime.date, datetime.datetime]): pl.Datetime("us"),
    frozenset([datetime.time]): pl.Time(),
    frozenset([datetime.timedelta]): pl.Duration("us"),
}


@dataclass(frozen=True)
class _Merge:
    rows: range
    columns: range


@dataclass(frozen=True)
class _Grid:
    first_line: int
    rows: list[list[Any]]
    merges: list[_Merge]  # by position in these rows


class Workbooks:
    """Reads the workbooks of one run, and remembers only the latest few."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._workbook = lru_cache(WORKBOOKS_KEPT)(_load_workbook)
        self._grid = lru_cache(SHEETS_KEPT)(self._load_grid)

    def sheet_names(self, stored: Stored) -> list[str]:
        """Of the visible sheets."""
        with self._turn, _refusing(stored.label):
            return [
                sheet.name
                for sheet in self._workbook(stored).sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
                and sheet.typ == SheetTypeEnum.WorkSheet
            ]

    def read(self, stored: Stored, options: ReadOptions) -> Table:
        names = self.sheet_names(stored) if options.sheet is None else [options.sheet]
        name = self._first_table(stored, names)
        remarks = Remarks()
        if len(names) > 1:
            remarks.note(f"read sheet {name} of {len(names)}; --sheet picks another")
        grid = _Grid(1, [], []) if name is None else self.grid(stored, name)
        heading = _heading_of(stored.label, grid, options, remarks)
        width = len(grid.rows[0])
        data = [row for _, row in _data_rows(grid, heading, width, remarks)]
        columns = KeptColumns(used_positions(stored.label, heading, data), _cell_text)

        def chunks() -> Iterator[Chunk]:
            return columns.chunks(_data_rows(self.grid(stored, name), heading, width, remarks))

        return Table(
            stored.label,
            column_names(heading, columns.positions, remarks),
            chunks,
            has_rows=bool(data),
            dtypes=[_column_type([row[i] for row in data if row]) for i in columns.positions],
            remarks=remarks,
            options=repeatable_options(options, heading, remarks),
            sheet=name,
            first_row=heading.first_row,
        )

    def _first_table(self, stored: Stored, names: list[str]) -> str | None:
        """The first sheet with cells, passing over a cover of a few sentences."""
        cover = None
        for name in names:
            rows = self.grid(stored, name).rows
            is_prose = all(len(row) == 1 and (row[0] == "" or " " in str(row[0])) for row in rows)
            if not is_prose or len(rows) > COVER_ROWS:
                return name
            cover = cover or (name if rows else None)
        return cover

    def grid(self, stored: Stored, name: str | None) -> _Grid:
        with self._turn, _refusing(stored.label):
            return self._grid(stored, name)

    def _load_grid(self, stored: Stored, name: str) -> _Grid:
        workbook = self._workbook(stored)
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        except WorksheetNotFound:
            known = ", ".join(workbook.sheet_names)
            cause = f"has no sheet {name}; its sheets are {known}"
            raise VarmatchError(f"{stored.label}: {cause}") from None
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise _too_large(stored.label)
        top, left = sheet.start or (0, 0)
        merges = []
        with suppress(MergedCellsNotSupported):
            for (row, column), (last_row, last_column) in sheet.merged_cell_ranges or ():
                rows = range(row - top, min(last_row + 1 - top, sheet.height))
                if rows and row >= top and 0 <= column - left < sheet.width:
                    merges.append(_Merge(rows, range(column - left, last_column + 1 - left)))
        return _Grid(top + 1, sheet.to_python(preserve_errors=True), merges)


@contextmanager
def _refusing(label: str) -> Iterator[None]:
    try:
        yield
    except (CalamineError, *UNPACKING_ERRORS) as error:
        if "Cell limit" in str(error):
            raise _too_large(label) from error
        raise VarmatchError(f"{label}: is not a readable workbook ({error})") from error


def _too_large(label: str) -> VarmatchError:
    return VarmatchError(
        f"{label}: a sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit"
    )


def _load_workbook(stored: Stored) -> CalamineWorkbook:
    contents = stored.contents()
    if not contents.startswith(ZIP_START):
        return CalamineWorkbook.from_filelike(io.BytesIO(contents))
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        stored.check_expansion(sum(member.file_size for member in archive.infolist()))
        try:
            return CalamineWorkbook.from_filelike(io.BytesIO(contents))
        except CalamineError:
            # calamine refuses an archive whose two lists of files differ, if only in their times.
            repacked = io.BytesIO()
            with zipfile.ZipFile(repacked, "w") as copy:
                for name in archive.namelist():
                    copy.writestr(name, archive.read(name))
            return CalamineWorkbook.from_filelike(io.BytesIO(repacked.getvalue()))


def _heading_of(label: str, grid: _Grid, options: ReadOptions, remarks: Remarks) -> Heading:
    rows = grid.rows[: (options.header_row or 0) + ROWS_SEARCHED]
    head = [
        (line, ["" if cell == "" else _cell_text(cell) or "" for cell in row])
        for line, row in enumerate(rows, grid.first_line)
    ]
    spans = {
        (grid.first_line + merge.rows.start, merge.columns.start): merge.columns.stop
        for merge in grid.merges
        if len(merge.columns) > 1
    }
    heading = find_heading(label, head, options, remarks, spans)
    # Repeats of the header are looked for among values, in which a year is a number.
    stop = heading.data_line - grid.first_line
    return replace(heading, header_rows=grid.rows[stop - len(heading.header_rows) : stop])


def _data_rows(grid: _Grid, heading: Heading, width: int, remarks: Remarks) -> list[NumberedCells]:
    """A merged cell belongs to each row that it spans."""
    start = heading.data_line - grid.first_line
    rows = list(grid.rows)
    for merge in grid.merges:
        column = merge.columns.start
        if merge.rows.start >= start and len(merge.columns) < width:
            for row in merge.rows[1:]:
                rows[row] = list(rows[row])
                rows[row][column] = rows[merge.rows.start][column]
    rules = RowRules(heading, width, remarks)
    # An empty row is a sheet's blank line.
    body = (row if row.count("") < width else [] for row in rows[start:])
    data = rules.data_rows(enumerate(body, heading.data_line))
    rules.finish()
    return data


def _column_type(cells: Sequence[Any]) -> pl.DataType:
    values = [cell for cell in cells if cell != ""]
    kinds = frozenset(map(type, values))
    if kinds and kinds <= {int, float}:
        are_whole = all(value % 1 == 0 and abs(value) < EXACT_INTEGERS for value in values)
        return pl.Int64() if are_whole else pl.Float64()
    return _DTYPES.get(kinds, pl.String())


def _cell_text(value: object) -> str | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, float):
        return _number_text(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        return duration_text(value // datetime.timedelta(microseconds=1), 10**6)
    return value.value if isinstance(value, CellError) else str(value)


def _number_text(number: float) -> str:
    """Without an exponent, and without the noise of arithmetic: 0.1 + 0.2 shows as 0.3."""
    text = repr(number).removesuffix(".0")
    if len(text) > SHOWN_DIGITS and number % 1:
        rounded = float(f"{number:.{NOISELESS_DIGITS}g}")
        if rounded == float(f"{number:.{SHOWN_DIGITS}g}"):
            text = repr(rounded).removesuffix(".0")
    if "e" in text and 1e-20 < abs(number) < 1e21:
        return format(Decimal(text), "f")
    return text
