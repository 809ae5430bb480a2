"""Writing a test's input as bytes or a workbook, and seeing what is read from it."""

from pathlib import Path

import polars as pl
import xlsxwriter

from varmatch_cli import ReadOptions
from varmatch_cli.tables.reading import read


def saved(contents, name="t.csv"):
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return name


def cells_of(table):
    """The names and every row, as text."""
    frames = table.frames(dict.fromkeys(table.schema, pl.String()))
    return [table.names, *(list(row) for frame in frames for row in frame.rows())]


def contents(text, name="t.csv", **options):
    """As `cells_of`. A sample is parsed another way, so it is held to the same cells."""
    table = read(saved(text, name), ReadOptions(**options))
    names, *rows = cells_of(table)
    filled = [[cell or "" for cell in row] for row in rows if any(row)]
    assert list(map(list, table.sample().rows)) == filled
    return [names, *rows]


def workbook(path, merges=(), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merges:
                sheet.merge_range(cells, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path
