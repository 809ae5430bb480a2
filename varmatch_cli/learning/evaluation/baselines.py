"""The paper's baselines (section IV-A). Each gives a distance for each pair of two batches.

A batch of numbers has a row for each column, padded with NaN. The first batch may be one row.
Where the paper takes one minus a p-value, the test's statistic is returned: it ranks pairs the
same way, and does not round to 1 for nearly all of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from varmatch_cli.support.arrays import Array

FREQUENCIES = np.random.default_rng(0).normal(size=10).astype(np.float32)  # the paper's J = 10
RIDGE = 1e-4  # covariances of small samples are singular
# Numbers are scaled by their middle 80%, which an outlier does not sway. In a normal distribution
# that spans about two and a half standard deviations.
QUANTILES = np.array([0, 0.1, 0.5, 0.9, 1])
MIDDLE_SPAN = 2.5
MAX_SCALED = 9  # every kernel is nil this far out


class Moments(NamedTuple):
    """Of the word vectors of some columns."""

    size: Array  # one for each column
    mean: Array  # columns x width
    scatter: Array  # columns x width x width


def mean_sd(left: Array, right: Array) -> Array:
    means_apart = abs(np.nanmean(left, 1) - np.nanmean(right, 1))
    spreads_apart = abs(np.nanstd(left, 1) - np.nanstd(right, 1))
    return means_apart + spreads_apart


def kolmogorov_smirnov(left: Array, right: Array) -> Array:
    """The largest gap between the distribution functions, scaled for the sample sizes."""
    left = np.broadcast_to(left, (len(right), left.shape[1]))
    n = np.isfinite(left).sum(1, keepdims=True)
    m = np.isfinite(right).sum(1, keepdims=True)
    pooled = np.nan_to_num(np.hstack([left, right]), nan=np.inf)
    order = pooled.argsort(axis=1)
    rises = np.where(np.isfinite(left), 1 / n, 0)
    falls = np.where(np.isfinite(right), -1 / m, 0)
    gaps = abs(np.take_along_axis(np.hstack([rises, falls]), order, 1).cumsum(1))
    ordered = np.take_along_axis(pooled, order, 1)
    ends_a_tie = ordered[:, 1:] != ordered[:, :-1]
    largest = np.where(ends_a_tie, gaps[:, :-1], 0).max(1)
    return largest * np.sqrt(n * m / (n + m))[:, 0]


def linear_mmd(left: Array, right: Array) -> Array:
    """Gretton et al.'s linear-time estimate, with an RBF kernel as wide as the pair's spread."""
    x, y = _standardised(left, right)

    def kernel(a: Array, b: Array) -> Array:
        return np.exp(-((a[:, :-1:2] - b[:, 1::2]) ** 2) / 2)

    terms = kernel(x, x) + kernel(y, y) - kernel(x, y) - kernel(y, x)
    return np.nansum(terms, 1) / np.maximum(np.isfinite(terms).sum(1), 1)


def smooth_cf(left: Array, right: Array) -> Array:
    """Chwialkowski et al.'s smooth characteristic function statistic."""

    def features(numbers: Array) -> Array:
        phases = numbers[..., None] * FREQUENCIES
        waves = np.concatenate([np.sin(phases), np.cos(phases)], 2)
        return np.exp(-(numbers**2) / 2)[..., None] * waves

    x, y = _standardised(left, right)
    paired = np.isfinite(x + y)
    differences = features(np.where(paired, x, 0)) - features(np.where(paired, y, 0))
    n = paired.sum(1)
    mean = differences.sum(1) / n[:, None]
    squares = differences.swapaxes(1, 2) @ differences
    scatter = squares - n[:, None, None] * mean[:, :, None] * mean[:, None]
    return n * _mahalanobis(mean, scatter / np.maximum(n - 1, 1)[:, None, None])


def jaccard(left: Sequence[frozenset[int]], right: Sequence[frozenset[int]]) -> Array:
    repeated = list(left) * (len(right) // len(left))
    shared = np.array([len(a & b) for a, b in zip(repeated, right, strict=True)])
    sizes = np.array([len(a) for a in left]) + np.array([len(b) for b in right])
    return 1 - shared / (sizes - shared)


def mean_word_vector(left: Array, right: Array) -> Array:
    return np.linalg.norm(left - right, axis=1)


def hotelling(left: Moments, right: Moments) -> Array:
    """The T² statistic for the difference of two means."""
    total = left.size + right.size
    covariance = (left.scatter + right.scatter) / np.maximum(total - 2, 1)[:, None, None]
    return left.size * right.size / total * _mahalanobis(left.mean - right.mean, covariance)


def _standardised(left: Array, right: Array) -> tuple[Array, Array]:
    """Both batches, with each pair of rows on its own common scale."""
    pooled = np.hstack(np.broadcast_arrays(left, right))
    places = (np.isfinite(pooled).sum(1, keepdims=True) - 1) * QUANTILES
    quantiles = np.take_along_axis(np.sort(pooled), places.round().astype(int), 1)
    least, low, middle, high, most = np.hsplit(quantiles, len(QUANTILES))
    scale = np.where(high > low, high - low, most - least + 1e-12) / MIDDLE_SPAN
    scaled = ((pooled - middle) / scale).clip(-MAX_SCALED, MAX_SCALED)
    first, second = np.hsplit(scaled.astype(np.float32), 2)
    return first, second


def _mahalanobis(difference: Array, covariance: Array) -> Array:
    """Squared lengths of pairs x width, each under its own width x width covariance."""
    regular = covariance + RIDGE * np.eye(difference.shape[1])
    solved = np.linalg.solve(regular, difference[..., None])
    return np.einsum("ij,ij->i", difference, solved[..., 0])
