"""Which of the rows under a header are data."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from varmatch_cli.tables.as_text import frame_from_text
from varmatch_cli.tables.header import Heading
from varmatch_cli.tables.table import Chunk, Remarks, Row, RowError, chunk_rows

type Cells = Sequence[Any]  # text, or a sheet's values; "" where there is none
type NumberedCells = tuple[int, Cells]

MAX_FOOTER_ROWS = 20

_WORD = re.compile(r"(?<![^\s(])[^\W\d]{3,}\b")
_EMPTY_ROW: NumberedCells = (0, ())  # one object, since a sheet may end in a million of them
_BLANK_LINE: NumberedCells = (-1, ())


class RowRules:
    """One pass over a table's body.

    Blank lines, comments and repeats of the header are no data. Empty rows and notes wait until
    data follows them; those that none follows are below the table.
    """

    def __init__(self, heading: Heading, width: int, remarks: Remarks) -> None:
        self.heading = heading
        self.width = width
        self.remarks = remarks
        self.headers = [_trimmed(row) for row in heading.header_rows] if width > 1 else []
        self.header_starts = [row[0] for row in self.headers]
        self.seeks_footer = heading.is_guessed and bool(self.headers)
        self.waiting: list[NumberedCells] = []
        self.waiting_notes = 0
        self.repeats = 0
        self.comments = 0

    def data_rows(self, rows: Iterable[NumberedCells]) -> list[NumberedCells]:
        kept: list[NumberedCells] = []
        for entry in rows:
            line, row = entry
            if self._is_ordinary(row):
                if self.waiting:
                    kept += self.release()
                kept.append(entry)
            elif len(row) <= 1 < self.width and not _has_text(row):
                self.waiting.append(_BLANK_LINE)
            elif row.count("") == len(row):
                self.waiting.append(_EMPTY_ROW)
            elif self._repeats_header(row):
                self.repeats += 1
            elif self._is_comment(row):
                self.comments += 1
                self.remarks.left_out.add(line)
            elif self._is_note(row) and self.waiting_notes < MAX_FOOTER_ROWS:
                self.waiting_notes += 1
                self.waiting.append(entry)
            else:
                kept += self.release()
                kept.append(entry)
        return kept

    def is_data(self, row: Cells, is_last: bool = True) -> bool:
        """Whether the row is data whatever follows it or, if not the last, when data does."""
        if self._is_ordinary(row):
            return True
        if not _has_text(row):
            return not is_last and (len(row) > 1 or self.width == 1)
        if self._repeats_header(row) or self._is_comment(row):
            return False
        return not is_last or len(_trimmed(row)) > 1

    def _is_ordinary(self, row: Cells) -> bool:
        """A quick test that no rule concerns the row. Most rows pass it."""
        if len(row) < 2:
            return self.width == 1 and bool(row) and row[0] != ""
        first = row[0]
        if (first == "" or row[1] == "") and len(row) - row.count("") < 2:
            return False
        is_marked = isinstance(first, str) and first[:1] in ("#", "\ufeff")
        return not is_marked and first not in self.header_starts

    def release(self) -> list[NumberedCells]:
        """Data follows the rows that wait, so they are data too."""
        released = [entry for entry in self.waiting if entry is not _BLANK_LINE]
        if self.waiting_notes:
            self.seeks_footer = False  # this table has such rows
        self.waiting = []
        self.waiting_notes = 0
        return released

    def finish(self) -> None:
        below = [line for line, row in self.waiting if row]
        self.remarks.left_out.update(below)
        empty_rows = self.waiting.count(_EMPTY_ROW) if self.width > 1 else 0
        for count, what in (
            (self.repeats, "repeat(s) of the header"),
            (self.comments, "comment line(s) among the rows"),
            (len(below), "line(s) below the table"),
            (empty_rows, "empty row(s) below the table"),
        ):
            if count:
                self.remarks.note(f"skipped {count:,} {what}")

    def _repeats_header(self, row: Cells) -> bool:
        if isinstance(row[0], str) and row[0].startswith("\ufeff"):  # of a file that was appended
            row = [row[0][1:].strip('"'), *row[1:]]
        return _trimmed(row) in self.headers

    def _is_comment(self, row: Cells) -> bool:
        first = str(row[0])
        if not (self.heading.is_guessed and self.width > 1 and first.startswith("#")):
            return False
        if self.heading.has_comments:
            return len(row) < self.width or (first.startswith("# ") and len(row) != self.width)
        return len(row) == 1 and first.startswith("# ") and bool(self.headers)

    def _is_note(self, row: Cells) -> bool:
        """Words alone in the first column, which a gap or the column's figures set apart."""
        first = row[0]
        if not (self.seeks_footer and isinstance(first, str) and len(_trimmed(row)) == 1):
            return False
        is_prose = " " in first.strip() and _WORD.search(first) is not None
        return is_prose and (bool(self.waiting) or self.heading.starts_with_figures)


def _has_text(row: Cells) -> bool:
    return any(str(cell).strip() for cell in row)


def _trimmed(row: Cells) -> list[Any]:
    end = len(row)
    while end > 1 and row[end - 1] == "":
        end -= 1
    return list(row[:end])


@dataclass(frozen=True)
class KeptColumns:
    """The positions in a file's rows that are columns of its table."""

    positions: list[int]
    write: Callable[[Any], str | None] | None = None  # turns a sheet's value into text

    def chunks(self, rows: Sequence[NumberedCells]) -> Iterator[Chunk]:
        step = chunk_rows(len(self.positions))
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            yield Chunk(len(part), partial(self._rows, part), partial(self.frame, part))

    def fitted(self, rows: Iterable[Cells]) -> list[Cells]:
        """Each row padded or cut to the columns."""
        reach = self.positions[-1] + 1
        padding = [""] * reach
        even = [row if len(row) == reach else [*row[:reach], *padding[len(row) :]] for row in rows]
        if reach == len(self.positions):
            return even
        return [[row[position] for position in self.positions] for row in even]

    def _rows(self, rows: Sequence[NumberedCells], wanted: Sequence[int]) -> list[Row]:
        fitted = self.fitted(rows[position][1] for position in wanted)
        if self.write is None:
            return fitted
        return [[text or "" for text in map(self.write, row)] for row in fitted]

    def frame(self, rows: Sequence[NumberedCells], schema: pl.Schema) -> pl.DataFrame:
        reach = self.positions[-1] + 1
        for position, (line, row) in enumerate(rows):
            if len(row) > reach and any(row[reach:]) and _has_text(row[reach:]):
                cause = f"has {len(_trimmed(row))} cells, but the table has {reach} columns"
                raise RowError(position, line, cause)
        columns: Iterable[Cells] = zip(*self.fitted(row for _, row in rows), strict=True)
        if self.write is not None:
            columns = (list(map(self.write, column)) for column in columns)
        return frame_from_text(columns, schema)
