"""A set of columns, prepared so that every method can measure distances within it."""

from collections.abc import Callable, Sequence

import numpy as np

from varmatch_cli.learning.evaluation import baselines
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.model import Model
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.profiling.values import Values, distinct_values
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.table import Sample

Distance = Callable[[Array, Array], Array]  # of positions; the first may be a single one

HOTELLING_WIDTH = 32  # the first principal components; few columns have 128 distinct values


def as_samples(columns: Sequence[Sequence[str]]) -> list[Sample]:
    return [Sample([""], list(zip(cells))) for cells in columns]


def distances(
    columns: Sequence[Sequence[str]], route: Route, models: dict[str, Model]
) -> dict[str, Distance]:
    samples = as_samples(columns)
    values = distinct_values(samples)
    words = next(iter(models.values())).words
    found = _of_numbers(values) if route == Route.NUMBERS else _of_text(values, words)
    return found | {name: _of_model(samples, model) for name, model in models.items()}


def _of_model(samples: list[Sample], model: Model) -> Distance:
    profiles = profile_tables(samples, model)
    h, g = np.concatenate([p.h for p in profiles]), np.concatenate([p.g for p in profiles])
    return lambda i, j: ((h[i] - h[j]) ** 2).sum(axis=1) + g[i] + g[j]


def _of_numbers(values: Values) -> dict[str, Distance]:
    numbers = np.full((len(values.rows), values.rows.max()), np.nan)
    for row, cells in zip(numbers, values.cells, strict=True):
        row[: len(cells)] = np.nan_to_num(values.number[cells[:, 0]]).clip(-1e100, 1e100)

    def on_numbers(measure: Callable[[Array, Array], Array]) -> Distance:
        return lambda i, j: measure(numbers[i], numbers[j])

    return {
        "MeanSD": on_numbers(baselines.mean_sd),
        "KS": on_numbers(baselines.kolmogorov_smirnov),
        "MMD": on_numbers(baselines.linear_mmd),
        "SCF": on_numbers(baselines.smooth_cf),
    }


def _of_text(values: Values, words: WordTable) -> dict[str, Distance]:
    vectors = words.embed(values.text.to_list())
    entries = [cells[:, 0] for cells in values.cells]
    sets = [frozenset(values.hash[own].tolist()) for own in entries]
    means = np.stack([vectors[own].mean(axis=0) for own in entries])
    leading = means[:, :HOTELLING_WIDTH]
    centred = (
        vectors[own, :HOTELLING_WIDTH] - mean for own, mean in zip(entries, leading, strict=True)
    )
    scatters = np.stack([rows.T @ rows for rows in centred])

    def moments(some: Array) -> tuple[Array, Array, Array]:
        return values.rows[some], leading[some], scatters[some]

    return {
        "Jaccard": lambda i, j: baselines.jaccard([sets[k] for k in i], [sets[k] for k in j]),
        "mWordVec": lambda i, j: baselines.mean_word_vector(means[i], means[j]),
        "pWordVec": lambda i, j: baselines.hotelling(moments(i), moments(j)),
    }
