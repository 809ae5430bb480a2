"""Typed columns as the text that a person would write for them."""

import polars as pl

from varmatch_cli.tables.frames import _as_text


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with every column as text. Null stays null."""
    if all(dtype == pl.String for dtype in frame.dtypes):
        return frame
    return pl.DataFrame([column_as_text(column) for column in frame])


def column_as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column
    return pl.Series(column.name, _as_text(column), pl.String).set(column.is_null(), None)
