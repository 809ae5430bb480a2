"""The paper's tasks (section V), on the held-out columns of one type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from varmatch_cli.learning.evaluation.distances import Distance, distances
from varmatch_cli.lexicon.code_lists import code_lookup
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.model import Model
from varmatch_cli.results import Measurement
from varmatch_cli.support.arrays import Array

SAMPLE_SIZES = (10, 30, 100, 1_000)
RETRIEVAL_SAMPLE = 200
PAIRS = 1_000
DIFF_QUERIES, OTHER_QUERIES = 500, 100
RANKS = (1, 5, 10)
RESAMPLES = 1_000
MIN_CASES = 5


@dataclass(frozen=True)
class HeldOutColumn:
    cells: Sequence[str]  # shuffled, and none missing
    variable: str
    family: str
    is_openml: bool


class Tasks:
    def __init__(
        self, columns: Sequence[HeldOutColumn], route: Route, models: dict[str, Model], seed: int
    ) -> None:
        self.columns, self.route, self.models, self.seed = columns, route, models, seed
        self.rng = np.random.default_rng(seed)
        self.variable = np.unique([column.variable for column in columns], return_inverse=True)[1]
        self.family = np.unique([column.family for column in columns], return_inverse=True)[1]
        self.is_openml = np.array([column.is_openml for column in columns])
        self.all = np.arange(len(columns))
        self.has_match = np.array(
            [len(self._matches(column)) > 0 for column in range(len(columns))]
        )

    def run(self) -> Iterator[Measurement]:
        if not self.variable.any():
            return  # one variable leaves no pair that does not match
        yield from self._classification()
        methods = self._distances(RETRIEVAL_SAMPLE)
        yield from self._split_retrieval(methods)
        yield from self._diff_retrieval(methods)
        yield from self._commonness(methods)

    def _matches(self, column: int) -> Array:
        return np.flatnonzero(
            (self.variable == self.variable[column]) & (self.family != self.family[column])
        )

    def _distances(self, size: int) -> dict[str, Distance]:
        """Over the columns, then their first halves, then their second halves."""
        parts = [
            [column.cells[part][:size] for column in self.columns]
            for part in (slice(None), slice(0, None, 2), slice(1, None, 2))
        ]
        return distances([cells for part in parts for cells in part], self.route, self.models)

    def _classification(self) -> Iterator[Measurement]:
        rng, count = self.rng, len(self.all)
        split, others = rng.choice(self.all, PAIRS), rng.choice(self.all, PAIRS)
        strangers = np.array(
            [rng.choice(np.flatnonzero(self.variable != self.variable[i])) for i in others]
        )
        pairs = {
            "Split AUC": (
                split,
                (split + count, split + 2 * count),
                (others + count, strangers + 2 * count),
            )
        }
        if self.has_match.any():
            anchors = rng.choice(np.flatnonzero(self.has_match), PAIRS)
            partners = np.array([rng.choice(self._matches(anchor)) for anchor in anchors])
            pairs["Diff AUC"] = anchors, (anchors, partners), (others, strangers)
        for size in SAMPLE_SIZES:
            for method, distance in self._distances(size).items():
                for task, (owners, matching, unmatched) in pairs.items():
                    wins = win_rates(distance(*matching), distance(*unmatched))
                    yield from self._measure(task, f"n={size}", method, owners, wins)

    def _split_retrieval(self, methods: dict[str, Distance]) -> Iterator[Measurement]:
        count = len(self.all)
        queries, repository = (
            self.rng.permutation(count)[:OTHER_QUERIES],
            self.rng.permutation(count),
        )
        for method, distance in methods.items():
            found = [
                _hits(distance(np.array([q + count]), repository + 2 * count), repository == q)
                for q in queries
            ]
            yield from self._by_rank("Split-Retrieve", method, queries, found)

    def _diff_retrieval(self, methods: dict[str, Distance]) -> Iterator[Measurement]:
        shuffled = self.rng.permutation(self.all)  # so that ties fall at random
        queries = self.rng.permutation(np.flatnonzero(self.has_match))[:DIFF_QUERIES]
        loners = self.rng.permutation(np.flatnonzero(~self.has_match))[:OTHER_QUERIES]
        if not len(queries):
            return

        def search(distance: Distance, query: int) -> tuple[Array, Array]:
            repository = shuffled[self.family[shuffled] != self.family[query]]
            return distance(np.array([query]), repository), self.variable[
                repository
            ] == self.variable[query]

        for method, distance in methods.items():
            results = [search(distance, query) for query in queries]
            yield from self._by_rank(
                "Diff-Retrieve", method, queries, [_hits(*each) for each in results]
            )
            true = np.concatenate([apart[is_match] for apart, is_match in results])
            recalls = np.array(
                [(true < search(distance, loner)[0].min()).mean() for loner in loners]
            )
            yield from self._measure("Diff-Retrieve", "recall", method, loners, recalls)

    def _commonness(self, methods: dict[str, Distance]) -> Iterator[Measurement]:
        """The paper finds g largest for balanced yes/no columns. D to itself is 2g."""
        is_flag = np.array([_is_balanced_flag(column.cells) for column in self.columns])
        for method in self.models:
            g = methods[method](self.all, self.all) / 2
            for setting, chosen in (("balanced yes/no", is_flag), ("other columns", ~is_flag)):
                yield from self._measure("Mean g", setting, method, self.all[chosen], g[chosen])

    def _by_rank(
        self, task: str, method: str, queries: Array, hits: list[list[int]]
    ) -> Iterator[Measurement]:
        for k, counts in zip(RANKS, np.array(hits).T, strict=True):
            yield from self._measure(task, f"k={k}", method, queries, counts)

    def _measure(
        self, task: str, setting: str, method: str, owners: Array, scores: Array
    ) -> Iterator[Measurement]:
        """A column may be drawn for several cases, so it is columns that are resampled."""
        for subset, chosen in (
            ("all", np.ones(len(owners), bool)),
            ("openml", self.is_openml[owners]),
        ):
            distinct, owner = np.unique(owners[chosen], return_inverse=True)
            if len(distinct) >= MIN_CASES:
                totals, counts = np.bincount(owner, scores[chosen]), np.bincount(owner)
                drawn = np.random.default_rng(self.seed).integers(
                    len(totals), size=(RESAMPLES, len(totals))
                )
                low, high = np.quantile(totals[drawn].sum(1) / counts[drawn].sum(1), [0.025, 0.975])
                figures = (round(float(x), 4) for x in (scores[chosen].mean(), low, high))
                yield Measurement(
                    subset,
                    self.route.name.lower(),
                    task,
                    setting,
                    method,
                    next(figures),
                    next(figures),
                    next(figures),
                    len(distinct),
                )


def win_rates(matching: Array, unmatched: Array) -> Array:
    """For each matching pair, the share of others that are further apart. The mean is the AUC."""
    ordered = np.sort(unmatched)
    nearer = np.searchsorted(ordered, matching, "left") + np.searchsorted(
        ordered, matching, "right"
    )
    return 1 - nearer / (2 * len(ordered))


def _is_balanced_flag(cells: Sequence[str]) -> bool:
    answers = Counter(map(code_lookup("yes").get, map(str.lower, cells)))
    return len(answers) == 2 and None not in answers and min(answers.values()) > 0.3 * len(cells)


def _hits(apart: Array, is_match: Array) -> list[int]:
    ranked = is_match[np.argsort(apart, kind="stable")]
    return [int(ranked[:k].sum()) for k in RANKS]
