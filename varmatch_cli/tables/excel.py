"""Workbooks. Each visible sheet is a table."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.header import LAYOUT_ROWS, find_layout
from varmatch_cli.tables.table import Chunk, Row, Table
from varmatch_cli.tables.text import MAX_EXPANSION, expansion_limit

MAX_SHEET_CELLS = 50_000_000

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def sheet_names(path: Path, label: str) -> list[str]:
    with _open(path, label) as workbook:
        return _visible_sheets(workbook)


def read_excel(path: Path, label: str, options: ReadOptions) -> Table:
    with _open(path, label) as workbook:
        if options.sheet is not None and options.sheet not in workbook.sheet_names:
            known = ", ".join(workbook.sheet_names)
            raise VarmatchError(f"{label}: has no sheet {options.sheet}; its sheets are {known}")
        names = _visible_sheets(workbook) if options.sheet is None else [options.sheet]
        sheets = (
            (name, workbook.get_sheet_by_name(name, load_merged_cells=False).to_python())
            for name in names
        )
        name, cells = next(((name, cells) for name, cells in sheets if cells), ("", []))

    def take(start: int, wanted: Sequence[int]) -> list[Row]:
        return [list(map(_as_text, cells[start + i])) for i in wanted]

    layout = find_layout(label, take(0, range(min(len(cells), LAYOUT_ROWS))), options.header)
    start = layout.first_data_row
    chunk = Chunk(len(cells) - start, lambda wanted: take(start, wanted))
    notes = [f"read sheet {name} of {len(names)}; --sheet picks another"] if len(names) > 1 else []
    return Table(label, layout.names, lambda: iter([chunk]), notes + layout.notes, name)


@contextmanager
def _open(path: Path, label: str) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path, label)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            yield workbook
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        raise VarmatchError(f"{label}: is not a readable workbook ({error})") from error


def _check_size(path: Path, label: str) -> None:
    """A sheet is loaded whole, empty cells included, so its extent is checked beforehand."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > expansion_limit(path):
            raise VarmatchError(f"{label}: unpacks to over {MAX_EXPANSION} times its size")
        for member in archive.namelist():
            with archive.open(member) as file:
                extent = _EXTENT.search(file.read(4096))
            if extent:
                columns = sum((char - 64) * 26**i for i, char in enumerate(extent[1][::-1]))
                if columns * int(extent[2]) > MAX_SHEET_CELLS:
                    raise VarmatchError(
                        f"{label}: a sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit"
                    )


def _visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
