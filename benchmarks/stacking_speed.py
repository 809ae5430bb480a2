"""Timings of `stack` on many files, beside DuckDB. benchmarks/stacking.py runs them."""

import sys
from itertools import product
from pathlib import Path
from random import Random

import polars as pl

from benchmarks import made_tables
from benchmarks.speed import VARMATCH, measure, side_by_side
from benchmarks.suites import print_table

COLUMNS = 20
VARIABLES = 26  # of which each layout has COLUMNS
SPELLINGS = [str, str.upper, "{} (new)".format, "src_{}".format, lambda name: name.replace("_", "")]
DUCKDB = """
import duckdb, sys
inputs = "read_csv(?, union_by_name=true, all_varchar=true, filename=true)"
duckdb.execute(f"COPY (FROM {inputs}) TO '{sys.argv[2]}'", [sys.argv[1] + "/*.csv"])
"""


def exports(made: Path, files: int, rows: int, layouts: int) -> Path:
    """A folder of files, whose layouts differ in their columns, order and names."""
    folder = made / f"exports-{files}x{rows}-{layouts}"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        pool = made_tables.frame(max(rows, 50_000), VARIABLES, 0)
        for number in range(files):
            rng = Random(number % layouts)
            names = rng.sample(sorted(pool.columns), COLUMNS)
            spelled = {rng.choice(SPELLINGS)(name): pl.col(name) for name in names}
            drawn = pool.sample(rows, seed=number).select(**spelled)
            drawn.write_csv(folder / f"{number:04}.csv")
        (folder / "done").touch()
    return folder


def stack_command(folder, output, *options):
    return [*VARMATCH, "stack", folder, "-o", output, "--force", *options]


def duckdb_command(folder, output):
    return [sys.executable, "-c", DUCKDB, folder, output]


def stack(folder, output, *options):
    output.unlink(missing_ok=True)
    return measure(*stack_command(folder, output, *options), runs=1)


def beside_duckdb(made):
    many, large = exports(made, 1_000, 1_000, 20), exports(made, 4, 500_000, 2)
    mapping = made / "mapping.json"
    stack(large, made / "out.csv", "--save", mapping)
    jobs = [
        ("1,000 files of 1,000 rows, 20 layouts", many, [[], ["--clean"]]),
        ("4 files of 500,000 rows, saved mapping", large, [["--mapping", mapping]]),
    ]
    for (name, folder, settings), suffix in product(jobs, ("csv", "parquet")):
        output = made / f"out.{suffix}"
        commands = [stack_command(folder, output, *options) for options in settings]
        *timings, peer = side_by_side(*commands, duckdb_command(folder, output), runs=3)
        for options, own in zip(settings, timings, strict=True):
            cleaned = ", cleaned" if "--clean" in options else ""
            yield [f"{name}{cleaned}, to {suffix}", *own, *peer, peer[0] / own[0]]


def growth(made):
    series = [
        [(100, 100, 100), (1_000, 100, 1_000)],
        [(100, 1_000, 20), (1_000, 1_000, 20)],
    ]
    for jobs in series:
        smallest = None
        for files, rows, layouts in jobs:
            own = stack(exports(made, files, rows, layouts), made / "out.parquet")
            smallest = smallest or own
            name = f"{files:,} files of {rows:,} rows, {layouts:,} layouts"
            yield [name, *own, own[0] / smallest[0], own[1] / smallest[1]]


def width(made):
    narrowest = None
    for columns in (1_500, 5_000):
        pair = made_tables.pair(made, 100, columns)
        own = measure(*VARMATCH, "stack", *pair, "-o", made / "out.csv", "--force", runs=1)
        narrowest = narrowest or own
        name = f"2 files of 100 rows, {columns:,} columns"
        yield [name, *own, own[0] / narrowest[0], own[1] / narrowest[1]]


def print_timings(made):
    headers = ["job", "seconds", "MiB"]
    print_table([*headers, "DuckDB's seconds", "its MiB", "times as fast"], beside_duckdb(made))
    print_table([*headers, "growth of time", "of memory"], [*growth(made), *width(made)])
