"""Deciding which column of the stacked table each column of each input goes to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.results import Match, StackedSource
from varmatch_cli.stacking.mapping import Link
from varmatch_cli.tables.table import Row, Table, fit, unused_name


@dataclass
class Placement:
    """One input. The left name of each link and doubt is a column of the output."""

    table: Table
    links: list[Link]
    doubtful: list[Match] = field(default_factory=list)
    kept_apart: dict[str, str] = field(default_factory=dict)
    rows: int = 0

    def summary(self) -> StackedSource:
        converted = [link.match.right for link in self.links if link.convert]
        merged = [link.match for link in self.links]
        return StackedSource(
            self.table.label, self.rows, merged, converted, self.doubtful, self.kept_apart
        )


class Layout:
    def __init__(self) -> None:
        self.columns: list[str] = []
        self.placements: list[Placement] = []

    def add(self, placement: Placement) -> None:
        """Give each column that is not merged one of its own."""
        merged = {link.match.right for link in placement.links}
        present = set(self.columns)
        taken = present | set(placement.table.names)
        for name in placement.table.names:
            if name not in merged:
                placement.kept_apart[name] = own = (
                    unused_name(name, taken) if name in present else name
                )
                taken.add(own)
                self.columns.append(own)
        self.placements.append(placement)

    @property
    def source_column(self) -> str:
        # Spreadsheets and databases take `Source` and `source` for one name.
        return unused_name("source", {name.casefold() for name in self.columns})

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Text under the output's names; null where a table lacks the column."""
        names = [*self.columns, self.source_column]
        for placement in self.placements:
            table, width = placement.table, len(placement.table.names)
            origin = {link.match.left: link.match.right for link in placement.links}
            origin |= {own: name for name, own in placement.kept_apart.items()}
            source = pl.Series([table.label.encode(errors="backslashreplace").decode()])
            for rows in filter(None, _whole_rows(table)):
                cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)
                columns = {name: cells.gather_every(width, i) for i, name in enumerate(table.names)}
                for link in placement.links:
                    if link.convert:
                        columns[link.match.right] = _converted(
                            columns[link.match.right], link, placement
                        )
                placement.rows += len(rows)
                lacking = source.clear(len(rows))
                arranged = [
                    columns[origin[name]] if name in origin else lacking for name in self.columns
                ]
                yield pl.DataFrame(
                    dict(zip(names, [*arranged, source.new_from_index(0, len(rows))], strict=True))
                )


def _whole_rows(table: Table) -> Iterator[list[Row]]:
    """Every row but blank lines, and the empty rows that spreadsheets leave below a table.

    In a table of one column, a blank line is a gap in it.
    """
    width, count = len(table.names), 0
    undecided: list[Row] = []
    for block in table.blocks():
        rows = undecided + [
            row for row in block if width == 1 or len(row) > 1 or "".join(row).strip()
        ]
        end = len(rows)
        while end and not any(rows[end - 1]):
            end -= 1
        rows, undecided = rows[:end], rows[end:]
        if max(map(len, rows), default=0) > width:
            for number, row in enumerate(rows, count + 1):
                if any(cell.strip() for cell in row[width:]):
                    raise VarmatchError(
                        f"{table.label}, data row {number}: has {len(row)} cells, "
                        f"but the table has {width} columns"
                    )
        count += len(rows)
        yield fit(rows, width)


def _converted(cells: pl.Series, link: Link, placement: Placement) -> pl.Series:
    assert link.convert
    converted = []
    for number, cell in enumerate(cells.to_list(), placement.rows + 1):
        try:
            converted.append(link.convert(cell))
        except ValueError as error:
            where = f'{placement.table.label}, data row {number}, column "{link.match.right}"'
            raise VarmatchError(f'{where}: cannot convert "{cell[:80]}": {error}') from error
    return pl.Series(converted, dtype=pl.String)
