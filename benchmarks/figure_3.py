"""Figure 3 of the paper: the number encoder with other inputs, and without g.

Each variant has a short run of the paper's preset on the corpus's numeric columns.
"""

import csv

import varmatch_cli as varmatch
from benchmarks.suites import Suites, parser, print_table
from varmatch_cli.model.loading import load_model
from varmatch_cli.training.corpus import as_sample, label_columns, read_corpus

STEPS, ROWS = 300, 100
VARIANTS = {
    "bits": {},
    "float": {"number_input": "float"},
    "exponent-mantissa": {"number_input": "exponent-mantissa"},
    "no-g": {"commonness": False},
}


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def numeric_corpus(corpus, folder):
    tables = read_corpus(corpus, {"train"})[::5] + read_corpus(corpus, {"test"})
    label_columns(tables, load_model().words)
    folder.mkdir(exist_ok=True)
    manifest = [["path", "family", "split"]]
    for number, table in enumerate(tables):
        if columns := [column for column in table.columns if column.kind == "n"]:
            sample = as_sample(columns)
            write(
                folder / f"{number}.csv",
                [sample.names, *sample.rows[:: 1 + len(sample.rows) // ROWS]],
            )
            manifest.append([f"{number}.csv", table.family, table.split])
    write(folder / "manifest.csv", manifest)
    return folder


def main():
    arguments = parser(__doc__).parse_args()
    work = arguments.work
    corpus = numeric_corpus(Suites(arguments.shared, work).corpus, work / "numeric")
    first, *others = (
        varmatch.train(corpus, work / name, preset="paper", steps=STEPS, force=True, **options)
        for name, options in VARIANTS.items()
    )
    result = varmatch.evaluate(corpus, model=first, ablation=others, figures=work / "ablations")
    rows = [
        m
        for m in result.measurements
        if (m.data, m.setting) == ("numbers", "n=100") and m.method.startswith("Embed")
    ]
    print_table(
        ["variant", "task", "AUC", "interval"],
        ([m.method, m.task, m.value, [m.low, m.high]] for m in rows),
    )


if __name__ == "__main__":
    main()
