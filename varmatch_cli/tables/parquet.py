"""Parquet files."""

import os
import re
from contextlib import suppress

import polars as pl

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.tables.frames import read_lazy
from varmatch_cli.tables.storage import Stored
from varmatch_cli.tables.table import POLARS_ERRORS, Table

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_OFFSET = re.compile(r"[-+]\d\d:?\d\d")

# Without this, polars panics on a zone that is an offset such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def read_parquet(stored: Stored) -> Table:
    source = stored.contents() if stored.is_packed() or not stored.path else stored.path
    try:
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        columns = {
            name: _as_meant(scan, position, dtype)
            for position, (name, dtype) in enumerate(scan.collect_schema().items())
            if not _PANDAS_INDEX.fullmatch(name)
        }
        return read_lazy(scan.select(**columns), stored.label)
    except (*POLARS_ERRORS, OSError) as error:
        cause = one_line(error)
        raise VarmatchError(f"{stored.label}: is not readable Parquet ({cause})") from error


def _as_meant(scan: pl.LazyFrame, position: int, dtype: pl.DataType) -> pl.Expr:
    column = pl.nth(position)
    if dtype == pl.Binary:  # older writers do not mark text as such
        with suppress(pl.exceptions.ComputeError):
            scan.select(column.cast(pl.String).str.len_bytes().max()).collect()
            return column.cast(pl.String)
    if isinstance(dtype, pl.Datetime) and _OFFSET.fullmatch(dtype.time_zone or ""):
        return column.to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
    return column
