"""What the encoder is given, in the same form for training and for both runtimes."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from varmatch_cli.support.arrays import Array

MAX_BYTES = 24
_LENGTH_STEPS = (2, 4, 6, 8, 11, 15, 19, MAX_BYTES)


class Route(IntEnum):
    """The paper's three types of column."""

    NUMBERS = 0
    TEXT = 1
    STRINGS = 2


@dataclass(frozen=True)
class ValueBatch:
    bytes: Array  # uint8, the start and end of the text, padded to MAX_BYTES
    length: Array  # of the whole text, in bytes
    number: Array  # float32, zero where there is none
    kind: Array
    words: Array

    def __len__(self) -> int:
        return len(self.length)

    def take(self, rows: Array | slice) -> "ValueBatch":
        return ValueBatch(*(getattr(self, field.name)[rows] for field in fields(self)))

    def feeds(self, most: int, by_length: bool = True) -> Iterator[dict[str, Array]]:
        """Cut values that are sorted by length into runs, so that short ones skip the padding."""
        start = 0
        widths = _LENGTH_STEPS if by_length else (MAX_BYTES,)
        stops = np.searchsorted(np.minimum(self.length, MAX_BYTES), widths, side="right")
        for width, stop in zip(widths, stops, strict=True):
            for first in range(start, stop, most):
                run = self.take(slice(first, min(first + most, stop)))
                bits = np.unpackbits(run.number.astype(">f4").view(np.uint8)).reshape(-1, 32)
                yield {
                    "bytes": run.bytes[:, :width].astype(np.int64),
                    "length": run.length.astype(np.int64),
                    "bits": bits.astype(np.float32),
                    "number": run.number,
                    "magnitude": magnitude(run.number).astype(np.float32),
                    "kind": run.kind.astype(np.int64),
                    "words": run.words.astype(np.float32, copy=False),
                }
            start = stop


@dataclass(frozen=True)
class ColumnBatch:
    """Columns as weighted sets of values. A value that several columns hold is there once."""

    values: ValueBatch  # sorted by length
    members: Array  # columns x places: rows of `values`
    shares: Array  # columns x places: zero in unused places
    sizes: Array  # columns x 2: the share of cells that are distinct, and log cells
    routes: Array

    def take(self, columns: Array) -> "ColumnBatch":
        """Some of the columns, with only the values that they hold."""
        shares = self.shares[columns]
        shares = shares[:, : np.count_nonzero(shares, axis=1).max()]
        used, members = np.unique(self.members[columns, : shares.shape[1]], return_inverse=True)
        members = members.reshape(shares.shape)
        return ColumnBatch(
            self.values.take(used), members, shares, self.sizes[columns], self.routes[columns]
        )

    def by_branch(self, branches: int) -> Iterator[tuple[int, Array, "ColumnBatch"]]:
        """The columns that have values, for the one encoder of the default or the paper's three."""
        for branch in range(branches):
            columns = np.flatnonzero((self.routes % branches == branch) & (self.shares[:, 0] > 0))
            if len(columns):
                yield (
                    branch,
                    columns,
                    self if len(columns) == len(self.routes) else self.take(columns),
                )


def magnitude(numbers: Array) -> Array:
    """Logarithmic for large numbers of either sign, and linear near zero."""
    return np.arcsinh(10 * np.clip(numbers.astype(np.float64), -1e30, 1e30))
