"""What two sets of columns have in common, pair by pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varmatch_cli.matching.names import Name, compare_names, read_names
from varmatch_cli.model.features import NAME_EVIDENCE, PAIR_EVIDENCE
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.support.arrays import Array, ranges, unit


@dataclass(frozen=True)
class Columns:
    """The columns of one or more profiles, with their names read."""

    h: Array
    g: Array
    sketches: Array
    names: list[Name]
    meanings: Array
    words: WordTable

    @classmethod
    def of(cls, profiles: Sequence[Profile], words: WordTable) -> "Columns":
        names = [name for profile in profiles for name in read_names(profile.names)]
        return cls(
            np.concatenate([profile.h for profile in profiles]),
            np.concatenate([profile.g for profile in profiles]),
            np.concatenate([profile.sketches for profile in profiles]),
            names,
            words.embed([name.words for name in names]),
            words,
        )

    def take(self, some: Array) -> "Columns":
        names = [self.names[i] for i in some]
        return Columns(
            self.h[some], self.g[some], self.sketches[some], names, self.meanings[some], self.words
        )

    def traits(self) -> Array:
        fit = np.einsum("ij,ij->i", self.meanings, unit(self.sketches["implied_name"]))
        named = np.array([name.traits() for name in self.names])
        parts = [named, fit, self.sketches["statistics"], np.minimum(self.g, 3)]
        return np.column_stack(parts).astype(np.float32)


def squared_distances(left: Array, right: Array) -> Array:
    lengths = np.einsum("ij,ij->i", left, left)[:, None] + np.einsum("ij,ij->i", right, right)
    return np.maximum(lengths - 2 * left @ right.T, 0)


def embedding_probabilities(left: Columns | Profile, right: Columns | Profile) -> Array:
    """Equation 4: p = exp(-D)."""
    return np.exp(-squared_distances(left.h, right.h) - left.g[:, None] - right.g)


def pair_evidence(left: Columns, right: Columns) -> Array:
    """Left x right x PAIR_EVIDENCE, each on a scale of about one."""
    first, second = left.sketches, right.sketches

    def cosine(field: str) -> Array:
        return unit(first[field]) @ unit(second[field]).T

    def gap(name: str) -> Array:
        return np.abs(statistic(first, name)[:, None] - statistic(second, name))

    found = {
        "distance": np.sqrt(np.minimum(squared_distances(left.h, right.h), 16)) / 3,
        "embedding": embedding_probabilities(left, right),
        "commonness": np.minimum(left.g[:, None] + right.g, 4) / 2,
        "implied_names": cosine("implied_name"),
        **{field: cosine(field) for field in ("tokens", "trigrams", "letters", "shapes", "words")},
        **_overlap(first, second),
        **_numbers(first, second),
        "frequencies": np.sqrt(_mean_gap(first["frequencies"], second["frequencies"]) * 5),
        "lengths": np.sqrt(gap("length")),
        "gaps": np.sqrt(gap("missing")),
        "distinctness": np.sqrt(gap("distinct")),
    }
    evidence = np.zeros((len(PAIR_EVIDENCE), len(first), len(second)), np.float32)
    has_values = np.outer(statistic(first, "present"), statistic(second, "present"))
    for name, matrix in found.items():
        evidence[PAIR_EVIDENCE.index(name)] = matrix * has_values
    if any(name.words for name in left.names):
        found = compare_names(left.names, right.names, left.words) | _meanings(left, right)
        for name in NAME_EVIDENCE:
            evidence[PAIR_EVIDENCE.index(name)] = found[name] * found["both_named"]
    return np.moveaxis(evidence, 0, 2)


def _meanings(left: Columns, right: Columns) -> dict[str, Array]:
    left_fits = left.meanings @ unit(right.sketches["implied_name"]).T
    right_fits = unit(left.sketches["implied_name"]) @ right.meanings.T
    return {
        "name_meaning": left.meanings @ right.meanings.T,
        "name_fits_most": np.maximum(left_fits, right_fits),
        "name_fits_least": np.minimum(left_fits, right_fits),
    }


def _overlap(left: Array, right: Array) -> dict[str, Array]:
    """Join the two sides on their value hashes, so that the cost is that of what they share."""
    left_shares, right_shares = (
        left["shares"].astype(np.float32),
        right["shares"].astype(np.float32),
    )
    left_used, right_used = left_shares > 0, right_shares > 0
    left_hashes, right_hashes = left["hashes"][left_used], right["hashes"][right_used]
    order = np.argsort(right_hashes, kind="stable")
    starts = np.searchsorted(right_hashes[order], left_hashes)
    counts = np.searchsorted(right_hashes[order], left_hashes, "right") - starts
    partners = order[ranges(starts, counts)]
    pair = (
        np.repeat(np.nonzero(left_used)[0], counts) * len(right)
        + np.nonzero(right_used)[0][partners]
    )
    p, q = np.repeat(left_shares[left_used], counts), right_shares[right_used][partners]

    def total(weights: Array | None = None) -> Array:
        return (
            np.bincount(pair, weights, len(left) * len(right))
            .reshape(len(left), -1)
            .astype(np.float32)
        )

    shared = total()
    left_size, right_size = (
        left_used.sum(1, dtype=np.float32)[:, None],
        right_used.sum(1, dtype=np.float32),
    )
    norms = np.outer(np.linalg.norm(left_shares, axis=1), np.linalg.norm(right_shares, axis=1))
    # Between yes/no columns, 2% against 4% is a large gap, which the other measures hardly see.
    masses = np.sqrt(np.outer(left_shares.sum(axis=1), right_shares.sum(axis=1)))
    hellinger = np.sqrt(np.maximum(1 - total(np.sqrt(p * q)) / np.maximum(masses, 1e-9), 0) + 1e-4)
    return {
        "hellinger": 1 - hellinger,
        "close_shares": -np.log(hellinger) / 3,
        "jaccard": np.sqrt(shared / np.maximum(left_size + right_size - shared, 1)),
        "containment": shared / np.maximum(np.minimum(left_size, right_size), 1),
        "frequency_cosine": total(p * q) / np.maximum(norms, 1e-9),
        "shared_mass": total(np.minimum(p, q)),
        "shared_values": np.log1p(shared) / 3,
        "covered": np.maximum(total(p), total(q)),
    }


def _numbers(left: Array, right: Array) -> dict[str, Array]:
    def describe(sketches: Array) -> tuple[Array, Array, Array, Array]:
        bands = sketches["bands"]
        numbers = np.sinh(bands.astype(np.float64))
        shape = unit(
            np.round(
                (numbers - numbers.mean(1, keepdims=True))
                / (np.abs(numbers).max(1, keepdims=True) + 1e-9),
                6,
            )
        )
        share = sum(statistic(sketches, name) for name in ("numbers", "dates", "embedded_numbers"))
        return bands, bands[:, -1] - bands[:, 0], shape, np.asarray(share) > 0.3

    (a, a_spread, a_shape, a_has), (b, b_spread, b_shape, b_has) = describe(left), describe(right)
    apart, spreads = _mean_gap(a, b), a_spread[:, None] + b_spread + 1e-4
    within = np.minimum.outer(a[:, -1], b[:, -1]) - np.maximum.outer(a[:, 0], b[:, 0])
    both = np.outer(a_has, b_has)
    closeness = {
        "quantiles": 1 / (1 + 2 * apart),
        "quantiles_by_spread": np.exp(-3 * np.sqrt(apart / spreads)),
        "medians": np.exp(-np.sqrt(np.abs(a[:, 8, None] - b[:, 8]))),
        "spreads": (2 * np.minimum.outer(a_spread, b_spread) + 1e-4) / spreads,
        "number_shape": np.exp(-2 * np.sqrt(squared_distances(a_shape, b_shape))),
        "ranges": np.clip((2 * within + 1e-4) / spreads, -0.3, 1),
    }
    return {name: matrix * both for name, matrix in closeness.items()}


def _mean_gap(left: Array, right: Array) -> Array:
    left, right = left.T.astype(np.float32), np.ascontiguousarray(right.T, np.float32)
    return np.asarray(np.abs(left[:, :, None] - right[:, None]).mean(axis=0))
