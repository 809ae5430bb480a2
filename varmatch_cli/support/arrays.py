"""Small array helpers that several layers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def unit(vectors: Array) -> Array:
    """Scale each row to length one; a row of zeros stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]


def quantize(vectors: Array) -> Array:
    """Keep each row's direction in one byte a component."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.rint(vectors * (127 / peaks)).astype(np.int8)


def scramble(numbers: Array) -> Array:
    """SplitMix64's finaliser: a hash that is the same on every platform and release."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def ranges(starts: Array, counts: Array) -> Array:
    """The ranges [start, start + count), end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def order_within(groups: Array, keys: Array) -> Array:
    """As `np.lexsort((keys, groups))` in half the time, for small integer groups and no NaN."""
    by_key = _stable_order(np.unique(keys, return_inverse=True)[1])
    return by_key[_stable_order(groups[by_key])]


def _stable_order(small_integers: Array) -> Array:
    """numpy's plain sort is far quicker than a stable one, so each number carries its position."""
    bits = len(small_integers).bit_length()
    numbered = small_integers.astype(np.int64) << bits | np.arange(len(small_integers))
    return np.sort(numbered) & ((1 << bits) - 1)


def rank_within(groups: Array) -> Array:
    """Each element's position in its run of a sorted array of small integers."""
    sizes = np.bincount(groups)
    return np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups]
