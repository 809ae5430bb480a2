"""Max-c alignment (Nargesian, Zhu, Pu and Miller, 2018), joined with what tables are about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varmatch_cli.arrays import Array
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.profiling.topics import compare_topics, has_names

MAX_C = 12  # larger alignments are compared with this size's reference, by geometric mean
LEVELS = 101
# Of compare_topics' cosines, for a query with names and for one without. The rest is the columns'.
TOPIC_WEIGHTS = {True: (0.29, 0.29, 0.21), False: (0.4, 0.0, 0.15)}
# A table is listed for its columns alone, or for fewer of them and the same topic.
MIN_COLUMNS = {"fused": 0.4, "embedding": 0.1}
MIN_SCORE = 0.18


@dataclass(frozen=True)
class Unionability:
    score: float
    pairs: list[tuple[int, int]]  # the c best of the alignment


def judge(comparison: Comparison, matcher: Matcher) -> Unionability | None:
    """Nothing if the table cannot be appended."""
    pairs, means = _by_strength(comparison)
    if not pairs:
        return None
    references = matcher.model.tables[f"references_{matcher.method}"]
    percentiles = [
        np.searchsorted(references[min(c, MAX_C) - 1], mean, side="right") / LEVELS
        for c, mean in enumerate(means, 1)
    ]
    percentile, c = max(zip(percentiles, range(1, len(pairs) + 1), strict=True))
    strength = sum(comparison.probabilities[pair] for pair in pairs)
    # Percentiles saturate. The share of both tables that is matched does not, nor grows with width.
    columns = percentile * strength / np.sqrt(comparison.probabilities.size)
    left, right = (matcher.visible(side).topic for side in (comparison.left, comparison.right))
    score = float(blend(np.array([columns]), left, right[None], matcher)[0])
    if columns < MIN_COLUMNS[matcher.method] and score < MIN_SCORE:
        return None
    return Unionability(round(score, 6), sorted(pairs[:c]))


def blend(columns: Array, query: Array, topics: Array, matcher: Matcher) -> Array:
    """Join scores of how well the columns match with how alike the topics are."""
    if matcher.method == "embedding":
        return columns
    weights = np.array(TOPIC_WEIGHTS[has_names(query)], np.float32)
    return (1 - weights.sum()) * columns + compare_topics(query, topics).clip(0, 1) @ weights


def reference_distributions(chance: Iterable[Comparison]) -> Array:
    """For each c, the percentiles of the best c-alignments between tables drawn at random."""
    means = np.array([[*_by_strength(each)[1], *[0] * MAX_C][:MAX_C] for each in chance])
    return np.quantile(means, np.linspace(0, 1, LEVELS), axis=0).T.astype(np.float32, order="C")


def _by_strength(comparison: Comparison) -> tuple[list[tuple[int, int]], Array]:
    """The matches, best first, and for each c the geometric mean of the first c."""
    pairs = sorted(
        comparison.matched,
        key=lambda p: (-comparison.probabilities[p], comparison.left.names[p[0]]),
    )
    logs = np.log([comparison.probabilities[pair] for pair in pairs])
    return pairs, np.exp(np.cumsum(logs) / np.arange(1, len(pairs) + 1))
