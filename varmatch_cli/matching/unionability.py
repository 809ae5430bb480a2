"""Max-c alignment (Nargesian, Zhu, Pu and Miller, 2018), joined with what tables are about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varmatch_cli.matching.columns import read_header
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.topics import compare_topics, has_names
from varmatch_cli.support.arrays import Array

MAX_C = 12  # larger alignments are compared with this size's reference, by geometric mean
LEVELS = 101
# Of the columns, the three cosines of compare_topics, and how alike the names are one by one.
WEIGHTS_WITH_NAMES = (0.15, 0.2, 0.2, 0.3, 0.15)
WEIGHTS_WITHOUT_NAMES = (0.45, 0.35, 0.0, 0.2, 0.0)
# A table is listed for its columns alone, or for fewer of them and the same topic.
MIN_COLUMNS = {"fused": 0.4, "embedding": 0.1}
MIN_SCORE = 0.27
MIN_LONE_PAIR = 0.01


@dataclass(frozen=True)
class Unionability:
    score: float
    pairs: list[tuple[int, int]]  # the c best of the alignment


class Judge:
    """Scores tables for appending to one query."""

    def __init__(self, query: Profile, matcher: Matcher) -> None:
        self.matcher, self.query = matcher, matcher.visible(query)
        self.meanings = self._meanings(self.query)
        self.weights = np.array(
            WEIGHTS_WITH_NAMES if has_names(self.query.topic) else WEIGHTS_WITHOUT_NAMES, np.float32
        )
        if matcher.method == "embedding":
            self.weights = np.array([1, 0, 0, 0, 0], np.float32)

    def verdict(self, comparison: Comparison) -> Unionability | None:
        """Nothing if the table cannot be appended."""
        pairs, means = _by_strength(comparison)
        if not pairs:
            return None
        references = self.matcher.model.tables[f"references_{self.matcher.method}"]
        percentiles = [
            np.searchsorted(references[min(c, MAX_C) - 1], mean, side="right") / LEVELS
            for c, mean in enumerate(means, 1)
        ]
        percentile, c = max(zip(percentiles, range(1, len(pairs) + 1), strict=True))
        strength = sum(comparison.probabilities[pair] for pair in pairs)
        # Percentiles saturate. The matched share of both tables does not, nor grows with width.
        columns = percentile * strength / np.sqrt(comparison.probabilities.size)
        near = np.maximum(self.meanings @ self._meanings(comparison.right).T, 0) ** 2
        names = (near.max(axis=0).mean() + near.max(axis=1).mean()) / 2
        [score] = self.promise(columns, comparison.right.topic[None]) + self.weights[-1] * names
        if columns < MIN_COLUMNS[self.matcher.method] and score < MIN_SCORE:
            return None
        return Unionability(round(float(score), 6), sorted(pairs[:c]))

    def promise(self, columns: Array, topics: Array) -> Array:
        """The part of the score that can be estimated without opening a table's profile."""
        return (
            self.weights[0] * columns
            + compare_topics(self.query.topic, topics).clip(0, 1) @ self.weights[1:-1]
        )

    def _meanings(self, profile: Profile) -> Array:
        model = self.matcher.model
        return model.words.embed(read_header(profile.names, model.config.vocabulary))


def reference_distributions(chance: Iterable[Comparison]) -> Array:
    """For each c, the percentiles of the best c-alignments between tables drawn at random."""
    means = np.array([[*_by_strength(each)[1], *[0] * MAX_C][:MAX_C] for each in chance])
    return np.quantile(means, np.linspace(0, 1, LEVELS), axis=0).T.astype(np.float32, order="C")


def _by_strength(comparison: Comparison) -> tuple[list[tuple[int, int]], Array]:
    """The matches, best first, and for each c the geometric mean of the first c.

    Tables on one topic may have no sure match. Their best pair then stands for the alignment.
    """
    probabilities = comparison.probabilities

    def rank(pair: tuple[int, int]) -> tuple[float, str, str]:
        found = comparison.pair(*pair)
        return -found.probability, found.left, found.right

    pairs = sorted(comparison.matched, key=rank)
    if not pairs and (best := probabilities.max()) >= MIN_LONE_PAIR:
        pairs = [min(((i, j) for i, j in np.argwhere(probabilities == best).tolist()), key=rank)]
    logs = np.log([probabilities[pair] for pair in pairs])
    return pairs, np.exp(np.cumsum(logs) / np.arange(1, len(pairs) + 1))
