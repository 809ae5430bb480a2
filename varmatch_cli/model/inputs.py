"""What the encoder is given, in the same form for training and for both runtimes."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from varmatch_cli.support.arrays import Array

MAX_BYTES = 24  # of a value's text: enough for a timestamp, and the LSTM's cost grows with it
FLOAT_BITS = 32
MAGNITUDE_GAIN = 10  # the magnitude is linear within a tenth of zero, and logarithmic beyond
TYPICAL_MAGNITUDE = 8  # that of about 150; networks take magnitudes divided by this
_MAX_NUMBER = 1e30  # anything larger is a code or a sentinel
_TYPICAL_LOG_CELLS = 5  # about 150 cells
_LENGTH_STEPS = (2, 4, 6, 8, 11, 15, 19, MAX_BYTES)  # fewer would pad more; more would call more


class Route(IntEnum):
    """The paper's three types of column."""

    NUMBERS = 0
    TEXT = 1
    STRINGS = 2


@dataclass(frozen=True)
class ValueBatch:
    bytes: Array  # values x MAX_BYTES, uint8: the start and end of the text, padded with zeros
    length: Array  # of the whole text, in bytes
    number: Array  # float32, zero where there is none
    kind: Array  # a Kind for each value
    words: Array  # values x WORD_WIDTH: the mean word vector, zero for numbers and dates

    def __len__(self) -> int:
        return len(self.length)

    def take(self, rows: Array | slice) -> ValueBatch:
        return ValueBatch(*(getattr(self, field.name)[rows] for field in fields(self)))

    def feeds(self, most: int, by_length: bool = True) -> Iterator[dict[str, Array]]:
        """The network's inputs, for at most `most` values at a time.

        Values come sorted by length, so runs `by_length` let short ones skip the padding.
        """
        widths = _LENGTH_STEPS if by_length else (MAX_BYTES,)
        stops = np.searchsorted(np.minimum(self.length, MAX_BYTES), widths, side="right")
        start = 0
        for width, stop in zip(widths, stops, strict=True):
            for first in range(start, stop, most):
                yield self._feed(slice(first, min(first + most, stop)), width)
            start = stop

    def _feed(self, rows: slice, width: int) -> dict[str, Array]:
        number = self.number[rows]
        bits = np.unpackbits(number.astype(">f4").view(np.uint8))
        return {
            "bytes": self.bytes[rows, :width].astype(np.int64),
            "length": self.length[rows].astype(np.int64),
            "bits": bits.reshape(-1, FLOAT_BITS).astype(np.float32),
            "number": number,
            "magnitude": magnitude(number).astype(np.float32),
            "kind": self.kind[rows].astype(np.int64),
            "words": self.words[rows].astype(np.float32, copy=False),
        }


@dataclass(frozen=True)
class ColumnBatch:
    """Columns as weighted sets of values. A value that several columns hold is there once."""

    values: ValueBatch  # sorted by length
    members: Array  # columns x places: rows of `values`
    shares: Array  # columns x places: zero in unused places
    sizes: Array  # columns x 2: the share of cells that are distinct, and size_of_cells
    routes: Array  # a Route for each column

    def take(self, columns: Array) -> ColumnBatch:
        """Some of the columns, with only the values that they hold."""
        shares = self.shares[columns]
        shares = shares[:, : np.count_nonzero(shares, axis=1).max()]
        used, members = np.unique(self.members[columns, : shares.shape[1]], return_inverse=True)
        members = members.reshape(shares.shape)
        return ColumnBatch(
            self.values.take(used), members, shares, self.sizes[columns], self.routes[columns]
        )

    def by_branch(self, branches: int) -> Iterator[tuple[int, Array, ColumnBatch]]:
        """Each branch's number, its columns' positions and their batch, without empty columns.

        The default preset has one branch for all columns, and the paper's has one for each route.
        """
        for branch in range(branches):
            columns = np.flatnonzero((self.routes % branches == branch) & (self.shares[:, 0] > 0))
            if len(columns):
                is_whole = len(columns) == len(self.routes)
                yield branch, columns, self if is_whole else self.take(columns)


def magnitude(numbers: Array) -> Array:
    """Logarithmic for large numbers of either sign, and linear near zero."""
    return np.arcsinh(MAGNITUDE_GAIN * numbers.astype(np.float64).clip(-_MAX_NUMBER, _MAX_NUMBER))


def size_of_cells(cells: Array) -> Array:
    """Counts of cells as the networks take them: logarithmic, and about one."""
    return np.log1p(cells) / _TYPICAL_LOG_CELLS


def cells_of_size(sizes: Array) -> Array:
    """The inverse of size_of_cells."""
    return np.expm1(_TYPICAL_LOG_CELLS * sizes)
