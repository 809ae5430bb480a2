"""How well `stack` places columns, and, with `--only speed` on an idle machine, how fast."""

import csv
import json
import subprocess
import sys
import tarfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import polars as pl

import varmatch_cli as varmatch
from benchmarks import stacking_speed
from benchmarks.suites import parser, print_table
from varmatch_cli.tables.reading import read

PARTS = 4
FEWEST_ROWS = 40  # of a corpus table that is cut into parts


def unpacked(shared: Path, work: Path, name: str) -> Path:
    if not (work / name).is_dir():
        with tarfile.open(shared / "data" / f"{name}.tar.xz") as archive:
            archive.extractall(work, filter="data")
    return work / name


def accuracy(shared, work, model):
    groups = unpacked(shared, work, "stack")
    doubts = []
    for task in ("free", "target"):
        folder = work / "results" / f"stack-{task}"
        folder.mkdir(parents=True, exist_ok=True)
        counts = Counter()
        for group in sorted(groups.iterdir()):
            target = group / "target.csv" if task == "target" else None
            if target is None or target.exists():
                result = varmatch.stack(group / "tables", target=target, dry_run=True, model=model)
                printed = json.dumps(replace(result, mapping=None), default=vars)
                (folder / f"{group.name}.json").write_text(printed)
                counts += count_doubts(result, read_truth(group), task)
        print(task, flush=True)
        subprocess.run([sys.executable, shared / "bench" / "score_stack.py", task, groups, folder])
        doubts.append([task, *doubt_shares(counts)])
    headers = [
        "columns",
        "marked",
        "wrongly merged",
        "of those marked",
        "missed",
        "of those marked",
    ]
    print_table(["task", *headers], doubts)


def read_truth(group):
    with (group / "truth.csv").open(encoding="utf-8", newline="") as file:
        return {
            (row["file"], int(row["position"])): row["variable"] for row in csv.DictReader(file)
        }


def count_doubts(result, truth, task):
    """Columns by (fate, whether it is marked doubtful).

    A column is wrong if its output column stands for another variable: the target's field, or the
    label that most of the output's columns have. Otherwise it is missed if its variable's
    main output column has nothing from its file.
    """
    columns = [
        (Path(source.path).name, truth.get((Path(source.path).name, column.position)), column)
        for source in result.sources
        for column in source.columns
    ]
    labels, homes = defaultdict(Counter), defaultdict(Counter)
    for _, variable, column in columns:
        labels[column.output][variable] += 1
        homes[variable][column.output] += 1
    filled = {(file, variable, column.output) for file, variable, column in columns}
    counts = Counter()
    for file, variable, column in columns:
        is_free = task == "free"
        meaning = labels[column.output].most_common(1)[0][0] if is_free else column.output
        home = homes[variable].most_common(1)[0][0] if is_free else variable
        if column.output is not None and variable != meaning:
            fate = "wrong"
        elif variable is not None and (file, variable, home) not in filled:
            fate = "missed"
        else:
            fate = "right"
        counts[fate, column.doubtful] += 1
    return counts


def doubt_shares(counts):
    marked = sum(count for (_, is_marked), count in counts.items() if is_marked)
    figures = [counts.total(), marked / counts.total()]
    for fate in ("wrong", "missed"):
        total = counts[fate, True] + counts[fate, False]
        figures += [total, counts[fate, True] / max(total, 1)]
    return figures


def parts(shared, work, model):
    """Tables of the corpus's dev and test splits, cut into consecutive parts and stacked again."""
    corpus = unpacked(shared, work, "corpus")
    manifest = pl.read_csv(corpus / "manifest.csv")
    chosen = manifest.filter(pl.col("split") != "train", pl.col("rows") >= FEWEST_ROWS)
    rows = []
    for has_header in (True, False):
        failed = [
            path
            for path in chosen["path"]
            if not stacks_back(corpus / path, has_header, work / "parts", model)
        ]
        rows.append(["with" if has_header else "without", chosen.height, len(failed), *failed[:3]])
    print_table(["header", "tables", "not stacked back", "such as"], rows)


def stacks_back(path, has_header, folder, model):
    table = read(path, varmatch.ReadOptions(header=True))
    whole = pl.concat(table.frames()).rows()
    folder.mkdir(exist_ok=True)
    files = [folder / f"{part}.csv" for part in range(PARTS)]
    for part, name in enumerate(files):
        with name.open("w", encoding="utf-8", newline="") as file:
            cut = whole[part * len(whole) // PARTS : (part + 1) * len(whole) // PARTS]
            csv.writer(file).writerows([table.names, *cut] if has_header else cut)
    try:
        return varmatch.stack(files, model=model).frame[:, :-1].fill_null("").rows() == whole
    except varmatch.VarmatchError:
        return False


def main():
    jobs = ["accuracy", "parts", "speed"]
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=jobs, default=jobs[:2])
    arguments = options.parse_args()
    for job in arguments.only:
        if job == "speed":
            stacking_speed.print_timings(arguments.work / "made")
        else:
            measure = accuracy if job == "accuracy" else parts
            measure(arguments.shared, arguments.work, arguments.model)


if __name__ == "__main__":
    main()
