"""Tables that are already typed: polars and pandas frames, and Arrow streams."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from varmatch_cli.tables.as_text import as_text, column_as_text
from varmatch_cli.tables.table import (
    Chunk,
    Row,
    Table,
    chunk_rows,
    column_key,
    distinct_names,
)

# What pandas says of a column of Python objects, for those that polars has a type for.
_TYPED_OBJECTS = {"boolean", "date", "decimal", "integer", "time"}


def read_polars(frame: pl.DataFrame, label: str) -> Table:
    def parts() -> Iterator[pl.DataFrame]:
        return frame.iter_slices(chunk_rows(frame.width))

    return _typed_table(label, frame.schema, parts, has_rows=frame.height > 0)


def read_lazy(frame: pl.LazyFrame, label: str) -> Table:
    schema = frame.collect_schema()

    def parts() -> Iterable[pl.DataFrame]:
        return frame.collect_batches(chunk_size=chunk_rows(len(schema)))

    return _typed_table(label, schema, parts, has_rows=frame.head(1).collect().height > 0)


def _typed_table(
    label: str, schema: pl.Schema, parts: Callable[[], Iterable[pl.DataFrame]], has_rows: bool
) -> Table:
    def chunks() -> Iterator[Chunk]:
        for part in parts():
            yield Chunk(part.height, partial(_polars_rows, part), partial(_polars_frame, part))

    dtypes = [pl.String() if dtype == pl.Object else dtype for dtype in schema.dtypes()]
    return Table(label, distinct_names(schema.names()), chunks, has_rows, dtypes)


def _polars_rows(frame: pl.DataFrame, wanted: Sequence[int]) -> list[Row]:
    taken = as_text(_keyed(frame.get_columns())[pl.Series(wanted, dtype=pl.UInt32)])
    return list(zip(*taken.fill_null("").to_dict(as_series=False).values(), strict=True))


def _polars_frame(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    columns = zip(frame.get_columns(), schema.dtypes(), strict=True)
    return _keyed(
        column_as_text(column) if dtype == pl.String else column for column, dtype in columns
    )


def _keyed(columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame([column.alias(column_key(i)) for i, column in enumerate(columns)])


def read_pandas(frame: Any, label: str) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    step = chunk_rows(frame.shape[1])
    typed = [_typed_column(frame.iloc[:, position]) for position in range(frame.shape[1])]

    def rows(start: int, wanted: Sequence[int]) -> list[Row]:
        return list(_pandas_text(frame.iloc[[start + row for row in wanted]], "").tolist())

    def part(start: int, schema: pl.Schema) -> pl.DataFrame:
        return _keyed(
            pl.Series(_pandas_text(frame.iloc[start : start + step, i], None).tolist(), dtype=dtype)
            if column is None or dtype == pl.String
            else column.slice(start, step)
            for i, (column, dtype) in enumerate(zip(typed, schema.dtypes(), strict=True))
        )

    def chunks() -> Iterator[Chunk]:
        for start in range(0, len(frame), step):
            yield Chunk(min(step, len(frame) - start), partial(rows, start), partial(part, start))

    names = distinct_names([str(name) for name in frame.columns])
    dtypes = [pl.String() if column is None else column.dtype for column in typed]
    return Table(label, names, chunks, len(frame) > 0, dtypes)


def _pandas_text(cells: Any, null: str | None) -> Any:
    text = cells.astype(str).to_numpy(dtype=object, copy=True)
    text[cells.isna().to_numpy()] = null
    return text


def _typed_column(column: Any) -> pl.Series | None:
    """None for text, and for values of mixed kinds, which count as text."""
    from pandas.api.types import infer_dtype

    if column.dtype.kind not in "biufMm" and infer_dtype(column) not in _TYPED_OBJECTS:
        return None
    try:
        return pl.Series("", column)
    except ImportError, ValueError, TypeError, OverflowError, pl.exceptions.PolarsError:
        return None  # some types need pyarrow, and Python's integers have no end
