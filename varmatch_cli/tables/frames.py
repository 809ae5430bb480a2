"""Typed tables: polars and pandas frames, and Parquet files."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.table import Chunk, Row, Table, distinct_names

CHUNK_CELLS = 2_000_000


def read_polars(frame: pl.DataFrame, label: str) -> Table:
    return Table(label, distinct_names(frame.columns), lambda: iter([_chunk(frame)]))


def read_parquet(path: Path, label: str) -> Table:
    def refusal(error: BaseException) -> VarmatchError:
        return VarmatchError(f"{label}: is not readable Parquet ({str(error).splitlines()[0]})")

    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    unreadable = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    try:
        names = scan.collect_schema().names()
    except unreadable as error:
        raise refusal(error) from error

    def chunks() -> Iterator[Chunk]:
        try:
            yield from map(_chunk, scan.collect_batches(chunk_size=CHUNK_CELLS // len(names)))
        except unreadable as error:
            raise refusal(error) from error

    return Table(label, distinct_names(names), chunks)


def read_pandas(frame: Any, label: str) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()

    def take(wanted: Sequence[int]) -> list[Row]:
        rows = frame.iloc[list(wanted)]
        cells = rows.astype(str).to_numpy(dtype=object, copy=True)
        cells[rows.isna().to_numpy()] = ""
        return list(cells.tolist())

    names = distinct_names([str(name) for name in frame.columns])
    return Table(label, names, lambda: iter([Chunk(len(frame), take)]))


def _chunk(frame: pl.DataFrame) -> Chunk:
    return Chunk(frame.height, partial(_polars_rows, frame))


def _polars_rows(frame: pl.DataFrame, wanted: Sequence[int]) -> list[Row]:
    rows = frame[pl.Series(wanted, dtype=pl.UInt32)]
    return list(zip(*(_as_text(column) for column in rows), strict=True))


def _as_text(column: pl.Series) -> list[str]:
    if column.dtype.is_nested():
        dump = partial(json.dumps, ensure_ascii=False, default=str)
        return ["" if value is None else dump(value) for value in column.to_list()]
    if column.dtype == pl.Binary:
        column = column.bin.encode("hex")
    elif column.dtype in (pl.Duration, pl.Object):
        return ["" if value is None else str(value) for value in column.to_list()]
    elif column.dtype == pl.Time:
        column = column.dt.to_string("%H:%M:%S%.f")
    elif column.dtype == pl.Datetime:
        zone = "%:z" if getattr(column.dtype, "time_zone", None) else ""
        column = column.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + zone)
    return column.cast(pl.String).fill_null("").to_list()
