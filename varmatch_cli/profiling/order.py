"""Which columns of a table exceed which, row by row: an end its start, a gross its net."""

import numpy as np

from varmatch_cli.model.features import STATISTICS
from varmatch_cli.model.inputs import magnitude
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array

ROWS_COMPARED = 128  # enough to tell "always" from "mostly"
DOUBT_ROWS = 1  # counted as undecided, so that two rows in order say less than twenty
MIN_SHARE_OF_KIND = 0.7
HALF_WEIGHT_GAP = 1.0  # in magnitudes: a price under a postcode says nothing of either
_BYTE_SCALE = 127


def record_order(sketches: Array, values: Values) -> None:
    """Store a signed link between each two columns of a table that have slots."""
    numbers = np.append(values.number, np.nan)  # a missing cell's entry is -1
    statistics = sketches["statistics"]
    is_numbers, is_dates = (
        statistics[:, STATISTICS.index(kind)] > MIN_SHARE_OF_KIND for kind in ("numbers", "dates")
    )
    is_ordered = (is_numbers | is_dates) & (sketches["slot"] >= 0)
    start = 0
    for cells in values.cells:
        chosen = np.flatnonzero(is_ordered[start : start + cells.shape[1]])
        columns = start + chosen
        start += cells.shape[1]
        if len(chosen) > 1:
            rows = cells[:: 1 + len(cells) // ROWS_COMPARED, chosen]
            is_comparable = np.equal.outer(is_dates[columns], is_dates[columns])
            links = np.where(is_comparable, _links(numbers[rows]), 0)
            places = np.ix_(columns, sketches["slot"][columns])
            sketches["order"][places] = np.rint(links * _BYTE_SCALE)


def order_matrix(sketches: Array) -> Array:
    """Columns x columns of one table: near 1 where the first always exceeds the second."""
    slots = sketches["slot"]
    return np.where(slots >= 0, sketches["order"][:, slots] / np.float32(_BYTE_SCALE), 0)


def _links(numbers: Array) -> Array:
    """From rows x columns, with NaN where there is none, to columns x columns."""
    above = (numbers[:, :, None] > numbers[:, None]).sum(axis=0)
    steadiness = (above - above.T) / (above + above.T + DOUBT_ROWS)
    filled = np.maximum(np.count_nonzero(~np.isnan(numbers), axis=0), 1)
    sizes = np.nansum(magnitude(numbers), axis=0) / filled
    gaps = np.subtract.outer(sizes, sizes) / HALF_WEIGHT_GAP
    # The cube keeps "always" and fades "more often than not".
    return np.asarray(steadiness**3 / (1 + gaps**2))
