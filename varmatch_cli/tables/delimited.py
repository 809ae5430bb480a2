"""CSV and its relatives. The head of the file says how to read it, and polars reads the rest."""

import codecs
import csv
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, repeat
from operator import itemgetter

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.body import KeptColumns, RowRules
from varmatch_cli.tables.dialect import (
    CHARACTERS_JUDGED,
    ONE_COLUMN,
    SEPARATORS,
    SPACES,
    Dialect,
    find_dialect,
    separator_hint,
)
from varmatch_cli.tables.header import (
    Heading,
    column_names,
    find_heading,
    repeatable_options,
    used_positions,
)
from varmatch_cli.tables.header_finder import line_count
from varmatch_cli.tables.header_odds import ROWS_JUDGED
from varmatch_cli.tables.markdown import is_rule, without_fence
from varmatch_cli.tables.probing import PROBED_BYTES, TOLERANCE, draw_lines
from varmatch_cli.tables.records import Block, RegularBlock, cut_records
from varmatch_cli.tables.table import (
    CHUNK_CELLS,
    POLARS_ERRORS,
    Chunk,
    LaterRow,
    NumberedRow,
    Remarks,
    Row,
    Table,
    column_key,
)
from varmatch_cli.tables.text import BLOCK_BYTES, TextFile

HEAD_ROWS = 2_000  # the rows that decide how wide a table is
HEAD_CELLS = 5 * CHUNK_CELLS  # so that a very wide file has a shorter head
MAX_PADDING = 4  # blank cells after each row that are cheaper to parse than to avoid

# How the records begin that a row rule may concern.
_ODD_STARTS = [b"\n", b"\r", b" ", b"\t", b"#", b'"#', b'""', codecs.BOM_UTF8]


def read_delimited(
    text: TextFile, options: ReadOptions, may_be_spaced: bool, keeps_rows: bool
) -> Table:
    """`keeps_rows`: whether a file that is all head may keep it, to spare a sample the parsing."""
    remarks = Remarks([] if options.encoding else text.notes)
    text = without_fence(text, options, remarks)
    dialect, first_line = _dialect_of(text, options, may_be_spaced, remarks)
    rows = chain.from_iterable(_in_steps(cut_records(text, dialect, first_line, remarks)))
    head, is_whole = _take_head(rows, options.header_row or 0, dialect.width)
    heading = find_heading(text.label, head, options, remarks)
    repeatable = repeatable_options(options, heading, remarks)

    body = head[bisect_left(head, heading.data_line, key=itemgetter(0)) :]
    may_have_rule = heading.header_rows and (heading.is_guessed or dialect.is_drawn)
    if may_have_rule and body and is_rule(body[0][1]):
        line, rule = body.pop(0)
        heading = replace(heading, data_line=line + line_count(rule))
        remarks.note("skipped a rule under the header")
    rules = RowRules(heading, dialect.width, remarks)
    data = [row for _, row in rules.data_rows(body)]
    positions = used_positions(text.label, heading, data)
    if positions and positions[-1] >= len(positions):  # later rows may fill the gaps
        positions = used_positions(text.label, heading, chain(data, (row for _, row in rows)))
    names = column_names(heading, positions, remarks)
    reader = _BodyReader(text, dialect, heading, KeptColumns(positions), remarks)
    draw = reader.draw
    if keeps_rows and is_whole and len(positions) == dialect.width:
        rules.finish()
        draw = partial(_all_if_few, reader.columns.fitted(data))
    return Table(
        text.label,
        names,
        reader.chunks,
        has_rows=bool(data) or any(chunk.size for chunk in reader.chunks()),
        remarks=remarks,
        options=repeatable,
        first_row=heading.first_row,
        draw=draw,
    )


def _all_if_few(rows: list[Row], count: int) -> list[Row] | None:
    return rows if len(rows) <= count else None


def _dialect_of(
    text: TextFile, options: ReadOptions, may_be_spaced: bool, remarks: Remarks
) -> tuple[Dialect, int]:
    """With the line from which it holds."""

    def head_from(line: int) -> str:
        return next(text.blocks(line), b"")[:CHARACTERS_JUDGED].decode(errors="replace")

    if options.separator is not None and (
        len(options.separator) != 1 or options.separator in '"\r\n'
    ):
        cause = f"a separator is one character, not {options.separator!r}"
        raise VarmatchError(f"{text.label}: {cause}")
    head = head_from(1)
    hint = separator_hint(head)
    first_line = 2 if hint else 1
    if hint or options.header_row:
        head = head_from(max(first_line, options.header_row or 1))
    dialect = find_dialect(head, options.separator or hint, may_be_spaced)
    if dialect.is_drawn:
        remarks.note("drawn with bars, so padding, borders and a count of rows are left out")
    elif not options.separator and dialect.separator not in (",", ONE_COLUMN):
        words = {**SEPARATORS, SPACES: "spaces"}
        remarks.note(f"separated by {words.get(dialect.separator, dialect.separator)}")
    return dialect, first_line


def _in_steps(blocks: Iterable[Block]) -> Iterator[list[NumberedRow]]:
    for block in blocks:
        if isinstance(block, list):
            yield block
        else:
            for start in range(0, block.size, HEAD_ROWS):
                yield block.numbered_rows(start, start + HEAD_ROWS)


def _take_head(
    rows: Iterator[NumberedRow], header_line: int, width: int
) -> tuple[list[NumberedRow], bool]:
    """The first rows, counted from the header that the user named, and whether they are all."""
    head = []
    for line, row in rows:
        if any(row):
            head.append((line, row))
        if head and line >= header_line:
            break
    most = min(HEAD_ROWS, max(HEAD_CELLS // width, ROWS_JUDGED))
    below = list(islice(rows, most))
    return head + below, len(below) < most


@dataclass(frozen=True)
class _BodyReader:
    text: TextFile
    dialect: Dialect
    heading: Heading
    columns: KeptColumns
    remarks: Remarks

    def chunks(self) -> Iterator[Chunk]:
        rules = RowRules(self.heading, len(self.columns.positions), self.remarks)
        for block in cut_records(self.text, self.dialect, self.heading.data_line, self.remarks):
            if isinstance(block, RegularBlock) and self._is_all_data(block, rules):
                yield from self.columns.chunks(rules.release())
                yield Chunk(block.size, partial(self._rows, block), partial(self._frame, block))
            else:
                for rows in _in_steps([block]):
                    yield from self.columns.chunks(rules.data_rows(rows))
        rules.finish()

    def draw(self, count: int) -> list[Row] | None:
        """A sample of a large file in which nearly every line is a row."""
        path = self.text.plain_path
        if path is None or self.text.stored.size < PROBED_BYTES:
            return None
        rules = RowRules(self.heading, len(self.columns.positions), Remarks())
        rows: list[Row] = []
        for line in draw_lines(path, self.heading.data_line, count) or ():
            with suppress(csv.Error, UnicodeError):
                [row] = self.dialect.reader([line.decode(self.text.encoding)])
                if len(row) == self.dialect.width and rules.is_data(row, is_last=False):
                    rows.append(row)
        return self.columns.fitted(rows) if len(rows) >= (1 - TOLERANCE) * count else None

    @property
    def _parsed_width(self) -> int:
        return max(self.dialect.width, self.columns.positions[-1] + 1)

    def _is_all_data(self, block: RegularBlock, rules: RowRules) -> bool:
        """Empty rows and notes are data too, when the block's last row is."""
        is_padded = self._parsed_width > len(self.columns.positions) + MAX_PADDING
        is_far_too_ragged = block.size * self._parsed_width > 2 * BLOCK_BYTES
        if is_padded or is_far_too_ragged:
            return False
        starts = list(_ODD_STARTS)
        for header in rules.headers:
            # A first name may be blank, so the next one is looked for too.
            for quote in ("", '"'):
                quoted = (quote + name + quote for name in header[: 1 if header[0] else 2])
                starts.append((self.dialect.separator.join(quoted) or "\n").encode())
        suspects = block.starting_with(starts)
        steps = (
            suspects[start : start + HEAD_ROWS] for start in range(0, len(suspects), HEAD_ROWS)
        )
        return rules.is_data(block.rows([block.size - 1])[0]) and all(
            rules.is_data(row, is_last=False) for step in steps for row in block.rows(step)
        )

    def _rows(self, block: RegularBlock, wanted: Sequence[int]) -> Sequence[Row | LaterRow]:
        if len(wanted) == block.size:
            return self.columns.fitted(block.rows(wanted))
        lines = block.lines[:-1][wanted].tolist()
        return list(map(partial, repeat(self._row), block.records(wanted), lines))

    def _row(self, record: bytes, line: int) -> Row:
        return self.columns.fitted(self.dialect.reader([self.text.decode(record, line)]))[0]

    def _frame(self, block: RegularBlock, schema: pl.Schema) -> pl.DataFrame:
        with suppress(*POLARS_ERRORS, OSError):
            frame = self._parsed(block)
            is_whole = frame.shape == (block.size, len(schema))
            if is_whole and not block.data.startswith(codecs.BOM_UTF8):  # which polars drops
                return frame
        # A long row or bad text: row by row, it is either harmless or refused with its line.
        return self.columns.frame(block.numbered_rows(), schema)

    def _parsed(self, block: RegularBlock) -> pl.DataFrame:
        """The table's columns, and after them any other that turns out to have a cell."""
        keys = {position: column_key(i) for i, position in enumerate(self.columns.positions)}
        unused = [f"unused {i}" for i in range(self._parsed_width) if i not in keys]
        names = [keys.get(i, f"unused {i}") for i in range(self._parsed_width)]
        frame = pl.read_csv(
            block.data[: block.bounds[-1]],
            has_header=False,
            separator=self.dialect.separator,
            schema=dict.fromkeys(names, pl.String),
            empty_string_is_null=False,
            missing_columns="raise",
        )
        for name in unused:
            if (frame[name] == "").all():
                frame.drop_in_place(name)
        return frame
