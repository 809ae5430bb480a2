"""Time and memory of whole processes, beside the peers. Run it on an idle machine."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import polars as pl

import varmatch_cli as varmatch
from benchmarks import made_tables
from benchmarks.suites import Suites, parser, print_table

VARMATCH = [str(Path(sys.executable).with_name("varmatch"))]
COMA = Path(__file__).with_name("coma.py")
LAKE_TABLES = 100_000
HEADERS = ["job", "seconds", "MiB", "compared with", "its seconds", "its MiB", "ratio"]


def measure(*command, runs=5):
    """The median seconds, and the peak MiB of the largest process, by GNU time."""
    seconds, peak = [], 0
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", *map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        seconds.append(time.perf_counter() - start)
        peak = max(peak, int(done.stderr.split()[-1]) // 1024)
    return median(seconds), peak


def side_by_side(*commands, runs):
    """As `measure`, for commands that take turns, so that a slow spell slows them all."""
    rounds = [[measure(*command, runs=1) for command in commands] for _ in range(runs)]
    by_command = (zip(*own, strict=True) for own in zip(*rounds, strict=True))
    return [(median(seconds), max(peaks)) for seconds, peaks in by_command]


def timed(action, runs=1):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return median(seconds)


class Speed:
    def __init__(self, suites, peer):
        self.suites, self.peer = suites, peer
        self.made = suites.work / "made"
        self.small = made_tables.pair(self.made, 500, 20)

    def align(self):
        for rows, columns, runs in [(500, 20, 15), (100, 300, 3)]:
            paths = made_tables.pair(self.made, rows, columns)
            commands = [*VARMATCH, "align", *paths], [self.peer, COMA, *paths]
            own, peer = side_by_side(*commands, runs=runs)
            yield [f"align, {rows:,} x {columns:,}", *own, "COMA", *peer, peer[0] / own[0]]
        widest = made_tables.pair(self.made, 100, 2_000)
        yield ["align, 100 x 2,000", *measure(*VARMATCH, "align", *widest, runs=1)]

    def warm(self):
        pairs = [
            (case / "a.csv", case / "b.csv")
            for case in self.suites.cases("named")
            if case.parent.name != "gdc"
        ]
        varmatch.align(*self.small)
        own = timed(lambda: [varmatch.align(*pair) for pair in pairs])
        peer = float(
            subprocess.check_output([self.peer, COMA, *(path for pair in pairs for path in pair)])
        )
        yield [f"align, API, {len(pairs)} cases", own, "", "COMA", peer, "", peer / own]

    def corpus(self):
        folder = self.suites.corpus / "tables"
        index = self.suites.work / "speed-index"
        shutil.rmtree(index, ignore_errors=True)
        before = os.times()
        build = measure(*VARMATCH, "index", "build", folder, "--index", index, runs=1)
        busy = sum(os.times()[2:4]) - sum(before[2:4])
        rate = varmatch.index_info(folder, index=index).columns / build[0]
        yield [f"index build, corpus: {rate:.0f} columns/s, {busy / build[0]:.1f} cores", *build]
        yield from self._queries("corpus", folder, index)

    def lake(self):
        folder = made_tables.lake(self.suites.corpus, self.made / "lake", LAKE_TABLES)
        index = self.suites.work / "speed-index"
        shutil.rmtree(index, ignore_errors=True)
        build = measure(*VARMATCH, "index", "build", folder, "--index", index, runs=1)
        yield [
            f"index build, lake of {varmatch.index_info(folder, index=index).columns:,} columns",
            *build,
        ]
        yield from self._queries("lake", folder, index)

    def others(self):
        output = self.made / "out.csv"
        yield [
            "stack, 500 rows",
            *measure(*VARMATCH, "stack", *self.small, "-o", output, "--force"),
        ]
        yield ["stack, API, 500 rows", timed(lambda: varmatch.stack(self.small), 5)]
        yield ["label, API, 500 rows", timed(lambda: varmatch.label(self.small[0]), 5)]
        for rows in (500, 10**6):
            paths, runs = made_tables.pair(self.made, rows, 20), 3 if rows == 500 else 1
            yield [f"label, {rows:,} rows", *measure(*VARMATCH, "label", paths[0], runs=runs)]
            yield [
                f"align, Parquet, {rows:,} rows",
                *measure(
                    *VARMATCH, "align", *made_tables.pair(self.made, rows, 20, "parquet"), runs=runs
                ),
            ]
            frames = [pl.read_csv(path) for path in paths]
            for name, pair in (
                ("polars", frames),
                ("pandas", [frame.to_pandas() for frame in frames]),
            ):
                yield [
                    f"align, API, {name}, {rows:,} rows",
                    timed(lambda pair=pair: varmatch.align(*pair), 3),
                ]
        for rows in (500, 50_000):
            yield [
                f"align, Excel, {rows:,} rows",
                *measure(
                    *VARMATCH, "align", *made_tables.pair(self.made, rows, 20, "xlsx"), runs=1
                ),
            ]

    def _queries(self, name, folder, index):
        for verb in ("union", "search"):
            query = [*VARMATCH, verb, self.small[0], "--repo", folder, "--index", index]
            own, small = side_by_side(query, [*VARMATCH, "align", *self.small], runs=7)
            yield [f"{verb}, {name}", *own, "small align", *small, own[0] / small[0]]
            call = partial(getattr(varmatch, verb), self.small[0], folder, index=index)
            yield [f"{verb}, API, {name}", timed(call, 5)]


def main():
    jobs = ["align", "warm", "corpus", "lake", "others"]
    options = parser(__doc__)
    options.add_argument("--peer", required=True, help="a Python that has valentine 1.1.0")
    options.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    arguments = options.parse_args()
    compileall.compile_dir(Path(varmatch.__file__).parent, quiet=1)  # as an install does
    speed = Speed(Suites(arguments.shared, arguments.work), arguments.peer)
    for job in arguments.only:
        print_table(HEADERS, getattr(speed, job)())


if __name__ == "__main__":
    main()
