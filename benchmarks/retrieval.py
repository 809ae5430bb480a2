"""How much of the best answer the shortlist keeps, and what pynndescent costs and finds."""

from random import Random
from unittest import mock

import numpy as np

import varmatch_cli as varmatch
from benchmarks import made_tables
from benchmarks.speed import LAKE_TABLES, timed
from benchmarks.suites import Suites, parser, print_table
from varmatch_cli.index import graph, queries
from varmatch_cli.index.neighbours import nearness
from varmatch_cli.index.store import Store
from varmatch_cli.profiling.opening import open_inputs


def shortlist_recall(suites, lake, count):
    """Scoring every table takes minutes a query."""
    kept = best = 0
    for query in Random(0).sample(sorted(suites.corpus.glob("tables/*/*.csv")), count):
        found = {table.path for table in varmatch.union(query, lake, index=suites.index).tables}
        with mock.patch.object(queries, "SHORTLIST", LAKE_TABLES):
            everything = {
                table.path for table in varmatch.union(query, lake, index=suites.index).tables
            }
        kept, best = kept + len(found & everything), best + len(everything)
        yield query.name, kept, best


def neighbours(suites, folder):
    paths = Random(0).sample(sorted(suites.work.glob("union/*/queries/*.csv")), 20)
    profiles = [each.profile for each in open_inputs(paths, [None] * len(paths), None, "cpu")[1]]
    snapshot = Store(folder, suites.index, None).use(lambda snapshot: snapshot)

    def search(kind, some=profiles):
        return np.vstack([block for profile in some for block in nearness(snapshot, profile, kind)])

    build = timed(lambda: search("approximate", profiles[:1]))
    graph._open_graph.clear()
    reopen = timed(lambda: search("approximate", profiles[:1]))
    seconds = [
        timed(lambda kind=kind: search(kind)) / len(profiles) for kind in ("approximate", "exact")
    ]
    exact, approximate = search("exact"), search("approximate")
    top = np.argsort(-exact, axis=1)[:, :10]
    recall = np.isclose(
        *(np.take_along_axis(found, top, 1) for found in (approximate, exact)), rtol=1e-3
    ).mean()
    return [
        sum(s.current_columns() for s in snapshot.segments),
        build,
        reopen,
        *seconds,
        float(recall),
    ]


def main():
    options = parser(__doc__)
    options.add_argument("--queries", type=int, default=3)
    options.add_argument("--graph-of-lake", action="store_true")
    arguments = options.parse_args()
    suites = Suites(arguments.shared, arguments.work)
    lake = made_tables.lake(suites.corpus, suites.work / "made" / "lake", LAKE_TABLES)
    folders = [suites.corpus / "tables", *[lake] * arguments.graph_of_lake]
    headers = [
        "columns",
        "graph built, s",
        "reopened, s",
        "graph query, s",
        "scan, s",
        "recall at 10",
    ]
    print_table(headers, (neighbours(suites, folder) for folder in folders))
    print_table(["query", "kept so far", "of"], shortlist_recall(suites, lake, arguments.queries))


if __name__ == "__main__":
    main()
