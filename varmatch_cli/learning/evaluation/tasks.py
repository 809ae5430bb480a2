"""The paper's tasks (section V), on held-out columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from varmatch_cli.learning.evaluation.distances import (
    Distance,
    Methods,
    as_samples,
    baseline_distances,
    model_distances,
)
from varmatch_cli.learning.evaluation.held_out import HeldOutColumn
from varmatch_cli.lexicon.code_lists import code_lookup
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.model import Model
from varmatch_cli.results import Measurement
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track

EMBEDDING = "Embed"  # the main model's name as a method; other models' names start with it

# The paper's settings.
PAIRS = 1_000
RANKS = (1, 5, 10)
QUERIES = 100

SAMPLE_SIZES = (10, 30, 100, 1_000)
RETRIEVAL_SAMPLE = 200  # values a column; the two-sample tests take hours on more
DIFF_QUERIES = 500  # with the paper's 100, the intervals of all methods overlap
RESAMPLES = 1_000
INTERVAL = (0.025, 0.975)
MIN_CASES = 5  # fewer give no interval worth printing
BALANCED_SHARE = 0.3  # the least that the rarer answer of a balanced yes/no column has


@dataclass(frozen=True)
class _Cases:
    """Pairs to classify, as positions for a Distance, and the column behind each matching one."""

    matching: tuple[Array, Array]
    unmatched: tuple[Array, Array]
    owners: Array


def measure_tasks(
    columns: Mapping[Route, Sequence[HeldOutColumn]],
    models: Mapping[str, Model],
    seed: int,
    with_baselines: bool = True,
) -> list[Measurement]:
    """The seed alone decides the cases, so methods that are measured apart can be compared."""
    measurements: list[Measurement] = []
    for route, own in track(columns.items(), "Evaluating"):
        measurements += _Tasks(own, route, models, seed, with_baselines).run()
    return measurements


class _Tasks:
    """The tasks on the columns of one type."""

    def __init__(
        self,
        columns: Sequence[HeldOutColumn],
        route: Route,
        models: Mapping[str, Model],
        seed: int,
        with_baselines: bool,
    ) -> None:
        self.columns = columns
        self.route = route
        self.models = models
        self.with_baselines = with_baselines
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.variable = np.unique([column.variable for column in columns], return_inverse=True)[1]
        self.family = np.unique([column.family for column in columns], return_inverse=True)[1]
        self.is_openml = np.array([column.is_openml for column in columns])
        # A Distance knows each column at three positions: whole, and as each of its halves.
        self.whole, self.first_half, self.second_half = np.arange(3 * len(columns)).reshape(3, -1)
        self.has_match = np.array([len(self._matches(column)) > 0 for column in self.whole])

    def run(self) -> Iterator[Measurement]:
        if not self.variable.any():
            return  # one variable leaves no pair that does not match
        yield from self._classification()
        methods = self._distances(RETRIEVAL_SAMPLE)
        yield from self._split_retrieval(methods)
        yield from self._diff_retrieval(methods)
        yield from self._commonness(methods)

    def _matches(self, column: int) -> Array:
        is_namesake = self.variable == self.variable[column]
        return np.flatnonzero(is_namesake & (self.family != self.family[column]))

    def _distances(self, size: int) -> Methods:
        parts = (slice(None), slice(0, None, 2), slice(1, None, 2))
        cells = [column.cells[part][:size] for part in parts for column in self.columns]
        samples = as_samples(cells)
        of_models = model_distances(samples, self.models)
        if not self.with_baselines:
            return of_models
        words = next(iter(self.models.values())).words
        return baseline_distances(samples, self.route, words) | of_models

    def _classification(self) -> Iterator[Measurement]:
        tasks = self._draw_cases()
        for size in SAMPLE_SIZES:
            for method, distance in self._distances(size).items():
                for task, cases in tasks.items():
                    wins = win_rates(distance(*cases.matching), distance(*cases.unmatched))
                    yield from self._measure(task, f"n={size}", method, cases.owners, wins)

    def _draw_cases(self) -> dict[str, _Cases]:
        choose = self.rng.choice
        split = choose(self.whole, PAIRS)
        others = choose(self.whole, PAIRS)
        strangers = np.array(
            [choose(np.flatnonzero(self.variable != self.variable[other])) for other in others]
        )
        tasks = {
            "Split AUC": _Cases(
                matching=(self.first_half[split], self.second_half[split]),
                unmatched=(self.first_half[others], self.second_half[strangers]),
                owners=split,
            )
        }
        if self.has_match.any():
            anchors = choose(np.flatnonzero(self.has_match), PAIRS)
            partners = np.array([choose(self._matches(anchor)) for anchor in anchors])
            tasks["Diff AUC"] = _Cases((anchors, partners), (others, strangers), anchors)
        return tasks

    def _split_retrieval(self, methods: Methods) -> Iterator[Measurement]:
        queries = self.rng.permutation(self.whole)[:QUERIES]
        repository = self.rng.permutation(self.whole)  # so that ties fall at random
        stored = self.second_half[repository]
        for method, distance in methods.items():
            hits = [
                _hits(distance(self.first_half[[query]], stored), repository == query)
                for query in queries
            ]
            yield from self._by_rank("Split-Retrieve", method, queries, hits)

    def _diff_retrieval(self, methods: Methods) -> Iterator[Measurement]:
        shuffled = self.rng.permutation(self.whole)  # so that ties fall at random
        queries = self.rng.permutation(np.flatnonzero(self.has_match))[:DIFF_QUERIES]
        loners = self.rng.permutation(np.flatnonzero(~self.has_match))[:QUERIES]
        if not len(queries):
            return

        def search(distance: Distance, query: int) -> tuple[Array, Array]:
            """For each column of another family, its distance and whether it matches."""
            repository = shuffled[self.family[shuffled] != self.family[query]]
            is_match = self.variable[repository] == self.variable[query]
            return distance(self.whole[[query]], repository), is_match

        for method, distance in methods.items():
            results = [search(distance, query) for query in queries]
            hits = [_hits(apart, is_match) for apart, is_match in results]
            yield from self._by_rank("Diff-Retrieve", method, queries, hits)
            # Calibrated recall: the matches that are nearer than anything is to a loner.
            to_matches = np.concatenate([apart[is_match] for apart, is_match in results])
            bars = [search(distance, loner)[0].min() for loner in loners]
            recalls = np.array([(to_matches < bar).mean() for bar in bars])
            yield from self._measure("Diff-Retrieve", "recall", method, loners, recalls)

    def _commonness(self, methods: Methods) -> Iterator[Measurement]:
        """The paper finds g largest for balanced yes/no columns. D to itself is 2g."""
        is_flag = np.array([_is_balanced_flag(column.cells) for column in self.columns])
        for method in self.models:
            g = methods[method](self.whole, self.whole) / 2
            for setting, chosen in (("balanced yes/no", is_flag), ("other columns", ~is_flag)):
                yield from self._measure("Mean g", setting, method, self.whole[chosen], g[chosen])

    def _by_rank(
        self, task: str, method: str, queries: Array, hits: list[list[int]]
    ) -> Iterator[Measurement]:
        for k, counts in zip(RANKS, np.array(hits).T, strict=True):
            yield from self._measure(task, f"k={k}", method, queries, counts)

    def _measure(
        self, task: str, setting: str, method: str, owners: Array, scores: Array
    ) -> Iterator[Measurement]:
        """The mean of the cases' scores, for each subset that has enough of their columns."""
        subsets = {"all": np.ones(len(owners), bool), "openml": self.is_openml[owners]}
        for subset, chosen in subsets.items():
            distinct, owner = np.unique(owners[chosen], return_inverse=True)
            if len(distinct) >= MIN_CASES:
                low, high = _bootstrap(owner, scores[chosen], self.seed)
                yield Measurement(
                    subset=subset,
                    data=self.route.name.lower(),
                    task=task,
                    setting=setting,
                    method=method,
                    value=round(float(scores[chosen].mean()), 4),
                    low=round(low, 4),
                    high=round(high, 4),
                    cases=len(distinct),
                )


def win_rates(matching: Array, unmatched: Array) -> Array:
    """For each matching pair, the share of others that are further apart. The mean is the AUC."""
    ordered = np.sort(unmatched)
    nearer = np.searchsorted(ordered, matching, "left")
    nearer_or_tied = np.searchsorted(ordered, matching, "right")
    return 1 - (nearer + nearer_or_tied) / (2 * len(ordered))


def _bootstrap(owner: Array, scores: Array, seed: int) -> list[float]:
    """The interval of a mean. A column may own several cases, so it is columns that are drawn."""
    totals = np.bincount(owner, scores)
    counts = np.bincount(owner)
    drawn = np.random.default_rng(seed).integers(len(totals), size=(RESAMPLES, len(totals)))
    return np.quantile(totals[drawn].sum(1) / counts[drawn].sum(1), INTERVAL).tolist()


def _is_balanced_flag(cells: Sequence[str]) -> bool:
    answers = Counter(map(code_lookup("yes").get, map(str.lower, cells)))
    is_flag = len(answers) == 2 and None not in answers
    return is_flag and min(answers.values()) > BALANCED_SHARE * len(cells)


def _hits(apart: Array, is_match: Array) -> list[int]:
    """For each of RANKS, the matches among that many nearest columns."""
    ranked = is_match[np.argsort(apart, kind="stable")]
    return [int(ranked[:k].sum()) for k in RANKS]
