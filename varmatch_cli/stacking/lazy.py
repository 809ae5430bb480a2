"""The stacked table as a polars LazyFrame."""

from collections.abc import Iterator

import polars as pl
from polars.io.plugins import register_io_source

from varmatch_cli.stacking.rows import StackedRows


def scanned(rows: StackedRows) -> pl.LazyFrame:
    """A frame that reads the inputs again each time it is collected."""

    def batches(
        columns: list[str] | None, predicate: pl.Expr | None, most_rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        for frame in rows.frames():
            if most_rows is not None:
                frame = frame.head(most_rows)
                most_rows -= frame.height
            kept = frame if predicate is None else frame.filter(predicate)
            yield kept if columns is None else pl.DataFrame([kept[name] for name in columns])
            if most_rows == 0:
                return

    return register_io_source(batches, schema=rows.schema)
