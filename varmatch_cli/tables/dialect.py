"""How a delimited file separates and quotes its cells, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from typing import Literal, Protocol

from varmatch_cli.tables.markdown import drawn_cells, is_decoration, looks_drawn

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # first wins a tie
ONE_COLUMN = "\0"  # text holds no NUL, so it splits nothing
SPACES = " "

MAX_CELL_CHARACTERS = 10_000_000
LINES_JUDGED = 60
CHARACTERS_JUDGED = 400_000

COMMA_HANDICAP = 0.9  # commas are also punctuation, so a rarer sign that fits nearly as well wins
TWO_CELLS_HANDICAP = 0.85  # a sign that splits a line only once is more likely part of a cell
TRAILING_HANDICAP = 0.5  # for one that only ends lines
MOST = 0.8

_LINE = re.compile(r"[^\r\n]+[\r\n]*")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]')
_PLAIN_BACKSLASH = re.compile(r'(\\[\\"\r\n,;|\t])|\\')
_ESCAPE_IN_CELL = re.compile(r'\\\\|\\"(?![,;|\t\r\n])')
# In text with tabs: a quoted first name, a doubled quote, or quotes round an edge's line break.
_QUOTED_ON_PURPOSE = re.compile(r'\A"[^"\n]*"\t|""|[\t\n]"[\t\r\n]')
_PLAIN_NUMBER = re.compile(r"[-+.\deE]+|NA")
_GUTTER = re.compile(" {2,}")

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


class Reader(Protocol):
    @property
    def line_num(self) -> int: ...

    def __iter__(self) -> Iterator[list[str]]: ...


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int = 1  # of most rows
    quotes: Literal["doubled", "backslashed", "plain text"] = "doubled"
    doubts_quotes: bool = False  # many writers of tabs never quote, and this one shows no sign to
    skips_spaces: bool = False  # as in `a, "b, c"`
    column_starts: tuple[int, ...] = ()  # of text that is aligned with spaces
    is_drawn: bool = False  # with bars and padding, as in Markdown and in database consoles

    @property
    def is_standard(self) -> bool:
        """Whether polars can read it."""
        has_padding = self.skips_spaces or self.column_starts or self.is_drawn
        return self.quotes == "doubled" and self.separator.isascii() and not has_padding

    def reader(self, lines: Iterable[str]) -> Reader:
        if self.is_drawn:
            joined = (ONE_COLUMN.join(drawn_cells(line)) for line in lines)
            return csv.reader(joined, delimiter=ONE_COLUMN, quoting=csv.QUOTE_NONE)
        if self.column_starts:
            return csv.reader(map(self._with_tabs, lines), delimiter="\t", quoting=csv.QUOTE_NONE)
        if self.quotes == "backslashed":  # but in C:\temp a backslash escapes nothing
            lines = (_PLAIN_BACKSLASH.sub(lambda found: found[1] or r"\\", line) for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.skips_spaces,
            escapechar="\\" if self.quotes == "backslashed" else None,
            quoting=csv.QUOTE_NONE if self.quotes == "plain text" else csv.QUOTE_MINIMAL,
            strict=True,
        )

    def _with_tabs(self, line: str) -> str:
        """Cut an aligned line at its gutters, or at its wide gaps if a cell overruns one."""
        if not line.strip(" -=\r\n"):  # a rule under the names
            return ""
        starts = self.column_starts
        if all(line[start - 1 : start].strip() == "" for start in starts[1:]):
            cells = [
                line[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)
            ]
        else:
            cells = _GUTTER.split(line.strip())
            cells = line.split() if len(line.split()) == len(starts) else cells
        return "\t".join(map(str.strip, cells))


def separator_hint(head: str) -> str | None:
    """What a first line such as `sep=;` tells Excel."""
    hint = _EXCEL_HINT.match(head)
    return hint[1] if hint else None


def find_dialect(head: str, separator: str | None, may_be_spaced: bool) -> Dialect:
    """`may_be_spaced`: whether the file's name leaves it open that single spaces part its cells."""
    every_line = (found[0] for found in _LINE.finditer(head))
    lines = list(islice((line for line in every_line if line[0] != "#"), LINES_JUDGED))
    if len(lines) < 2:
        lines = _LINE.findall(head)[-LINES_JUDGED:]
    if separator in (None, "|") and looks_drawn(lines):
        inside = list(filterfalse(is_decoration, lines))
        if (separator or _find_separator(inside)[0]) == "|":  # and no table within a quoted cell
            return Dialect("|", _usual_width(list(map(drawn_cells, inside)))[0], is_drawn=True)
    lines = [_ESCAPE_IN_CELL.sub("  ", line) if '\\"' in line else line for line in lines]
    if separator is None:
        separator, width = _find_separator(lines)
    else:
        width = _usual_width(_loosely_split(lines, separator))[0]
    if separator == ONE_COLUMN:
        return _spaced_dialect(lines, may_be_spaced) or Dialect(ONE_COLUMN)
    skips_spaces = separator == SPACES or _spaces_follow(separator, lines)
    doubts_quotes = separator == "\t" and not ('"' in head and _QUOTED_ON_PURPOSE.search(head))
    dialect = Dialect(separator, width, doubts_quotes=doubts_quotes, skips_spaces=skips_spaces)
    return _with_quoting(dialect, head) if '"' in head else dialect


def _loosely_split(lines: Sequence[str], separator: str) -> list[list[str]]:
    return [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]


def _usual_width(rows: Sequence[list[str]]) -> tuple[int, int]:
    """Among the rows that are split at all, with how many have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _find_separator(lines: Sequence[str]) -> tuple[str, int]:
    """The separator that gives the most rows one width. Titles and ragged rows do not sway it."""
    start = "".join(lines)
    best = (ONE_COLUMN, 1)
    best_fit = (0.0, True)
    for separator in filter(start.__contains__, SEPARATORS):
        rows = _loosely_split(lines, separator)
        width, count = _usual_width(rows)
        split = [number for number, row in enumerate(rows) if len(row) > 1]
        if not split or (split[0] and not _starts_a_table(rows, split[0], separator)):
            continue
        share = (count + len(split)) / (2 * len(rows))
        # Even rows around a cell of many lines outweigh a sign that parts only those lines.
        quotes_lines = count == len(rows) > 1 and len(rows) < len(lines)
        if separator == "," and not quotes_lines:
            share *= COMMA_HANDICAP
        if width == 2 and separator != "\t" and not quotes_lines:
            share *= TWO_CELLS_HANDICAP
        if not any("".join(row[1:]).strip() for row in rows):
            share *= TRAILING_HANDICAP
        fit = (share, split[0] == 0)
        if fit > best_fit:
            best = (separator, width)
            best_fit = fit
    return best


def _starts_a_table(rows: list[list[str]], start: int, separator: str) -> bool:
    """Whether unsplit lines above are titles, rather than the top of a table of one column."""
    below = rows[start:]
    if len(below) < 2 or sum(len(row) > 1 for row in below) < MOST * len(below):
        return False
    if separator != ",":
        return True
    is_prose = all(cell.startswith(" ") for row in below for cell in row[1:])  # Doe, Jane
    is_number = all(len(row) <= 2 and "".join(row).lstrip("-").isdecimal() for row in below)  # 1,5
    return not (start == 1 and (is_prose or is_number))


def _spaces_follow(separator: str, lines: Sequence[str]) -> bool:
    """Whether the file is typed as `a, "b, c"`, in which the spaces are no part of the cells."""

    def is_typed(line: str) -> bool:
        return line.count(separator + " ") == line.count(separator)

    split = [line for line in lines if separator in line]
    if not split or not is_typed(split[0]):
        return False
    return all(map(is_typed, split)) or any(f'{separator} "' in line for line in split)


def _with_quoting(dialect: Dialect, head: str) -> Dialect:
    """A writer that doubles quotes breaks no row, so one broken row speaks for another way."""
    whole_lines = head[: head.rfind("\n") + 1] or head
    others = []
    if '\\"' in head:
        others.append(replace(dialect, quotes="backslashed"))
    if dialect.doubts_quotes:
        others.append(replace(dialect, quotes="plain text"))
    if not others:
        return dialect
    lines = _LINE.findall(whole_lines)
    return min([dialect, *others], key=lambda each: _count_broken_rows(each, lines))


def _count_broken_rows(dialect: Dialect, lines: Sequence[str]) -> int:
    broken = 0
    remaining = iter(lines)
    while True:
        try:
            for row in dialect.reader(remaining):
                is_swallowing = dialect.doubts_quotes and holds_rows(row, dialect)
                broken += len(row) != dialect.width or is_swallowing
            return broken
        except csv.Error:
            broken += 1


def holds_rows(row: Sequence[str], dialect: Dialect) -> bool:
    """Whether the lines of a record would be rows of the table, if its quotes were plain text."""
    lines = dialect.separator.join(row).splitlines()
    whole = sum(line.count(dialect.separator) == dialect.width - 1 for line in lines)
    return dialect.width > 1 and len(lines) > 1 and whole > MOST * len(lines)


def _spaced_dialect(lines: Sequence[str], may_be_spaced: bool) -> Dialect | None:
    lines = [line.rstrip() for line in lines if line.strip()]
    if len(lines) < 2:
        return None
    if sum(bool(_GUTTER.search(line.strip())) for line in lines) > MOST * len(lines):
        starts = _column_starts(lines)
        if len(starts) > 1:
            return Dialect(SPACES, len(starts), column_starts=starts)
    if not may_be_spaced:
        return None
    first, *rows = _loosely_split(lines, SPACES)
    width, count = _usual_width(rows)
    if not rows or len(first) < 2 or len(first) not in (width, width - 1) or count < len(rows):
        return None
    # Lines of equally many words may also be names, or a date and its time.
    numeric = sum(all(map(_PLAIN_NUMBER.fullmatch, column)) for column in zip(*rows, strict=True))
    is_table = numeric == width or (numeric > 0 and width > 2)
    return Dialect(SPACES, width, skips_spaces=True) if is_table else None


def _column_starts(lines: Sequence[str]) -> tuple[int, ...]:
    """Where text follows a gap that runs through every line, and is mostly wider than a space."""
    inked = {position for line in lines for position, sign in enumerate(line) if sign != " "}
    starts = [position for position in sorted(inked) if position - 1 not in inked][1:]

    def is_wide(start: int) -> bool:
        return 2 * sum("  " in line[start - 2 : start + 1].ljust(3) for line in lines) > len(lines)

    words = {len(line.split()) for line in lines}
    return (0, *(starts if words == {len(starts) + 1} else filter(is_wide, starts)))
