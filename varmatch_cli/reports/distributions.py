"""Two columns' distributions side by side, as a few bars."""

from dataclasses import dataclass

import numpy as np

from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array

RANGES = 8
COMMONEST = 5  # values of each side
MIN_ORDERED_SHARE = 0.9  # of the values are numbers or dates, where ranges say more than values
INNER_QUANTILES = (0.02, 0.98)  # the ranges span these, so that an outlier does not stretch them
LARGEST_NUMBER = 1e300  # differences of larger ones overflow


@dataclass(frozen=True)
class Bar:
    """A value or a range, and the share of each column's cells that it holds."""

    label: str
    left: float
    right: float

    @property
    def peak(self) -> float:
        return max(self.left, self.right)


def compare_distributions(values: Values, left_column: int, right_column: int) -> list[Bar]:
    left = values.entries(left_column)
    right = values.entries(right_column)
    both = np.concatenate([left, right])
    if len(both) > 2 * RANGES and _is_ordered(values, both).mean() > MIN_ORDERED_SHARE:
        return _by_range(values, left, right)
    return _by_value(values, left, right)


def _by_range(values: Values, left: Array, right: Array) -> list[Bar]:
    """`left` and `right` are each column's entries in `values`."""
    both = np.concatenate([left, right])
    ordered = both[_is_ordered(values, both)]
    ordered = ordered[np.argsort(values.number[ordered])]
    numbers = values.number[ordered].clip(-LARGEST_NUMBER, LARGEST_NUMBER)
    low, high = np.quantile(numbers, INNER_QUANTILES)
    even_steps = np.linspace(low, high, RANGES + 1)[1:-1]
    # Each range starts at a real value, which labels dates as well as numbers.
    edges = ordered[np.unique(np.searchsorted(numbers, even_steps).clip(max=len(numbers) - 1))]
    starts = values.text.gather(edges).to_list()
    labels = [f"under {starts[0]}", *(f"from {start}" for start in starts)]

    def heights(entries: Array) -> Array:
        is_counted = _is_ordered(values, entries)
        ranges = np.digitize(values.number[entries[is_counted]], values.number[edges])
        return np.bincount(ranges, _shares(values, entries)[is_counted], len(labels))

    return [Bar(*parts) for parts in zip(labels, heights(left), heights(right), strict=True)]


def _by_value(values: Values, left: Array, right: Array) -> list[Bar]:
    def share(entries: Array, key: int) -> float:
        return float(_shares(values, entries)[values.hash[entries] == key].sum())

    labels = {
        int(values.hash[entry]): values.text[int(entry)]
        for entries in (left, right)
        for entry in entries[np.argsort(-values.count[entries], kind="stable")[:COMMONEST]]
    }
    return [Bar(label, share(left, key), share(right, key)) for key, label in labels.items()]


def _is_ordered(values: Values, entries: Array) -> Array:
    return np.isin(values.kind[entries], [Kind.NUMBER, Kind.DATE])


def _shares(values: Values, entries: Array) -> Array:
    return values.count[entries] / max(1, values.count[entries].sum())
