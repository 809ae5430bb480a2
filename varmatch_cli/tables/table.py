"""A table as a stream of text rows, and a uniform sample of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from operator import itemgetter

import numpy as np
import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.lexicon.spellings import MISSING
from varmatch_cli.options import ReadOptions
from varmatch_cli.support.arrays import scramble

Row = Sequence[str]

MAX_COLUMNS = 5_000
BLOCK_CELLS = 400_000
SAMPLE_ROWS = 5_000
SAMPLE_CELLS = 4_000_000


class EmptyFileError(VarmatchError):
    """A file that is readable, but has neither names nor rows."""


@dataclass(frozen=True)
class LeftOut:
    """A line above or below a table that is no part of it."""

    line: int  # counted from 1; in a workbook, the row
    text: str
    reason: str


def column_key(position: int) -> str:
    """A column's name inside frames. polars would take a user's `*` or `^a$` for a pattern."""
    return str(position)


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows, of which only those asked for need to be parsed."""

    size: int
    take: Callable[[Sequence[int]], list[Row]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Chunk":
        return cls(len(rows), lambda positions: [rows[i] for i in positions])


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, each as wide as its names."""

    names: list[str]
    rows: Sequence[Row]

    def column(self, position: int) -> list[str]:
        return [row[position] for row in self.rows]

    def distinct(self, position: int, most: int) -> list[str]:
        """The first few of a column's values, each once, without the missing ones."""
        cells = dict.fromkeys(map(str.strip, map(itemgetter(position), self.rows[: 20 * most])))
        return list(islice((c for c in cells if c.lower() not in MISSING or c == "NA"), most))


@dataclass(frozen=True)
class Table:
    label: str
    names: list[str]
    chunks: Callable[[], Iterator[Chunk]]
    notes: list[str] = field(default_factory=list)  # what the reader had to assume
    sheet: str | None = None
    has_header: bool = True
    options: ReadOptions = ReadOptions()
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({column_key(i): pl.String for i in range(len(self.names))})

    @property
    def has_rows(self) -> bool:
        return next(self.frames(), None) is not None

    def frames(self, types: Mapping[str, pl.DataType] | None = None) -> Iterator[pl.DataFrame]:
        width = len(self.names)
        for block in self.blocks():
            rows = [row for row in block if width == 1 or len(row) > 1 or "".join(row).strip()]
            if rows:
                yield pl.DataFrame(fit(rows, width), self.schema, orient="row")

    def __post_init__(self) -> None:
        check_width(self.label, len(self.names))

    def blocks(self) -> Iterator[list[Row]]:
        """All the rows, a bounded number at a time."""
        step = max(1, BLOCK_CELLS // len(self.names))
        for chunk in self.chunks():
            for start in range(0, chunk.size, step):
                yield chunk.take(range(start, min(start + step, chunk.size)))

    def sample(self, most_rows: int = SAMPLE_ROWS) -> Sample:
        """Keep the rows whose positions hash lowest: uniform, repeatable, and one pass."""
        limit = min(most_rows, SAMPLE_CELLS // len(self.names))
        rows: list[Row] = []
        ranks = np.empty(0, np.uint64)
        seen = 0
        for chunk in self.chunks():
            ranks = np.concatenate([ranks, scramble(np.arange(seen, seen + chunk.size))])
            seen += chunk.size
            kept = _lowest(ranks, limit)
            fresh = chunk.take(np.flatnonzero(kept[len(rows) :]).tolist())
            rows = [*compress(rows, kept.tolist()), *fresh]
            ranks = ranks[kept]
        return Sample(self.names, fit(list(filter(any, rows)), len(self.names)))


def shared_type(columns: Sequence[tuple[Table, str]]) -> pl.DataType:
    """The type in which these columns, each a table and a key, can be stacked."""
    return pl.String()


def _lowest(ranks: np.ndarray, limit: int) -> np.ndarray:
    if len(ranks) <= limit:
        return np.ones(len(ranks), bool)
    return np.asarray(ranks < np.partition(ranks, limit)[limit])


def fit(rows: list[Row], width: int) -> list[Row]:
    """Pad or cut each row to the width."""
    return [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]


def check_width(label: str, width: int) -> None:
    if not width:
        raise EmptyFileError(f"{label}: is empty")
    if width > MAX_COLUMNS:
        raise VarmatchError(f"{label}: has {width:,} columns; the limit is {MAX_COLUMNS:,}")


def unused_name(name: str, taken: set[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def distinct_names(header: Row) -> list[str]:
    """Name blank columns by position, and number repeats without taking another's name."""
    written = [cell.strip() for cell in header]
    taken = set(written)
    names: dict[str, None] = {}
    for position, name in enumerate(written, 1):
        if not name or name in names:
            name = unused_name(name or f"column_{position}", taken)
            taken.add(name)
        names[name] = None
    return list(names)
