"""Max-c alignment (Nargesian, Zhu, Pu and Miller, 2018), joined with what tables are about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varmatch_cli.arrays import Array
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.profiling.topics import compare_topics

MAX_C = 12  # larger alignments are compared with this size's reference, by geometric mean
LEVELS = 101
TOPIC_WEIGHTS = np.array([0.3, 0.1, 0.15, 0.05], np.float32)  # of compare_topics' cosines
MIN_SCORE = {"fused": 0.15, "embedding": 0.05}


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
    if score < MIN_SCORE[matcher.method]:
        return None
    return Unionability(round(score, 6), sorted(pairs[:c]))


def blend(columns: Array, query: Array, topics: Array, matcher: Matcher) -> Array:
    """Join scores of how well the columns match with how alike the topics are."""
    if matcher.method == "embedding":
        return columns
    weights = TOPIC_WEIGHTS * (
        [1, 1, 1, 1] if query["names"]["weights"].any() else [1.5, 1.5, 0, 0]
    )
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
