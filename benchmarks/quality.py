"""Accuracy at default settings: align, union, unrelated tables, calibration and label."""

from random import Random

import numpy as np
from matplotlib.figure import Figure

import varmatch_cli as varmatch
from benchmarks.suites import (
    PARTLY_LABELLED,
    Suites,
    mean_of_seven,
    parser,
    print_table,
    read_truth,
)
from varmatch_cli.learning.evaluation.held_out import held_out_tables
from varmatch_cli.lexicon.vocabulary import informative_name, variables
from varmatch_cli.model.loading import load_model

UNRELATED_PAIRS = 500


def align_suites(suites, model):
    runs = {
        "blind": ("blind", "fused"),
        "named": ("named", "fused"),
        "blind, embedding": ("blind", "embedding"),
    }
    scores, returned = {}, []

    def results(mode, method):
        for case in suites.cases(mode):
            result = varmatch.align(
                case / "a.csv", case / "b.csv", candidates=True, method=method, model=model
            )
            if mode == "named":
                returned.extend(judged_matches(case, result))
            yield case.parent.name, case.name, result

    for name, (mode, method) in runs.items():
        scores[name] = suites.score(mode, method, results(mode, method))
    rows = [[suite, *(scores[name].get(suite, "") for name in runs)] for suite in scores["named"]]
    print_table(
        ["F1 / R@GT", *runs], [*rows, ["mean of seven", *map(mean_of_seven, scores.values())]]
    )
    return returned


def judged_matches(case, result):
    truth = read_truth(case)
    lefts, rights = ({pair[side] for pair in truth} for side in (0, 1))
    for match in result.matches:
        if case.parent.name not in PARTLY_LABELLED or match.left in lefts or match.right in rights:
            yield case.parent.name, match.probability, (match.left, match.right) in truth


def bins_of(probabilities):
    return np.minimum(10 * np.array(probabilities), 9).astype(int)


def calibration_error(probabilities, are_right, weights=1.0):
    """On ten equal bins."""
    weights = np.broadcast_to(weights, len(probabilities))
    gaps = np.bincount(bins_of(probabilities), weights * np.subtract(probabilities, are_right))
    return float(abs(gaps).sum() / weights.sum())


def calibration(returned, picture):
    """Of all matches, and with each suite weighted equally."""
    suite, probability, right = map(np.array, zip(*returned, strict=True))
    bins = bins_of(probability)
    _, owner, sizes = np.unique(suite, return_inverse=True, return_counts=True)
    errors = [calibration_error(probability, right, weights) for weights in (1, 1 / sizes[owner])]
    print_table(
        ["matches", "calibration error", "with suites weighted equally"], [[len(bins), *errors]]
    )

    figure = Figure(figsize=(4.6, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7")
    points = [
        (probability[bins == i].mean(), right[bins == i].mean(), (bins == i).sum())
        for i in np.unique(bins)
    ]
    axes.plot(*list(zip(*points, strict=True))[:2], marker="o")
    for x, y, count in points:
        axes.annotate(str(count), (x, y), xytext=(2, -13), textcoords="offset points", size=8)
    axes.set(
        xlabel="stated probability",
        ylabel="share that is right",
        title="Returned matches, named suites",
    )
    figure.savefig(picture, dpi=90)


def union_suites(suites, model):
    def results(method):
        for suite, query in suites.queries():
            yield (
                suite.name,
                query.stem,
                varmatch.union(
                    query, suite / "lake", method=method, index=suites.index, model=model
                ),
            )

    fused, embedding = (
        suites.score("union", method, results(method)) for method in ("fused", "embedding")
    )
    print_table(
        ["MAP@10 / P@10", "fused", "embedding"],
        [[suite, fused[suite], embedding[suite]] for suite in fused],
    )


def foreign_lakes(suites, model):
    """Each query in the other suite's lake, which should hold nothing to append."""
    lakes = {suite for suite, _ in suites.queries()}
    listed = [
        len(varmatch.union(query, other / "lake", index=suites.index, model=model).tables)
        for suite, query in suites.queries()
        for other in lakes - {suite}
    ]
    print_table(
        ["queries in the other lake", "with nothing listed"], [[len(listed), listed.count(0)]]
    )


def unrelated_pairs(tables):
    rng, found = Random(0), 0
    while found < UNRELATED_PAIRS:
        pair = rng.sample(tables, 2)
        left, right = ({informative_name(name) for name in table.sample.names} for table in pair)
        if pair[0].family != pair[1].family and not left & right - {""}:
            found += 1
            yield pair


def unrelated(suites, tables, model):
    def mean_matches(**options):
        paths = ([suites.corpus / table.path for table in pair] for pair in unrelated_pairs(tables))
        return float(
            np.mean([len(varmatch.align(*pair, model=model, **options).matches) for pair in paths])
        )

    figures = [mean_matches(), mean_matches(values_only=True), mean_matches(method="embedding")]
    print_table(["matches a pair of unrelated tables", "values only", "embedding"], [figures])


def labels(suites, tables, model):
    known, others = [], []
    for table in tables:
        given = varmatch.label(suites.corpus / table.path, model=model).columns
        for column, answer in zip(table.columns, given, strict=True):
            (known if column.variable in variables() else others).append(
                (column.variable, answer.label)
            )
    right = [truth == label for truth, label in known if label]
    figures = [
        len(known),
        len(right) / len(known),
        float(np.mean(right)),
        len(others),
        float(np.mean([bool(label) for _, label in others])),
    ]
    print_table(
        ["columns of a known variable", "labelled", "right", "other columns", "labelled"], [figures]
    )


def main():
    arguments = parser(__doc__).parse_args()
    suites, model = Suites(arguments.shared, arguments.work), arguments.model
    calibration(align_suites(suites, model), arguments.work / "reliability.png")
    union_suites(suites, model)
    foreign_lakes(suites, model)
    tables = held_out_tables(suites.corpus, [load_model(model)])
    unrelated(suites, tables, model)
    labels(suites, tables, model)


if __name__ == "__main__":
    main()
