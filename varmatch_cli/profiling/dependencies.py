"""How strongly the columns of one table depend on each other."""

import numpy as np

from varmatch_cli.model.features import STATISTICS
from varmatch_cli.profiling.sketches import DEPENDENT_COLUMNS
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array, order_within, rank_within

BINS = 9  # the last holds missing cells
_BYTE_SCALE = 170  # the root of a mutual information on 9 bins is under 1.5


def record_dependencies(sketches: Array, values: Values) -> None:
    """Store the root of the mutual information between each table's columns."""
    bins = np.append(_bins(values), BINS - 1)
    distinct = values.total()
    contents = values.total(values.hash * values.count)
    sketches["slot"] = -1
    start = 0
    for cells in values.cells:
        table = slice(start, start + cells.shape[1])
        start = table.stop
        # Columns of few values are the ones that their values alone cannot tell apart.
        order = np.lexsort((contents[table], distinct[table]))
        chosen = order[distinct[table][order] > 1][:DEPENDENT_COLUMNS]
        if len(chosen) > 1:
            strength = np.sqrt(_mutual_information(bins[cells[:, chosen]]))
            rows = table.start + chosen
            sketches["slot"][rows] = np.arange(len(chosen))
            sketches["dependencies"][rows, : len(chosen)] = np.rint(strength * _BYTE_SCALE)
            sketches["statistics"][rows, STATISTICS.index("dependence")] = strength.max(axis=1)


def dependency_matrix(sketches: Array) -> Array:
    """Columns x columns, for the sketches of one table."""
    slots = sketches["slot"]
    return np.where(slots >= 0, sketches["dependencies"][:, slots] / np.float32(_BYTE_SCALE), 0)


def _bins(values: Values) -> Array:
    """A bin for each value: eighths of a column of many numbers, or else frequency ranks."""
    column, count = values.column, values.count
    cells = values.total(count)
    is_numeric = values.total(np.where(np.isnan(values.number), 0, count)) > cells / 2
    by_number = (is_numeric & (values.total() >= BINS))[column]
    order = order_within(
        column, np.where(by_number, np.nan_to_num(values.number, nan=np.inf), -count)
    )
    before = np.cumsum(count[order]) - count[order] / 2 - (np.cumsum(cells) - cells)[column]
    bins = np.empty(len(order), np.int64)
    eighth = before / cells[column] * (BINS - 1)
    bins[order] = np.where(by_number, eighth, np.minimum(rank_within(column), BINS - 2))
    return bins


def _mutual_information(bins: Array) -> Array:
    """From the bins of rows x columns to columns x columns."""
    rows, columns = bins.shape
    indicators = np.zeros((rows, columns * BINS), np.float32)
    indicators[np.arange(rows)[:, None], bins + BINS * np.arange(columns)] = 1
    joint = (indicators.T @ indicators).reshape(columns, BINS, columns, BINS) / np.float32(rows)
    entropy = -np.einsum("aibj,aibj->ab", joint, np.log(np.maximum(joint, 1e-12)))
    occupied = np.count_nonzero(joint, axis=(1, 3))
    entropy += (occupied - 1) / (2 * rows)  # Miller and Madow's correction for small samples
    alone = np.diag(entropy)
    information = np.clip(alone[:, None] + alone - entropy, 0, np.log(BINS))
    np.fill_diagonal(information, 0)
    return information
