"""Max-c alignment (Nargesian, Zhu, Pu and Miller, 2018), joined with what tables are about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from varmatch_cli.matching.columns import read_header
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.topics import compare_topics, has_names
from varmatch_cli.results import CONFIDENT
from varmatch_cli.support.arrays import Array

MAX_C = 12  # larger alignments are compared with this size's reference, by geometric mean
LEVELS = 101  # percentiles
# A table is listed for its columns alone, or for fewer of them and the same topic.
MIN_COLUMNS = {"fused": 0.4, "embedding": 0.1}
MIN_SCORE = 0.27


@dataclass(frozen=True)
class Weights:
    """The parts of a score. They were chosen on the public union suites."""

    columns: float
    topic: tuple[float, float, float] = (0, 0, 0)  # of the three cosines of compare_topics
    names: float = 0  # how alike they are, one by one


WITH_NAMES = Weights(columns=0.15, topic=(0.2, 0.2, 0.3), names=0.15)
WITHOUT_NAMES = Weights(columns=0.45, topic=(0.35, 0, 0.2))
COLUMNS_ALONE = Weights(columns=1)


@dataclass(frozen=True)
class Unionability:
    score: float
    pairs: list[tuple[int, int]]  # the c best of the alignment


class Judge:
    """Scores tables for appending to one query."""

    def __init__(self, query: Profile, matcher: Matcher) -> None:
        self.matcher = matcher
        self.query = matcher.visible(query)
        [self.meanings] = self._meanings([self.query])
        self.weights = WITH_NAMES if has_names(self.query.topic) else WITHOUT_NAMES
        if matcher.method == "embedding":
            self.weights = COLUMNS_ALONE

    def verdicts(self, comparisons: Sequence[Comparison]) -> list[Unionability | None]:
        """Nothing for a table that cannot be appended."""
        meanings = self._meanings([comparison.right for comparison in comparisons])
        return list(map(self._verdict, comparisons, meanings, strict=False))

    def _verdict(self, comparison: Comparison, meanings: Array) -> Unionability | None:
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
        [score] = self.promise(columns, comparison.right.topic[None])
        if self.weights.names:
            score += self.weights.names * self._name_likeness(meanings)
        # A topic lends weight to matches, but cannot make a table of one that is unsure.
        is_grounded = len(pairs) > 1 or strength >= CONFIDENT
        if columns < MIN_COLUMNS[self.matcher.method] and not (is_grounded and score >= MIN_SCORE):
            return None
        return Unionability(round(float(score), 6), sorted(pairs[:c]))

    def promise(self, columns: Array, topics: Array) -> Array:
        """The part of the score that can be estimated without opening a table's profile."""
        cosines = compare_topics(self.query.topic, topics).clip(0, 1)
        return self.weights.columns * columns + cosines @ np.array(self.weights.topic, np.float32)

    def _name_likeness(self, meanings: Array) -> float:
        near = np.maximum(self.meanings @ meanings.T, 0) ** 2
        return float(near.max(axis=0).mean() + near.max(axis=1).mean()) / 2

    def _meanings(self, profiles: Sequence[Profile]) -> list[Array]:
        """Names x WORD_WIDTH for each table. One call costs about as much for many as for one."""
        if not profiles:
            return []
        model = self.matcher.model
        headers = [read_header(profile.names, model.config.vocabulary) for profile in profiles]
        encoded = model.names([name for header in headers for name in header])
        return np.split(encoded.meanings, np.cumsum(list(map(len, headers)))[:-1])


def reference_distributions(chance: Iterable[Comparison]) -> Array:
    """MAX_C x LEVELS: the percentiles of the best c-alignments between tables drawn at random."""
    means = np.array([[*_by_strength(each)[1], *[0] * MAX_C][:MAX_C] for each in chance])
    return np.quantile(means, np.linspace(0, 1, LEVELS), axis=0).T.astype(np.float32, order="C")


def _by_strength(comparison: Comparison) -> tuple[list[tuple[int, int]], Array]:
    """The matches, best first, and for each c the geometric mean of the first c."""
    probabilities = comparison.probabilities

    def rank(pair: tuple[int, int]) -> tuple[float, str, str]:
        found = comparison.pair(*pair)
        return -found.probability, found.left, found.right

    pairs = sorted(comparison.matched, key=rank)
    logs = np.log([probabilities[pair] for pair in pairs])
    return pairs, np.exp(np.cumsum(logs) / np.arange(1, len(pairs) + 1))
