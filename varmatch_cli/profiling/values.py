"""The distinct values of every column of some tables, in one long frame."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import polars as pl

from varmatch_cli.profiling.cells import read_cells
from varmatch_cli.support.arrays import Array, order_within, rank_within, scramble
from varmatch_cli.tables.table import Sample

HASH_BITS = 32


@dataclass(frozen=True)
class Values:
    """One entry for each distinct value, sorted by column and then by falling priority.

    Priority is a value's count over a hash of the value (Duffield, Lund and Thorup's priority
    sampling). A column's first entries are its common values and a draw of its rare ones, and
    two columns draw the same rare values where they share them.
    """

    column: Array
    text: pl.Series
    kind: Array
    number: Array  # NaN where there is none
    count: Array
    hash: Array
    priority: Array
    rank: Array
    rows: Array  # for each column, missing cells included
    cells: list[Array]  # for each table, rows x columns: the entry of each cell, or -1 if missing

    def entries(self, column: int) -> Array:
        return np.arange(*np.searchsorted(self.column, [column, column + 1]))

    def total(self, weights: Array | None = None) -> Array:
        """Sum over each column's entries."""
        return np.bincount(self.column, weights, minlength=len(self.rows))

    def draw(self, size: int) -> tuple[Array, Array]:
        """Each column's first entries, and the share of the column that each stands for."""
        chosen = np.flatnonzero(self.rank < size)
        cutoff = np.zeros(len(self.rows))
        cutoff[self.column[self.rank == size]] = self.priority[self.rank == size]
        column = self.column[chosen]
        weights = np.maximum(self.count[chosen], cutoff[column])
        return chosen, weights / np.bincount(column, weights)[column]


def distinct_values(samples: Sequence[Sample]) -> Values:
    shapes = [(len(sample.rows), len(sample.names)) for sample in samples]
    cells = _long_frame(samples)
    spellings = cells.filter(pl.col("raw") != "").group_by("column", "raw").agg("cell")
    occurrences = spellings["cell"].list.len()
    values = (
        read_cells(spellings.drop("cell"))
        .with_columns(count=occurrences)
        .with_row_index("spelling")
        .drop_nulls("text")
    )
    column = values["column"].to_numpy().astype(np.int64)
    hashes = _hash(values["key"])
    count = values["count"].to_numpy().astype(np.int64)
    # Spellings of one value merge, and the commonest speaks for them.
    keys = column << HASH_BITS | hashes
    ranking = pl.arg_sort_by(pl.Series(keys), "count", "text", descending=[False, True, False])
    order = values.select(ranking).to_series().to_numpy()
    is_first = np.diff(keys[order], prepend=-1) != 0
    merged_into = np.cumsum(is_first) - 1
    count = np.bincount(merged_into, count[order])
    first = order[is_first]
    priority = count * 2.0**HASH_BITS / (hashes[first] + 1.0)
    by_priority = order_within(column[first], -priority)
    first = first[by_priority]

    entry_of_spelling = np.full(spellings.height, -1, np.int32)
    place = np.empty(len(first), np.int32)
    place[by_priority] = np.arange(len(first))
    entry_of_spelling[values["spelling"].to_numpy()[order]] = place[merged_into]
    entry_of_cell = np.full(cells.height, -1, np.int32)
    entry_of_cell[spellings["cell"].explode().to_numpy()] = np.repeat(
        entry_of_spelling, occurrences.to_numpy()
    )
    by_table = np.split(entry_of_cell, np.cumsum([rows * width for rows, width in shapes])[:-1])
    return Values(
        column=column[first],
        text=values["text"].gather(first),
        kind=values["kind"].to_numpy()[first],
        number=values["number"].to_numpy()[first],
        count=count[by_priority],
        hash=hashes[first],
        priority=priority[by_priority],
        rank=rank_within(column[first]),
        rows=np.repeat([rows for rows, _ in shapes], [width for _, width in shapes]),
        cells=[table.reshape(shape) for table, shape in zip(by_table, shapes, strict=True)],
    )


def _long_frame(samples: Sequence[Sample]) -> pl.DataFrame:
    """A row for each `cell`, with its `raw` text and its `column`, counted across the tables."""
    every_row = chain.from_iterable(sample.rows for sample in samples)
    raw = pl.Series(list(chain.from_iterable(every_row)), dtype=pl.String)
    starts = np.cumsum([0, *(len(sample.names) for sample in samples)])
    columns = [
        np.tile(np.arange(start, stop, dtype=np.uint32), len(sample.rows))
        for sample, (start, stop) in zip(samples, pairwise(starts), strict=True)
    ]
    return pl.DataFrame({"column": np.concatenate(columns), "raw": raw}).with_row_index("cell")


def _hash(keys: pl.Series) -> Array:
    """Indexes store these, and polars' own hash changes between its releases."""
    checksums = np.fromiter(map(zlib.crc32, keys.cast(pl.Binary).to_list()), np.uint32, len(keys))
    return (scramble(checksums) >> np.uint64(64 - HASH_BITS)).astype(np.int64)
