"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.header import LAYOUT_ROWS, find_layout
from varmatch_cli.tables.table import Chunk, Row, Table, distinct_names
from varmatch_cli.tables.text import TextFile

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # first wins a tie
MAX_CELL_CHARACTERS = 10_000_000

_LINE = re.compile(r"[^\r\n]+[\r\n]*")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]')

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


def read_delimited(text: TextFile, options: ReadOptions) -> Table:
    head = next(text.blocks(), "")
    hint = _EXCEL_HINT.match(head)
    separator = options.separator or (hint[1] if hint else _find_separator(head))
    parser = _Parser(text, separator, skipinitialspace=_spaces_precede_quotes(head, separator))
    hint_rows = int(bool(hint))
    chunks = parser.chunks()
    first = next(chunks, Chunk.of([]))
    rows = first.take(range(hint_rows, min(first.size, LAYOUT_ROWS)))
    layout = find_layout(text.label, rows, options.header)
    skipped = hint_rows + layout.first_data_row

    def data_chunks() -> Iterator[Chunk]:
        # A file of one chunk, as most are, is not read again.
        rest = iter(()) if is_whole else islice(parser.chunks(), 1, None)
        yield Chunk(first.size - skipped, lambda wanted: first.take([i + skipped for i in wanted]))
        yield from rest

    is_whole = next(chunks, None) is None
    notes = layout.notes
    if not options.separator and separator not in (",", _ONE_COLUMN):
        notes.insert(0, f"separated by {SEPARATORS.get(separator, separator)}")
    if not options.encoding and text.encoding != "utf-8":
        notes.insert(0, f"read as {text.encoding}")
    has_header = layout.names != distinct_names([""] * len(layout.names))
    return Table(text.label, layout.names, data_chunks, notes, None, has_header, options)


_ONE_COLUMN = "\0"  # text files hold no NUL, so it splits nothing


def _find_separator(head: str) -> str:
    """The separator that gives the most rows one width. Titles and ragged rows do not sway it."""
    lines = [line[0] for line in islice(_LINE.finditer(head, 0, 400_000), 40)]
    start = "".join(lines)

    def agreement(separator: str) -> tuple[float, bool]:
        rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0.0, False
        width, count = widths.most_common(1)[0]
        first_split = next(i for i, row in enumerate(rows) if len(row) > 1)
        if first_split and not _starts_a_table(rows, first_split, separator):
            return 0.0, False
        # Commas are also punctuation, so a rarer separator that fits nearly as well wins.
        handicap = 0.9 if separator == "," else 1.0
        share = handicap * (count + widths.total()) / (2 * len(rows))
        # Between two that fit, one that splits in two only is more likely part of a cell.
        return share * (0.85 if width == 2 and separator != "\t" else 1.0), first_split == 0

    scores = {separator: agreement(separator) for separator in SEPARATORS if separator in start}
    best = max(scores, key=scores.__getitem__, default=_ONE_COLUMN)
    return best if scores.get(best, (0,))[0] > 0 else _ONE_COLUMN


def _starts_a_table(rows: list[list[str]], start: int, separator: str) -> bool:
    """Whether unsplit lines above are titles, rather than the top of a table of one column."""
    below = rows[start:]
    if len(below) < 2 or sum(len(row) > 1 for row in below) < 0.8 * len(below):
        return False
    if separator != ",":
        return True
    is_prose = all(cell.startswith(" ") for row in below for cell in row[1:])  # Doe, Jane
    is_number = all(len(row) <= 2 and "".join(row).lstrip("-").isdecimal() for row in below)  # 1,5
    return not (start == 1 and (is_prose or is_number))


def _spaces_precede_quotes(head: str, separator: str) -> bool:
    """Whether the file is typed as `a, "b, c"`, in which the spaces are no part of the cells."""
    first_line = head[: head.find("\n")]
    pattern = f"{re.escape(separator)} +"
    typed = first_line.count(separator + " ") == first_line.count(separator) > 0
    return typed and re.search(pattern + '"', head) is not None


class _Parser:
    def __init__(self, text: TextFile, separator: str, skipinitialspace: bool) -> None:
        self.text = text
        self.reader = partial(
            csv.reader, delimiter=separator, skipinitialspace=skipinitialspace, strict=True
        )

    def chunks(self) -> Iterator[Chunk]:
        blocks = self.text.blocks()
        line = 1
        for block in blocks:
            lines = _record_lines(block)
            if lines is not None:
                yield Chunk(len(lines), partial(self._parse_lines, lines, line))
                line += len(lines)
            else:
                rows, line = self._parse_block(block, blocks, line)
                yield Chunk.of(rows)

    def _parse_lines(self, lines: list[str], first_line: int, wanted: Sequence[int]) -> list[Row]:
        reader = self.reader([lines[i] for i in wanted])
        try:
            rows: list[Row] = list(reader)
        except csv.Error as error:
            raise self._refusal(error, first_line + wanted[reader.line_num - 1]) from error
        if len(rows) != len(wanted):
            raise VarmatchError(f"{self.text.label}: has stray quotes after line {first_line}")
        return rows

    def _parse_block(self, block: str, later: Iterator[str], line: int) -> tuple[list[Row], int]:
        """Parse to the end of a block, and on through later ones while a cell is open there."""
        pending = io.StringIO(block, newline="").readlines()

        def lines() -> Iterator[str]:
            yield from pending
            for block in later:
                more = io.StringIO(block, newline="").readlines()
                pending.extend(more)
                yield from more

        reader = self.reader(lines())
        rows: list[Row] = []
        parsed = 0
        try:
            for row in reader:
                rows.append(row)
                parsed = reader.line_num
                if parsed == len(pending):
                    break
        except csv.Error as error:
            raise self._refusal(error, line + parsed) from error
        return rows, line + parsed

    def _refusal(self, error: csv.Error, line: int) -> VarmatchError:
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
        elif "end of data" in str(error):
            cause = "a quote opens a cell and never closes"
        else:
            cause = 'a cell goes on after its closing quote; inside quotes, write a quote as ""'
        return VarmatchError(f"{self.text.label}, line {line}: {cause}")


def _record_lines(block: str) -> list[str] | None:
    """The block's lines if each is a whole record, so that a sample need not parse them all."""
    if "\r" in block and block.count("\r") != block.count("\r\n"):
        return None
    lines = block.split("\n")
    if not lines[-1]:
        lines.pop()
    if '"' in block and any(line.count('"') & 1 for line in lines):
        return None
    return lines
