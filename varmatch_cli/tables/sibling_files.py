"""Settling a doubtful first row by the other files of a run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from statistics import median

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.header_odds import (
    KNOWN_NAME,
    LOOKS_LIKE_DATA,
    REPEATED_BELOW,
    ROWS_JUDGED,
    SURE_ODDS,
    header_odds,
    is_figure,
)
from varmatch_cli.tables.table import Chunk, FirstRow, Row, Table, distinct_names, parsed_row

SIBLINGS_ASKED = 4
SIBLING_ROWS = 200
FEWEST_LONE_LINES = 3  # two alike may be two versions of a header


def settled_options(tables: Sequence[Table]) -> list[ReadOptions | None]:
    """For each table, the options to read it with instead, if its siblings contradict it."""
    by_width: defaultdict[int, list[Table]] = defaultdict(list)
    by_first_row: defaultdict[tuple[str, ...], list[Table]] = defaultdict(list)
    # Whatever the order of the run, and first those whose rows can be asked.
    for table in sorted(tables, key=lambda table: (not table.has_rows, table.label)):
        by_width[_written_width(table)].append(table)
        by_first_row[_first_cells(table)].append(table)

    @cache
    def rows_of(width: int, position: int) -> Sequence[Row]:
        try:
            return by_width[width][position].sample(SIBLING_ROWS).rows
        except VarmatchError:
            return []  # it is refused when its own turn comes

    @cache
    def are_lone_lines_data(width: int) -> bool:
        lone = filter(may_be_one_row, by_width[width])
        return _are_alike([table.first_row.cells for table in lone if table.first_row])

    def settle(table: Table) -> ReadOptions | None:
        first = table.first_row
        if first is None or abs(first.odds) >= SURE_ODDS:
            return None
        if _is_named_elsewhere(first, by_first_row[_first_cells(table)]):
            named = replace(table.options, header=None, header_row=first.line)
            return None if table.has_header else named
        width = _written_width(table)
        may_be_data = table.has_header and not table.remarks.left_out
        if may_be_data and (
            _is_data_elsewhere(table, first, by_width[width], partial(rows_of, width))
            or (not table.has_rows and are_lone_lines_data(width))
        ):
            return replace(table.options, header=False)
        return None

    return [settle(table) for table in tables]


def may_be_one_row(table: Table) -> bool:
    """Whether the file's only line was taken for a header on a guess."""
    first = table.first_row
    return not table.has_rows and first is not None and 0 < first.odds < SURE_ODDS


def _are_alike(lines: Sequence[Row]) -> bool:
    """Whether the only lines of some files would be taken for rows, were they in one file."""
    rows = list(dict.fromkeys(map(tuple, lines)))[:ROWS_JUDGED]
    if len(rows) < FEWEST_LONE_LINES:
        return False
    odds = (header_odds(row, [other for other in rows if other != row]) for row in rows)
    return median(odds) <= LOOKS_LIKE_DATA


def _written_width(table: Table) -> int:
    return len(table.first_row.cells if table.first_row else table.names)


def _first_cells(table: Table) -> tuple[str, ...]:
    cells = table.first_row.cells if table.first_row else table.names
    return tuple(filter(None, (cell.strip().casefold() for cell in cells)))


def _is_named_elsewhere(first: FirstRow, same_start: Sequence[Table]) -> bool:
    """Another file surely has these names, or opens with them above other rows."""
    for table in same_start[: 2 * SIBLINGS_ASKED]:
        other = table.first_row
        if other is None or other.odds >= SURE_ODDS:
            return True
        # Rows of a few codes are often equal by chance.
        is_plausible = max(first.odds, other.odds) > REPEATED_BELOW
        if (
            is_plausible
            and not any(map(is_figure, first.cells))
            and other.next_cells != first.next_cells
        ):
            return True
    return False


def _is_data_elsewhere(
    table: Table,
    first: FirstRow,
    same_width: Sequence[Table],
    rows_of: Callable[[int], Sequence[Row]],
) -> bool:
    """Whether the row belongs among a sibling's rows."""
    for position, sibling in enumerate(same_width[:SIBLINGS_ASKED]):
        rows = [] if sibling is table else rows_of(position)
        if not rows:
            continue
        odds = header_odds(first.cells, rows)
        if odds <= REPEATED_BELOW or (odds < KNOWN_NAME and not sibling.has_header):
            return True
    return False


def with_equal_parts(tables: Sequence[Table]) -> list[Table]:
    """A headerless part keeps a last column that it leaves empty, if another part fills it."""
    widths: dict[int, int] = {}
    for table in tables:
        if not table.has_header and len(table.names) <= _written_width(table):
            written = _written_width(table)
            widths[written] = max(widths.get(written, 0), len(table.names))
    return [
        table if table.has_header else _widened(table, widths.get(_written_width(table), 0))
        for table in tables
    ]


def _widened(table: Table, width: int) -> Table:
    own = len(table.names)
    if width <= own:
        return table

    def rows(chunk: Chunk, wanted: Sequence[int]) -> list[Row]:
        return [[*parsed_row(row), *[""] * (width - own)] for row in chunk.rows(wanted)]

    def frame(chunk: Chunk, schema: pl.Schema) -> pl.DataFrame:
        columns = list(schema.items())
        blank = None if table.dtypes else ""
        added = [pl.lit(blank, dtype).alias(key) for key, dtype in columns[own:]]
        return chunk.frame(pl.Schema(columns[:own])).with_columns(added)

    def chunks() -> Iterator[Chunk]:
        for chunk in table.chunks():
            yield Chunk(chunk.size, partial(rows, chunk), partial(frame, chunk))

    dtypes = table.dtypes and [*table.dtypes, *[pl.Null()] * (width - own)]
    return replace(
        table, names=distinct_names([""] * width), chunks=chunks, dtypes=dtypes, draw=None
    )
