"""Writing a stream of frames as a workbook. A value that a cell cannot hold is written as text."""

import datetime
import math
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.as_text import FLOAT_DIGITS, TICKS_A_SECOND, column_as_text

LIMITS = {-1: "1,048,576 rows and 16,384 columns", -2: "32,767 characters a cell"}
DATE_COLUMN_WIDTH = 19  # a date that does not fit shows as ####

# Spreadsheets disagree on the days before March 1900, and keep time to the millisecond.
_FIRST_DAY = datetime.date(1900, 3, 1)
_LAST_DAY = datetime.date(9999, 12, 31)
_FORMATS: dict[type[pl.DataType], str] = {
    pl.Date: "yyyy-mm-dd",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
    pl.Time: "hh:mm:ss",
    pl.Duration: "[h]:mm:ss",
}


def write_workbook(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    with tempfile.TemporaryDirectory(prefix=path.stem, dir=path.parent) as folder:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        styles = {
            kind: workbook.add_format({"num_format": form}) for kind, form in _FORMATS.items()
        }
        column_styles = [styles.get(type(dtype)) for dtype in schema.dtypes()]
        for position, style in enumerate(column_styles):
            if style:
                sheet.set_column(position, position, DATE_COLUMN_WIDTH)
        _write_row(sheet, 0, schema.names(), column_styles)
        number = 0
        for frame in frames:
            for row in zip(*map(_cell_values, frame), strict=True):
                number += 1
                _write_row(sheet, number, row, column_styles)
        try:
            workbook.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _write_row(sheet: Any, number: int, row: Iterable[Any], styles: list[Any]) -> None:
    for position, value in enumerate(row):
        if value is None or value == "":
            continue
        if not isinstance(value, str):
            refusal = sheet.write(number, position, value, styles[position])
        elif value.startswith("<r>") and value.endswith("</r>"):  # else taken for markup
            refusal = sheet.write_rich_string(number, position, value[0], value[1], value[2:])
        else:
            refusal = sheet.write_string(number, position, value)
        if refusal:
            raise VarmatchError(
                f"row {number + 1:,} does not fit a workbook, "
                f"which holds {LIMITS[refusal]}; write .csv or .parquet"
            )


def _cell_values(column: pl.Series) -> list[Any]:
    if column.dtype == pl.Boolean:
        return column.to_list()
    texts = column_as_text(column).to_list()
    if column.dtype.is_float():
        return [text and (float(text) if math.isfinite(float(text)) else text) for text in texts]
    if column.dtype.is_numeric():
        return [text and (float(text) if _is_exact(text) else text) for text in texts]
    if not column.dtype.is_temporal() or getattr(column.dtype, "time_zone", None):
        return texts
    held = column.to_frame("value").select(pl.when(_fits_a_cell(column.dtype)).then("value"))
    return [
        text if value is None else value for value, text in zip(held["value"], texts, strict=True)
    ]


def _is_exact(digits: str) -> bool:
    return len(digits) <= FLOAT_DIGITS or len(Decimal(digits).as_tuple().digits) <= FLOAT_DIGITS


def _fits_a_cell(dtype: pl.DataType) -> pl.Expr:
    value = pl.col("value")
    if dtype == pl.Date:
        return value.is_between(_FIRST_DAY, _LAST_DAY)
    ticks_a_millisecond = TICKS_A_SECOND[getattr(dtype, "time_unit", "ns")] // 1000
    is_coarse = value.to_physical() % ticks_a_millisecond == 0
    if dtype == pl.Datetime:
        return is_coarse & value.cast(pl.Date).is_between(_FIRST_DAY, _LAST_DAY)
    return is_coarse & (value.to_physical() >= 0)
