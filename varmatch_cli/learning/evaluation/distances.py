"""A set of columns, prepared so that every method can measure distances within it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from varmatch_cli.learning.evaluation import baselines
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.model import Model
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.profile import batches
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import Values, distinct_values
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.table import Sample

# From two arrays of positions, a distance for each pair. The first may hold a single position.
type Distance = Callable[[Array, Array], Array]
type Methods = dict[str, Distance]

HOTELLING_WIDTH = 32  # the first principal components; few columns have 128 distinct values
MAX_NUMBER = 1e100  # the baselines square their numbers


def as_samples(columns: Sequence[Sequence[str]]) -> list[Sample]:
    return [Sample([""], list(zip(cells))) for cells in columns]


def baseline_distances(samples: Sequence[Sample], route: Route, words: WordTable) -> Methods:
    """The baselines that suit the route."""
    values = distinct_values(samples)
    return _of_numbers(values) if route == Route.NUMBERS else _of_text(values, words)


def model_distances(samples: Sequence[Sample], models: Mapping[str, Model]) -> Methods:
    in_batches = [distinct_values(batch) for batch in batches(samples)]
    return {name: _of_model(in_batches, model) for name, model in models.items()}


def _of_model(in_batches: Sequence[Values], model: Model) -> Distance:
    size = model.config.values_per_column
    embedded = [model.embed(view_values(values, model.words, size).batch) for values in in_batches]
    h = np.concatenate([h for h, _, _ in embedded])
    g = np.concatenate([g for _, g, _ in embedded])
    return lambda i, j: ((h[i] - h[j]) ** 2).sum(axis=1) + g[i] + g[j]


def _of_numbers(values: Values) -> Methods:
    numbers = np.full((len(values.rows), values.rows.max()), np.nan)
    for row, cells in zip(numbers, values.cells, strict=True):
        row[: len(cells)] = np.nan_to_num(values.number[cells[:, 0]]).clip(-MAX_NUMBER, MAX_NUMBER)

    def on_numbers(measure: Callable[[Array, Array], Array]) -> Distance:
        return lambda i, j: measure(numbers[i], numbers[j])

    return {
        "MeanSD": on_numbers(baselines.mean_sd),
        "KS": on_numbers(baselines.kolmogorov_smirnov),
        "MMD": on_numbers(baselines.linear_mmd),
        "SCF": on_numbers(baselines.smooth_cf),
    }


def _of_text(values: Values, words: WordTable) -> Methods:
    vectors = words.embed(values.text.to_list())
    entries = [cells[:, 0] for cells in values.cells]
    sets = [frozenset(values.hash[own].tolist()) for own in entries]
    means = np.stack([vectors[own].mean(axis=0) for own in entries])
    leading = means[:, :HOTELLING_WIDTH]
    centred = (
        vectors[own, :HOTELLING_WIDTH] - mean for own, mean in zip(entries, leading, strict=True)
    )
    scatters = np.stack([rows.T @ rows for rows in centred])

    def moments(some: Array) -> baselines.Moments:
        return baselines.Moments(values.rows[some], leading[some], scatters[some])

    return {
        "Jaccard": lambda i, j: baselines.jaccard([sets[k] for k in i], [sets[k] for k in j]),
        "mWordVec": lambda i, j: baselines.mean_word_vector(means[i], means[j]),
        "pWordVec": lambda i, j: baselines.hotelling(moments(i), moments(j)),
    }
