"""Reading: large files beside COMA and DuckDB, tenfold inputs, and headers on the corpus."""

import compileall
import csv
import json
from collections import Counter
from itertools import islice
from pathlib import Path

import xlsxwriter

import varmatch_cli as varmatch
from benchmarks import made_tables
from benchmarks.speed import COMA, VARMATCH, measure, side_by_side, timed
from benchmarks.stacking_speed import duckdb_command, stack, stack_command
from benchmarks.suites import Suites, parser, print_table
from varmatch_cli.tables.reading import read

MILLION = 10**6
HEADERLESS_ROWS = 120


def large(made, peer):
    folder = made / "million"
    paths = made_tables.pair(folder, MILLION, 20)
    own = measure(*VARMATCH, "align", *paths, runs=3)
    coma = measure(peer, COMA, *paths, runs=1)
    yield ["align", *own, "COMA", *coma, coma[0] / own[0]]
    for suffix in ("csv", "parquet"):
        output = made / f"out.{suffix}"
        commands = stack_command(folder, output), duckdb_command(folder, output)
        own, duckdb = side_by_side(*commands, runs=3)
        yield [f"stack to {suffix}", *own, "DuckDB", *duckdb, duckdb[0] / own[0]]


def tenfold_rows(made):
    folder = made / "ten-million"
    yield [
        "align",
        *measure(*VARMATCH, "align", *made_tables.pair(folder, 10 * MILLION, 20), runs=1),
    ]
    for suffix in ("csv", "parquet"):
        yield [f"stack to {suffix}", *stack(folder, made / f"out.{suffix}")]
        (made / f"out.{suffix}").unlink()


def sheets(folder, count):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for number in range(count):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "city"])
            for row in range(1, 20):
                sheet.write_row(row, 0, [row, f"town {number} {row}"])


def json_keys(folder, count):
    record = {f"key {number}": {"value": number} for number in range(count)}
    (folder / "t.jsonl").write_text((json.dumps(record) + "\n") * 20)


def blanks(folder, count):
    (folder / "t.csv").write_text("id,note\n" + f"1,1{' ' * count}x\n" * 20)


def tenfold_shapes(made):
    """Warm, through the API, so that starting up hides nothing."""
    for make, count in ((sheets, 100), (json_keys, 400), (blanks, 100_000)):
        seconds = []
        for size in (count, 10 * count):
            folder = made / f"{make.__name__}-{size}"
            folder.mkdir(parents=True, exist_ok=True)
            make(folder, size)
            inputs = [folder, folder]
            seconds.append(
                timed(lambda inputs=inputs: varmatch.stack(inputs, made / "out.csv", force=True), 3)
            )
        yield [f"{count:,} {make.__name__.replace('_', ' ')}", *seconds, seconds[1] / seconds[0]]


def headers(corpus, made):
    """Each corpus table as it is, and its first rows without the header."""
    counts = Counter()
    made.mkdir(parents=True, exist_ok=True)
    for path in corpus.glob("tables/*/*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            _, *rows = islice(csv.reader(file), HEADERLESS_ROWS)
        with (made / "headerless.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        counts["tables"] += 1
        counts["missed"] += not read(path).has_header
        counts["invented"] += read(made / "headerless.csv").has_header
    yield [counts["tables"], counts["missed"], counts["invented"]]


def main():
    jobs = ["large", "rows", "shapes", "headers"]
    options = parser(__doc__)
    options.add_argument("--peer", help="a Python that has valentine 1.1.0, for `large`")
    options.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    arguments = options.parse_args()
    compileall.compile_dir(Path(varmatch.__file__).parent, quiet=1)  # as an install does
    made = arguments.work / "made"
    if "large" in arguments.only:
        beside = ["compared with", "its seconds", "its MiB", "times as fast"]
        print_table(["a million rows", "seconds", "MiB", *beside], large(made, arguments.peer))
    if "rows" in arguments.only:
        print_table(["ten million rows", "seconds", "MiB"], tenfold_rows(made))
    if "shapes" in arguments.only:
        print_table(["stack", "seconds", "with ten times as many", "growth"], tenfold_shapes(made))
    if "headers" in arguments.only:
        corpus = Suites(arguments.shared, arguments.work).corpus
        print_table(
            ["tables", "header taken for data", "data taken for a header"], headers(corpus, made)
        )


if __name__ == "__main__":
    main()
