"""Figure 5 of the paper: matching census tables (A), and precision and recall of union (B).

FO-LL and FO-EP are approximations, because their paper is not at hand: a first-order
log-likelihood and a Euclidean distance, on each column's sorted value frequencies.
"""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

import varmatch_cli as varmatch
from benchmarks.suites import Suites, parser, print_table, read_truth
from varmatch_cli.tables.reading import read
from varmatch_cli.tables.table import SAMPLE_ROWS

TOP = 20
METHODS = ("embedding", "fused")
UNSEEN_SHARE = 1e-6  # of a value that a column lacks, so that its logarithm is finite


def sorted_frequencies(sample):
    """Columns x SAMPLE_ROWS."""
    shares = np.full((len(sample.names), SAMPLE_ROWS), UNSEEN_SHARE)
    for i, row in enumerate(shares):
        counts = sorted(Counter(sample.column(i)).values(), reverse=True)
        row[: len(counts)] = np.array(counts) / len(sample.rows)
    return shares


def census_precisions(case, model):
    """The share of columns matched rightly, when every column must have a partner."""
    paths = case / "a.csv", case / "b.csv"
    left, right = (read(path).sample() for path in paths)
    p, q = sorted_frequencies(left), sorted_frequencies(right)
    found = {}
    for name, cost in {
        "FO-LL, approximated": -p @ np.log(q).T,
        "FO-EP, approximated": np.linalg.norm(p[:, None] - q, axis=2),
    }.items():
        found[name] = [
            (left.names[i], right.names[j])
            for i, j in zip(*linear_sum_assignment(cost), strict=True)
        ]
    for method in METHODS:
        matches = varmatch.align(
            *paths, method=method, min_probability=0, values_only=True, model=model
        ).matches
        found[method] = [(match.left, match.right) for match in matches]
    return {
        name: len(read_truth(case) & set(pairs)) / len(left.names) for name, pairs in found.items()
    }


def union_curves(suites, model):
    """For each suite and method, the mean recall and precision of the first k tables."""
    curves = {}
    for suite, query in suites.queries():
        truth = {table for own, table in read_truth(suite) if own == query.name}
        for method in METHODS:
            tables = varmatch.union(
                query, suite / "lake", top=TOP, method=method, index=suites.index, model=model
            ).tables
            hits = np.cumsum([*(table.path in truth for table in tables), *[0] * TOP][:TOP])
            curves.setdefault(f"{suite.name}, {method}", []).append(
                [hits / len(truth), hits / np.arange(1, TOP + 1)]
            )
    return {name: np.mean(found, axis=0) for name, found in curves.items()}


def main():
    arguments = parser(__doc__).parse_args()
    suites = Suites(arguments.shared, arguments.work)
    cases = [
        census_precisions(case, arguments.model)
        for case in suites.cases("blind")
        if case.parent.name == "pums_nist"
    ]
    means = {name: float(np.mean([case[name] for case in cases])) for name in cases[0]}
    curves = union_curves(suites, arguments.model)
    print_table(["pums_nist", "precision"], means.items())
    print_table(
        ["recall / precision", "k = 10", "k = 20"],
        [[name, curve[:, 9].tolist(), curve[:, 19].tolist()] for name, curve in curves.items()],
    )

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    census, union = figure.subplots(1, 2)
    census.bar_label(census.barh(list(means), list(means.values())), fmt="%.2f")
    census.set(title="A: census tables of two states", xlabel="precision", xlim=(0, 1.1))
    for name, curve in curves.items():
        union.plot(*curve, marker=".", label=name)
    union.set(title=f"B: union, k = 1 to {TOP}", xlabel="recall", ylabel="precision")
    union.legend(fontsize="small")
    figure.savefig(arguments.work / "figure-5.png", dpi=90)


if __name__ == "__main__":
    main()
