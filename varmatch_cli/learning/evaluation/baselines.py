"""The paper's baselines (section IV-A). Each gives a distance for each pair of two batches.

A batch of numbers has a row for each column, padded with NaN. The first batch may be one row.
Where the paper takes one minus a p-value, the test's statistic is returned: it ranks pairs the
same way, and does not round to 1 for nearly all of them.
"""

from collections.abc import Sequence

import numpy as np

from varmatch_cli.support.arrays import Array

FREQUENCIES = np.random.default_rng(0).normal(size=10).astype(np.float32)
RIDGE = 1e-4  # covariances of small samples are singular


def mean_sd(left: Array, right: Array) -> Array:
    return abs(np.nanmean(left, 1) - np.nanmean(right, 1)) + abs(
        np.nanstd(left, 1) - np.nanstd(right, 1)
    )


def kolmogorov_smirnov(left: Array, right: Array) -> Array:
    """The largest gap between the distribution functions, scaled for the sample sizes."""
    left = np.broadcast_to(left, (len(right), left.shape[1]))
    n, m = (np.isfinite(side).sum(1, keepdims=True) for side in (left, right))
    pooled = np.nan_to_num(np.hstack([left, right]), nan=np.inf)
    order = pooled.argsort(axis=1)
    steps = np.hstack([np.isfinite(left) / n, np.isfinite(right) / -m])
    gaps = abs(np.take_along_axis(steps, order, 1).cumsum(1))
    ordered = np.take_along_axis(pooled, order, 1)
    largest = (gaps[:, :-1] * (ordered[:, 1:] != ordered[:, :-1])).max(1)
    return largest * np.sqrt(n * m / (n + m))[:, 0]


def linear_mmd(left: Array, right: Array) -> Array:
    """Gretton et al.'s linear-time estimate, with an RBF kernel as wide as the pair's spread."""
    x, y = _standardised(left, right)
    even, odd = slice(0, x.shape[1] - 1, 2), slice(1, None, 2)

    def kernel(a: Array, b: Array) -> Array:
        return np.exp(-((a[:, even] - b[:, odd]) ** 2) / 2)

    terms = kernel(x, x) + kernel(y, y) - kernel(x, y) - kernel(y, x)
    return np.nansum(terms, 1) / np.maximum(np.isfinite(terms).sum(1), 1)


def smooth_cf(left: Array, right: Array) -> Array:
    """Chwialkowski et al.'s smooth characteristic function statistic."""

    def features(numbers: Array) -> Array:
        phases = numbers[..., None] * FREQUENCIES
        return np.exp(-(numbers**2) / 2)[..., None] * np.concatenate(
            [np.sin(phases), np.cos(phases)], 2
        )

    x, y = _standardised(left, right)
    paired = np.isfinite(x + y)
    differences = features(np.where(paired, x, 0)) - features(np.where(paired, y, 0))
    n = paired.sum(1)
    mean = differences.sum(1) / n[:, None]
    scatter = (
        differences.swapaxes(1, 2) @ differences
        - n[:, None, None] * mean[:, :, None] * mean[:, None]
    )
    return n * _mahalanobis(mean, scatter / np.maximum(n - 1, 1)[:, None, None])


def jaccard(left: Sequence[frozenset[int]], right: Sequence[frozenset[int]]) -> Array:
    pairs = zip(list(left) * (len(right) // len(left)), right, strict=True)
    return np.array([1 - (shared := len(a & b)) / (len(a) + len(b) - shared) for a, b in pairs])


def mean_word_vector(left: Array, right: Array) -> Array:
    return np.linalg.norm(left - right, axis=1)


def hotelling(left: tuple[Array, Array, Array], right: tuple[Array, Array, Array]) -> Array:
    """T² from each side's count, mean vector and scatter matrix."""
    (n, left_mean, left_scatter), (m, right_mean, right_scatter) = left, right
    covariance = (left_scatter + right_scatter) / np.maximum(n + m - 2, 1)[:, None, None]
    return n * m / (n + m) * _mahalanobis(left_mean - right_mean, covariance)


def _standardised(left: Array, right: Array) -> tuple[Array, Array]:
    """On the scale of the pair's middle 80%, which an outlier does not sway."""
    pooled = np.hstack(np.broadcast_arrays(left, right))
    places = (np.isfinite(pooled).sum(1, keepdims=True) - 1) * np.array([0, 0.1, 0.5, 0.9, 1])
    least, low, middle, high, most = np.take_along_axis(
        np.sort(pooled), places.round().astype(int), 1
    ).T[..., None]
    scale = np.where(high > low, high - low, most - least + 1e-12) / 2.5
    first, second = np.hsplit(((pooled - middle) / scale).clip(-9, 9).astype(np.float32), 2)
    return first, second


def _mahalanobis(difference: Array, covariance: Array) -> Array:
    solved = np.linalg.solve(
        covariance + RIDGE * np.eye(difference.shape[1]), difference[..., None]
    )
    return np.einsum("ij,ij->i", difference, solved[..., 0])
