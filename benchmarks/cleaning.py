"""How well `stack --clean` converts cells and, with `--only speed` on an idle machine, how fast."""

import csv
import importlib.util
import json
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

import varmatch_cli as varmatch
from benchmarks import made_tables, respellings
from benchmarks.speed import measure
from benchmarks.stacking import read_truth, unpacked
from benchmarks.suites import parser, print_table

FEWEST_ROWS = 40
SPEED_ROWS = 1_000_000  # in each of two files
HEADED = varmatch.ReadOptions(header=True, separator=",")


def values(arguments):
    """The independent scorer's figures, and where the cells that it misses went."""
    groups = unpacked(arguments.shared, arguments.work, "stack")
    script = arguments.shared / "bench" / "score_stack.py"
    spec = importlib.util.spec_from_file_location("score_stack", script)
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    misses = []
    for task in ("free", "target"):
        folder = arguments.work / "results" / f"values-{task}"
        folder.mkdir(parents=True, exist_ok=True)
        for group in sorted(path.parent for path in groups.glob("*/values.csv")):
            output = folder / f"{group.name}.csv"
            target = group / "target.csv" if task == "target" else None
            result = varmatch.stack(
                group / "tables",
                output,
                target=target,
                clean=True,
                force=True,
                model=arguments.model,
            )
            printed = json.dumps(replace(result, mapping=None), default=vars)
            output.with_suffix(".json").write_text(printed)
            misses.append([task, group.name, *count_misses(scorer, group, result, output)])
        print(task, flush=True)
        subprocess.run([sys.executable, script, "values", groups, folder], check=True)
    headers = ["cells", "left out", "among other variables", "not converted", "wrong"]
    print_table(["task", "group", *headers], misses)


def count_misses(scorer, group, result, output):
    """A column is among other variables if most of its output column has another label."""
    truth = read_truth(group)
    placed = {
        (Path(source.path).name, column.position): column.output
        for source in result.sources
        for column in source.columns
    }
    labels, expected, rows = defaultdict(Counter), defaultdict(Counter), defaultdict(list)
    for column, name in placed.items():
        labels[name][truth.get(column)] += 1
    for row in scorer.read_rows(group / "values.csv"):
        expected[row["file"], int(row["position"])][row["value"]] = int(row["count"])
    for row in scorer.read_rows(output):
        rows[Path(row[result.source_column]).name].append(row)
    counts = Counter()
    for column, wanted in expected.items():
        name = placed.get(column)
        got = Counter(scorer.plain(row[name]) for row in rows[column[0]] if name)
        del got[None]
        missed = (wanted - got).total()
        wrong = min((got - wanted).total(), missed)
        is_misplaced = labels[name].most_common(1)[0][0] != truth.get(column)
        fate = "left out" if name is None else "misplaced" if is_misplaced else "unconverted"
        counts.update({"cells": wanted.total(), fate: missed - wrong, "wrong": wrong})
    return [counts[key] for key in ("cells", "left out", "misplaced", "unconverted", "wrong")]


def corpus_halves(arguments):
    """Tables of the dev and test splits: each one's path, names, and its two halves by column."""
    corpus = unpacked(arguments.shared, arguments.work, "corpus")
    manifest = pl.read_csv(corpus / "manifest.csv")
    chosen = manifest.filter(pl.col("split") != "train", pl.col("rows") >= FEWEST_ROWS)
    for path in chosen["path"].gather_every(arguments.every):
        with (corpus / path).open(encoding="utf-8", newline="") as file:
            names, *rows = csv.reader(file)
        middle = (len(rows) + 1) // 2
        yield (
            path,
            names,
            [list(map(list, zip(*half, strict=True))) for half in (rows[:middle], rows[middle:])],
        )


def stack_halves(folder, names, halves, **options):
    folder.mkdir(exist_ok=True)
    files = [folder / "first.csv", folder / "second.csv"]
    for path, columns in zip(files, halves, strict=True):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([names, *zip(*columns, strict=True)])
    output = folder / "out.csv"
    result = varmatch.stack(files, output, clean=True, options=HEADED, force=True, **options)
    lines = pl.read_csv(output, infer_schema=False, has_header=False)
    table = lines[1:]
    table.columns = lines.row(0)  # in a header, polars leaves doubled quotes doubled
    second = table.filter(table[result.source_column] == str(files[1]))
    outputs = [column.output for column in result.sources[1].columns]
    return result, files, [second[name].to_list() for name in outputs]


def respelled(arguments):
    """A cell is back if it comes out as it does when its half is left as it was."""
    folder = arguments.work / "halves"
    counts, failures = Counter(), []
    for path, names, (first, second) in corpus_halves(arguments):
        rng = Random(path)
        locale = rng.choice(respellings.LOCALES)
        spellings = [
            respellings.respelled(*pair, locale, rng) for pair in zip(first, second, strict=True)
        ]
        changed = [
            [cell if not each or cell in respellings.GAPS else each[1](cell) for cell in cells]
            for each, cells in zip(spellings, second, strict=True)
        ]
        *_, wanted = stack_halves(folder, names, [first, second])
        result, _, got = stack_halves(folder, names, [first, changed])
        types = {column.name: column.type for column in result.mapping.columns}
        doubted = {concern.output for concern in result.concerns}
        for i, each in enumerate(spellings):
            pairs = zip(second[i], changed[i], wanted[i], got[i], strict=False)
            cells = [(new, a, b) for old, new, a, b in pairs if old != new]
            lost = [(new, a, b) for new, a, b in cells if not are_equal(a, b)]
            is_typed = types[result.sources[1].columns[i].output] not in ("text", "category")
            wrong = [
                new
                for new, _, b in lost
                if b is not None and (is_typed or b.strip() != new.strip())
            ]
            if cells:
                is_doubted = result.sources[1].columns[i].output in doubted
                counts[each[0], "cells"] += len(cells)
                counts[each[0], "back"] += len(cells) - len(lost)
                counts[each[0], "doubted" if is_doubted else "silent"] += len(wrong)
            if lost:
                failures.append([len(lost), path, names[i], locale, *lost[0]])
    for (_, figure), count in list(counts.items()):
        counts["all", figure] += count
    rows = [
        [kind, cells, counts[kind, "back"] / cells, counts[kind, "doubted"], counts[kind, "silent"]]
        for (kind, figure), cells in counts.items()
        if figure == "cells"
    ]
    print_table(["kind", "respelled cells", "back", "wrong, with a doubt", "wrong, without"], rows)
    worst = sorted(failures, key=lambda row: -row[0])[: arguments.examples]
    print_table(["cells", "table", "column", "locale", "such as", "should be", "became"], worst)


def are_equal(first, second):
    try:
        return first == second or Decimal(first) == Decimal(second)
    except InvalidOperation, TypeError:
        return False


def letters(label):
    return "".join(filter(str.isalnum, label.casefold()))


def untouched(arguments):
    """Units, recodings, splits and joins that are proposed for halves of one table.

    Labels that a table itself spells in two ways, such as `White` and `white`, are counted apart.
    """
    columns, found = 0, []
    for path, names, halves in corpus_halves(arguments):
        result, files, _ = stack_halves(arguments.work / "halves", names, halves)
        columns += len(names)
        for column in result.mapping.columns:
            for recipe in column.recipes.values():
                recoded = {k: v for k, v in recipe.values.items() if v and column.type != "boolean"}
                if what := recipe.unit or recipe.factor or recipe.part or recipe.join or recoded:
                    is_dirt = what is recoded and all(
                        letters(k) == letters(v) for k, v in what.items()
                    )
                    command = "stack: case or spacing" if is_dirt else "stack"
                    found.append([command, path, column.name, str(what)[:60]])
        sides = {"left_options": HEADED, "right_options": HEADED}
        alignment = varmatch.align(*files, **sides, model=arguments.model)
        found += [["align", path, each.left[0], each.kind] for each in alignment.compounds]
        for match in alignment.matches:
            if match.conversion and match.conversion.settings.keys() & {"factor", "map"}:
                found.append(["align", path, match.left, match.conversion.description[:60]])
    counts = [
        (verb, sum(row[0] == verb for row in found))
        for verb in ("stack", "stack: case or spacing", "align")
    ]
    rows = [[verb, columns, count, 1000 * count / columns] for verb, count in counts]
    print_table(["command", "columns", "with a proposal", "in 1,000"], rows)
    print_table(["command", "table", "column", "proposal"], found[: arguments.examples])


def foreign_pair(folder):
    """The second file has decimal commas, day-first dates and timestamps, and capitals."""
    paths = [folder / f"to-clean-{side}.csv" for side in "ab"]
    folder.mkdir(parents=True, exist_ok=True)
    for seed, path in enumerate(paths):
        if path.exists():
            continue
        rng = np.random.default_rng(seed)
        table = made_tables.frame(SPEED_ROWS, 19, 0).sample(fraction=1, shuffle=True, seed=seed)
        seconds = pl.Series(rng.integers(16 * 10**8, 17 * 10**8, SPEED_ROWS))
        table = table.with_columns(created=pl.from_epoch(seconds))
        if seed:
            table = table.with_columns(
                pl.col(pl.String).str.to_uppercase(),
                pl.col(pl.Float64).cast(pl.String).str.replace(".", ",", literal=True),
            )
        day = "%d.%m.%Y" if seed else "%Y-%m-%d"
        table.write_csv(path, date_format=day, datetime_format=f"{day} %H:%M:%S")
    return paths


def speed(arguments):
    folder = arguments.work / "made"
    command = [sys.executable, "-m", "varmatch_cli", "stack", *foreign_pair(folder), "--force"]
    rows = []
    for suffix in ("csv", "parquet"):
        plain = measure(*command, "-o", folder / f"out.{suffix}", runs=arguments.runs)
        clean = measure(*command, "-o", folder / f"out.{suffix}", "--clean", runs=arguments.runs)
        rows.append([suffix, *plain, *clean, clean[0] / plain[0]])
    print_table(["output", "seconds", "MiB", "with --clean", "its MiB", "ratio"], rows)


def main():
    jobs = {job.__name__: job for job in (values, respelled, untouched, speed)}
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=jobs, default=list(jobs)[:3])
    options.add_argument("--every", type=int, default=1, help="take every nth corpus table")
    options.add_argument("--examples", type=int, default=10, help="how many misses to list")
    options.add_argument("--runs", type=int, default=3, help="of each timing")
    arguments = options.parse_args()
    for job in arguments.only:
        jobs[job](arguments)


if __name__ == "__main__":
    main()
