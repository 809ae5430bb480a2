"""Evidence from values. Each function gives matrices of left x right columns.

Roots, logarithms and divisors only bring a measure to a scale of about one. Trained scorers
depend on them.
"""

from dataclasses import dataclass

import numpy as np

from varmatch_cli.matching.columns import Columns
from varmatch_cli.model.features import TEXT_EVIDENCE
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import BANDS, statistic
from varmatch_cli.support.arrays import Array, ranges, unit

MAX_SQUARED_DISTANCE = 16  # between two points of the default encoder's sphere
MAX_COMMONNESS = 4  # of two columns together; only an empty one has more
MIN_NUMERIC_SHARE = 0.3  # under this, a column's numbers are strays
LEAST_SPREAD = 1e-4  # lets two constant columns compare as equal
FARTHEST_RANGES = -0.3  # beyond this, ranges are simply apart


def squared_distances(left: Array, right: Array) -> Array:
    """Between each row of left (m x width) and each of right (n x width), as m x n."""
    lengths = np.einsum("ij,ij->i", left, left)[:, None] + np.einsum("ij,ij->i", right, right)
    return np.maximum(lengths - 2 * left @ right.T, 0)


def embedding_probabilities(left: Columns | Profile, right: Columns | Profile) -> Array:
    """Equation 4: p = exp(-D)."""
    return np.exp(-squared_distances(left.h, right.h) - left.g[:, None] - right.g)


def by_embedding(left: Columns, right: Columns) -> dict[str, Array]:
    distances = np.minimum(squared_distances(left.h, right.h), MAX_SQUARED_DISTANCE)
    return {
        "distance": np.sqrt(distances) / 3,
        "embedding": embedding_probabilities(left, right),
        "commonness": np.minimum(left.g[:, None] + right.g, MAX_COMMONNESS) / 2,
        "implied_names": left.implied_names @ right.implied_names.T,
    }


def by_text(left: Columns, right: Columns) -> dict[str, Array]:
    return {
        field: unit(left.sketches[field]) @ unit(right.sketches[field]).T for field in TEXT_EVIDENCE
    }


def by_statistics(left: Columns, right: Columns) -> dict[str, Array]:
    def gap(name: str) -> Array:
        return np.abs(statistic(left.sketches, name)[:, None] - statistic(right.sketches, name))

    frequencies = _mean_gap(left.sketches["frequencies"], right.sketches["frequencies"])
    return {
        "frequencies": np.sqrt(5 * frequencies),
        "lengths": np.sqrt(gap("length")),
        "gaps": np.sqrt(gap("missing")),
        "distinctness": np.sqrt(gap("distinct")),
    }


def by_overlap(left: Columns, right: Columns) -> dict[str, Array]:
    left_shares = left.sketches["shares"].astype(np.float32)
    right_shares = right.sketches["shares"].astype(np.float32)
    pair, on_left, on_right = _shared_values(left.sketches, right.sketches)

    def total(weights: Array | None = None) -> Array:
        sums = np.bincount(pair, weights, len(left) * len(right))
        return sums.reshape(len(left), -1).astype(np.float32)

    shared = total()
    left_size = (left_shares > 0).sum(axis=1, dtype=np.float32)[:, None]
    right_size = (right_shares > 0).sum(axis=1, dtype=np.float32)
    norms = np.outer(np.linalg.norm(left_shares, axis=1), np.linalg.norm(right_shares, axis=1))
    # Between yes/no columns, 2% against 4% is a large gap, which the other measures hardly see.
    masses = np.sqrt(np.outer(left_shares.sum(axis=1), right_shares.sum(axis=1)))
    affinity = total(np.sqrt(on_left * on_right)) / np.maximum(masses, 1e-9)
    hellinger = np.sqrt(np.maximum(1 - affinity, 0) + 1e-4)
    return {
        "hellinger": 1 - hellinger,
        "close_shares": -np.log(hellinger) / 3,
        "jaccard": np.sqrt(shared / np.maximum(left_size + right_size - shared, 1)),
        "containment": shared / np.maximum(np.minimum(left_size, right_size), 1),
        "frequency_cosine": total(on_left * on_right) / np.maximum(norms, 1e-9),
        "shared_mass": total(np.minimum(on_left, on_right)),
        "shared_values": np.log1p(shared) / 3,
        "covered": np.maximum(total(on_left), total(on_right)),
    }


def _shared_values(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """For each value that two columns share: their pair's number, and its share in each.

    The sketches are joined on their hashes, so that the cost is that of what they share.
    """
    left_used, right_used = left["shares"] > 0, right["shares"] > 0
    left_hashes, right_hashes = left["hashes"][left_used], right["hashes"][right_used]
    order = np.argsort(right_hashes, kind="stable")
    starts = np.searchsorted(right_hashes[order], left_hashes)
    counts = np.searchsorted(right_hashes[order], left_hashes, "right") - starts
    partners = order[ranges(starts, counts)]
    rows = np.repeat(np.nonzero(left_used)[0], counts)
    columns = np.nonzero(right_used)[0][partners]
    on_left = np.repeat(left["shares"][left_used].astype(np.float32), counts)
    on_right = right["shares"][right_used].astype(np.float32)[partners]
    return rows * len(right) + columns, on_left, on_right


@dataclass(frozen=True)
class _Distributions:
    bands: Array  # columns x BANDS
    spread: Array
    shape: Array  # columns x BANDS: the bands without their place and scale
    is_numeric: Array

    @classmethod
    def of(cls, sketches: Array) -> _Distributions:
        bands = sketches["bands"]
        numbers = np.sinh(bands.astype(np.float64))
        centred = numbers - numbers.mean(axis=1, keepdims=True)
        # Rounding leaves a constant column no shape, rather than one of noise.
        shape = np.round(centred / (np.abs(numbers).max(axis=1, keepdims=True) + 1e-9), 6)
        share = sum(statistic(sketches, name) for name in ("numbers", "dates", "embedded_numbers"))
        is_numeric = np.asarray(share) > MIN_NUMERIC_SHARE
        return cls(bands, bands[:, -1] - bands[:, 0], unit(shape), is_numeric)


def by_numbers(left: Columns, right: Columns) -> dict[str, Array]:
    first, second = _Distributions.of(left.sketches), _Distributions.of(right.sketches)
    apart = _mean_gap(first.bands, second.bands)
    spreads = first.spread[:, None] + second.spread + LEAST_SPREAD
    lowest_top = np.minimum.outer(first.bands[:, -1], second.bands[:, -1])
    shared_range = lowest_top - np.maximum.outer(first.bands[:, 0], second.bands[:, 0])
    medians = np.subtract.outer(first.bands[:, BANDS // 2], second.bands[:, BANDS // 2])
    closeness = {
        "quantiles": 1 / (1 + 2 * apart),
        "quantiles_by_spread": np.exp(-3 * np.sqrt(apart / spreads)),
        "medians": np.exp(-np.sqrt(np.abs(medians))),
        "spreads": (2 * np.minimum.outer(first.spread, second.spread) + LEAST_SPREAD) / spreads,
        "number_shape": np.exp(-2 * np.sqrt(squared_distances(first.shape, second.shape))),
        "ranges": np.clip((2 * shared_range + LEAST_SPREAD) / spreads, FARTHEST_RANGES, 1),
    }
    both = np.outer(first.is_numeric, second.is_numeric)
    return {name: np.where(both, matrix, 0) for name, matrix in closeness.items()}


def _mean_gap(left: Array, right: Array) -> Array:
    """The mean absolute difference of each row of left (m x k) and of right (n x k), as m x n."""
    left, right = left.T.astype(np.float32), np.ascontiguousarray(right.T, np.float32)
    return np.asarray(np.abs(left[:, :, None] - right[:, None]).mean(axis=0))
