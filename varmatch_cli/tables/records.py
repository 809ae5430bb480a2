"""Cutting delimited text into records.

Nearly every block of a file is regular: its quotes only open and close cells. Arrays find the
records of such a block, so that polars can parse it whole, or a sample take a few. Any other block
is parsed row by row, which can mend a stray quote and name a line.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.dialect import MAX_CELL_CHARACTERS, Dialect, holds_rows
from varmatch_cli.tables.quoting import are_outside_quotes
from varmatch_cli.tables.table import NumberedRow, Remarks, Row
from varmatch_cli.tables.text import BLOCK_BYTES, TextFile

MAX_ROW_CELLS = 1_000_000  # blank ones included, which no limit on columns counts

_CELL_TOO_LONG = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
_LINE_FEED = ord("\n")
_RETURN = ord("\r")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass(frozen=True)
class RegularBlock:
    text: TextFile
    dialect: Dialect
    data: bytes
    bounds: Array  # (records + 1,): where each starts, and where the last one ends
    lines: Array  # (records + 1,): the same, in lines of the file

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def records(self, positions: Sequence[int] | Array) -> list[bytes]:
        starts = self.bounds[:-1][positions].tolist()
        stops = self.bounds[1:][positions].tolist()
        return [self.data[start:stop] for start, stop in zip(starts, stops, strict=True)]

    def rows(self, positions: Sequence[int] | Array) -> list[Row]:
        try:
            return list(self.dialect.reader(map(bytes.decode, self.records(positions))))
        except UnicodeDecodeError:
            self.text.decode(self.data, self.lines[0])  # names the line
            raise

    def numbered_rows(self, start: int = 0, stop: int | None = None) -> list[NumberedRow]:
        stop = self.size if stop is None else min(stop, self.size)
        text = self.text.decode(
            self.data[self.bounds[start] : self.bounds[stop]], self.lines[start]
        )
        rows = self.dialect.reader(io.StringIO(text, newline=""))
        return list(zip(self.lines[start:stop].tolist(), rows, strict=True))

    def starting_with(self, prefixes: Sequence[bytes]) -> Array:
        """The positions of the records that start with one of these."""
        signs = np.frombuffer(self.data, np.uint8)
        initials = signs[self.bounds[:-1]]
        present = np.bincount(initials, minlength=256)
        found = [np.empty(0, np.intp)]
        for prefix in (prefix for prefix in prefixes if present[prefix[0]]):
            positions = np.flatnonzero(initials == prefix[0])
            for offset, sign in enumerate(prefix[1:], 1):
                if not len(positions):
                    break
                at_offset = signs.take(self.bounds[positions] + offset, mode="clip")
                positions = positions[at_offset == sign]
            found.append(positions)
        return np.concatenate(found)


type Block = RegularBlock | list[NumberedRow]


def cut_records(text: TextFile, dialect: Dialect, line: int, remarks: Remarks) -> Iterator[Block]:
    """The records from a line on, a block at a time."""
    open_record = b""
    for block in text.blocks(line):
        data = open_record + block
        if open_record and b'"' not in block and not dialect.doubts_quotes:
            if len(text.decode(data[data.rfind(b'"') + 1 :], line)) > MAX_CELL_CHARACTERS:
                raise VarmatchError(f"{text.label}, line {line}: {_CELL_TOO_LONG}")
            open_record = data
            continue
        regular = _as_regular(text, dialect, data, line)
        if regular:
            yield regular
            open_record = data[regular.bounds[-1] :]
            line = int(regular.lines[-1])
        else:
            parser = _RowParser(text, dialect, data, line, remarks)
            yield parser.parse(is_last=False)
            open_record = "".join(parser.lines[parser.parsed :]).encode()
            line += parser.parsed
    if open_record:
        yield _RowParser(text, dialect, open_record, line, remarks).parse(is_last=True)


def _as_regular(text: TextFile, dialect: Dialect, data: bytes, line: int) -> RegularBlock | None:
    """The whole records at the start of the data, if nothing in it is out of the ordinary."""
    has_long_record = len(data) > 2 * BLOCK_BYTES
    if not dialect.is_standard or has_long_record or b"\0" in data:
        return None
    if not data.endswith(b"\n"):
        if data.endswith(b"\r"):
            return None
        data += b"\n"
    signs = np.frombuffer(data, np.uint8)
    is_boundary = signs == _LINE_FEED
    line_ends = np.flatnonzero(is_boundary)
    if b"\r" in data:
        is_return = signs == _RETURN
        if np.count_nonzero(is_return[line_ends - 1]) < np.count_nonzero(is_return):
            return None  # polars takes a return by itself for text
        is_boundary |= is_return
    last_lines = np.arange(len(line_ends))  # of each record
    if b'"' in data:
        is_boundary |= signs == ord(dialect.separator)
        ends_record = are_outside_quotes(signs, is_boundary, line_ends)
        if ends_record is None:
            return None
        last_lines = last_lines[ends_record]
    bounds = np.concatenate([[0], line_ends[last_lines] + 1])
    lines = np.concatenate([[line], line + last_lines + 1])
    block = RegularBlock(text, dialect, data, bounds, lines)
    is_overlong = np.diff(bounds).max(initial=0) > MAX_ROW_CELLS
    return None if not block.size or is_overlong or _may_swallow_rows(block) else block


def _may_swallow_rows(block: RegularBlock) -> bool:
    separator = block.dialect.separator.encode()
    several_lines = np.flatnonzero(np.diff(block.lines) > 1)
    return any(
        holds_rows([record.decode(errors="replace")], block.dialect)
        for record in block.records(several_lines)
        if record.count(separator) >= 2 * (block.dialect.width - 1)
    )


class _RowParser:
    def __init__(
        self, text: TextFile, dialect: Dialect, data: bytes, first_line: int, remarks: Remarks
    ) -> None:
        self.label = text.label
        self.dialect = dialect
        self.first_line = first_line
        self.remarks = remarks
        self.lines = io.StringIO(text.decode(data, first_line), newline="").readlines()
        self.parsed = 0
        self.rows: list[NumberedRow] = []

    def parse(self, is_last: bool) -> list[NumberedRow]:
        """Up to the end, or to a record that goes on in the next block."""
        self._check_lengths()
        while self.parsed < len(self.lines):
            try:
                self._parse_onwards()
            except csv.Error as error:
                if "end of data" in str(error) and not is_last:
                    break
                self._add(self._mended(self.lines[self.parsed], str(error)), 1)
        return self.rows

    def _parse_onwards(self) -> None:
        start = self.parsed
        reader = self.dialect.reader(map(self.lines.__getitem__, range(start, len(self.lines))))
        for row in reader:
            line_count = start + reader.line_num - self.parsed
            if line_count > 1 and holds_rows(row, self.dialect):
                if self.dialect.doubts_quotes:
                    raise csv.Error("quotes are plain text here")
                self.remarks.note(
                    f"a quoted cell on line {self.first_line + self.parsed} swallows what look "
                    f"like {line_count - 1} rows; if they are, remove its stray quote"
                )
            self._add(row, line_count)

    def _add(self, row: Row, line_count: int) -> None:
        self.rows.append((self.first_line + self.parsed, row))
        self.parsed += line_count

    def _mended(self, line: str, problem: str) -> Row:
        """A line with stray quotes, if one reading of it plainly fits the table."""
        if '\\"' in line:
            with suppress(csv.Error):
                [row] = replace(self.dialect, quotes="backslashed").reader([line])
                if len(row) == self.dialect.width:
                    return row
        cells = line.rstrip("\r\n").split(self.dialect.separator)
        is_closed = self.dialect.separator == "\t" or line.count('"') % 2 == 0
        fits = (is_closed and len(cells) in (1, self.dialect.width)) or line.startswith("#")
        if fits and max(map(len, cells)) <= MAX_CELL_CHARACTERS:
            return list(map(_unquoted, cells))

        if "field limit" in problem:
            cause = _CELL_TOO_LONG
        elif "end of data" in problem:
            cause = "a quote opens a cell and never closes"
        else:
            cause = 'a cell goes on after its closing quote; inside quotes, write a quote as ""'
        raise VarmatchError(f"{self.label}, line {self.first_line + self.parsed}: {cause}")

    def _check_lengths(self) -> None:
        """Refuse a row of millions of cells before it is made."""
        for number, line in enumerate(self.lines, self.first_line):
            if len(line) > MAX_ROW_CELLS:
                cells = _QUOTED.sub("", line).partition('"')[0].count(self.dialect.separator)
                if cells > MAX_ROW_CELLS:
                    cause = f"has over {MAX_ROW_CELLS:,} cells, which is the limit"
                    raise VarmatchError(f"{self.label}, line {number}: {cause}")


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
