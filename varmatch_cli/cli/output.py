"""Printing a result as a table, as JSON or as CSV."""

import csv
import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from varmatch_cli.support.printing import printable

Format = Literal["table", "json", "csv"]
type Cell = str | float | int | bool | None


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Iterable[Sequence[Cell | Noted]]
    title: str = ""


@dataclass(frozen=True)
class Noted:
    """A table's cell with fainter lines under it."""

    text: str
    notes: Sequence[str] = field(default_factory=list)


@dataclass(frozen=True)
class View:
    parts: Iterator[Grid | str]  # for people
    records: Grid  # for programs


def show[Result](result: Result, view_of: Callable[[Result], View], form: Format) -> None:
    view = view_of(result)
    if form == "json":
        print(json.dumps(result, default=vars))
    elif form == "csv":
        _print_csv(view.records)
    else:
        for part in view.parts:
            if isinstance(part, str):
                _print_line(part)
            else:
                _print_grid(part)


def _print_csv(records: Grid) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a console's code page lacks most letters
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(records.headers)
    writer.writerows(map(_spreadsheet_text, row) for row in records.rows)


def _spreadsheet_text(cell: object) -> object:
    if not isinstance(cell, str):
        return str(cell).lower() if isinstance(cell, bool) else cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return printable(f"'{cell}" if is_formula else cell)


def _print_line(line: str) -> None:
    indent = " " * (len(line) - len(line.lstrip()) + 2)
    width = shutil.get_terminal_size().columns
    print(
        textwrap.fill(
            printable(line),
            width,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
    )


def _print_grid(grid: Grid) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def text(cell: Cell | Noted) -> Text:
        if isinstance(cell, Noted):
            notes = (("\n" + printable(note), "dim") for note in cell.notes if note)
            return Text.assemble(printable(cell.text), *notes)
        if isinstance(cell, float):
            return Text(f"{cell:.2f}")
        return Text("" if cell is None else printable(str(cell)))

    if grid.title:
        print(printable(grid.title))
    columns = (Column(Text(header), overflow="fold") for header in grid.headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in grid.rows:
        table.add_row(*map(text, row))
    # Rich keeps bold and dim under NO_COLOR, and plain means none.
    console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), "", sep="\n")
