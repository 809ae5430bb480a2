"""How much of the best answer the shortlist keeps, and what pynndescent costs and finds."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from random import Random

import numpy as np

from benchmarks import made_tables
from benchmarks.speed import LAKE_TABLES, timed
from benchmarks.suites import Suites, parser, print_table
from varmatch_cli.index.neighbours import nearness
from varmatch_cli.index.queries import Query
from varmatch_cli.index.store import Store
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.profiling.opening import open_inputs

TOP = 10
GRAPH_QUERIES = 20
SAME_SCORE = 1e-4  # scores differ so much with the tables that share a batch


class Exhaustive(Query):
    """Scores every table that could reach a score, which gives the same best as scoring all."""

    def __init__(self, snapshot, own, matcher, least_score):
        super().__init__(snapshot, own, matcher)
        self.least_score = least_score

    def _shortlist(self, size):
        snapshot = self._snapshot
        width = len(self._own.profile.names)
        # At best every name is alike, and every column of the narrower table is surely matched.
        columns = np.minimum(width, snapshot.widths) / np.sqrt(width * snapshot.widths)
        topics = np.concatenate([segment.topics() for segment in snapshot.with_tables])
        ceiling = self._judge.promise(columns, topics) + self._judge.weights.names
        return snapshot.current[ceiling[snapshot.current] >= self.least_score - SAME_SCORE]

    def _compare(self, numbers):
        hopeful = [number for number in numbers if self._could_be_listed(number)]
        return super()._compare(np.array(hopeful, np.int64))

    def _could_be_listed(self, number):
        """A closer ceiling: the verdict on its real names, were all its columns surely matched."""
        [table] = self._snapshot.tables(np.array([number]))
        left, right = self._own.profile, self._matcher.visible(table.profile())
        sure = np.eye(len(left.names), len(right.names))
        matched = [(i, i) for i in range(min(sure.shape))]
        [verdict] = self._judge.verdicts([Comparison(left, right, sure, matched)])
        return verdict is not None and verdict.score >= self.least_score - SAME_SCORE


def kept_of_best(snapshot, own, matcher):
    """How many of the true best tables `union` lists, and how many there are. Ties count."""
    found = [ranked.table.score for ranked in Query(snapshot, own, matcher).union(TOP)]
    least = found[-1] if len(found) == TOP else 0
    best = [ranked.table.score for ranked in Exhaustive(snapshot, own, matcher, least).union(TOP)]
    return sum(score >= best[-1] - SAME_SCORE for score in found), len(best)


def shortlist_recall(store, paths, values_only):
    _, inputs = open_inputs(paths, [None] * len(paths), store.model.folder, "cpu")
    matcher = Matcher(store.model, values_only=values_only)
    counts = store.use(lambda snapshot: [kept_of_best(snapshot, own, matcher) for own in inputs])
    kept, best = np.sum(counts, axis=0).tolist()
    whole = sum(kept == best for kept, best in counts)
    return ["values only" if values_only else "default", len(paths), whole, kept, best, kept / best]


def graph_costs(folder, index, model, paths):
    """Seconds to open or build the graph, for a query of it and of the scan; and its recall."""
    _, inputs = open_inputs(paths, [None] * len(paths), model, "cpu")

    def measure(snapshot):
        def search(kind, some=inputs):
            return np.vstack([row for own in some for row in nearness(snapshot, own.profile, kind)])

        opening = timed(lambda: search("approximate", inputs[:1]))
        in_graph = timed(lambda: search("approximate")) / len(inputs)
        in_scan = timed(lambda: search("exact")) / len(inputs)
        exact = search("exact")
        nearest = np.argsort(-exact, axis=1)[:, :TOP]
        found = np.take_along_axis(search("approximate"), nearest, 1)
        recall = np.isclose(found, np.take_along_axis(exact, nearest, 1), rtol=1e-3).mean()
        return [int(snapshot.widths.sum()), opening, in_graph, in_scan, float(recall)]

    return Store(folder, index, model).use(measure)


def graph_rows(suites, folder, model):
    """Each in a new process: the first builds the graph, and the second opens it."""
    paths = Random(0).sample(sorted(suites.work.glob("union/*/queries/*.csv")), GRAPH_QUERIES)
    place = Store(folder, suites.index, model).use(lambda snapshot: snapshot.place)
    for stored in place.glob("graph-*"):
        stored.unlink()
    for graph in ("built", "reopened"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield [graph, *process.submit(graph_costs, folder, suites.index, model, paths).result()]


def main():
    options = parser(__doc__)
    options.add_argument("--only", choices=["shortlist", "graph"])
    options.add_argument("--queries", type=int, default=50)
    options.add_argument("--values-only", action="store_true")
    options.add_argument("--lake", action="store_true", help="search the lake, not the corpus")
    arguments = options.parse_args()
    suites = Suites(arguments.shared, arguments.work)
    folder = suites.corpus / "tables"
    paths = Random(0).sample(sorted(folder.glob("*/*.csv")), arguments.queries)
    if arguments.lake:
        folder = made_tables.lake(suites.corpus, suites.work / "made" / "lake", LAKE_TABLES)
    if arguments.only != "graph":
        store = Store(folder, suites.index, arguments.model)
        headers = ["matching", "queries", "wholly right", "kept", "of", "recall"]
        print_table(headers, [shortlist_recall(store, paths, arguments.values_only)])
    if arguments.only != "shortlist":
        headers = ["graph", "columns", "ready, s", "graph query, s", "scan, s", "recall at 10"]
        print_table(headers, graph_rows(suites, folder, arguments.model))


if __name__ == "__main__":
    main()
