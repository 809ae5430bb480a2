"""The public suites and their independent scorer, which live outside the project."""

import argparse
import csv
import json
import logging
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

PARTLY_LABELLED = {"wdc_t2d", "wdc_sotab"}


def parser(description):
    logging.getLogger("varmatch").setLevel(logging.ERROR)
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("shared", type=Path, help="the folder with data/ and bench/")
    arguments.add_argument("work", type=Path, help="where data is unpacked and results are kept")
    arguments.add_argument("--model")
    return arguments


class Suites:
    def __init__(self, shared: Path, work: Path):
        self.scorer, self.work = shared / "bench" / "score.py", work
        for name in ("align", "union", "corpus"):
            if not (work / name).is_dir():
                with tarfile.open(shared / "data" / f"{name}.tar.xz") as archive:
                    archive.extractall(work, filter="data")
        if not (work / "blind").is_dir():
            self._run("blind", work / "align", work / "blind")
        self.corpus, self.index = work / "corpus", work / "index"

    def cases(self, mode: str) -> list[Path]:
        """The folders of the blind or named cases. Half of gdc's columns have only a name."""
        cases = sorted(self._folder(mode).glob("*/*/truth.csv"))
        return [truth.parent for truth in cases if mode == "named" or truth.parts[-3] != "gdc"]

    def queries(self) -> Iterator[tuple[Path, Path]]:
        for query in sorted(self.work.glob("union/*/queries/*.csv")):
            yield query.parent.parent, query

    def score(
        self, mode: str, name: str, results: Iterable[tuple[str, str, object]]
    ) -> dict[str, list[float]]:
        """Write each (suite, case, result) as the command line prints it, and read the scores."""
        folder = self.work / "results" / f"{mode}-{name}"
        for suite, case, result in results:
            (folder / suite).mkdir(parents=True, exist_ok=True)
            (folder / suite / f"{case}.json").write_text(json.dumps(result, default=vars))
        printed = self._run("union" if mode == "union" else "align", self._folder(mode), folder)
        rows = [line.split() for line in printed.splitlines()[1:-1]]
        return {suite: [float(figure) for figure in figures[:2]] for suite, _, *figures in rows}

    def _folder(self, mode: str) -> Path:
        return self.work / ("align" if mode == "named" else mode)

    def _run(self, *arguments) -> str:
        return subprocess.check_output([sys.executable, self.scorer, *arguments], text=True)


def read_truth(folder: Path) -> set[tuple[str, str]]:
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
        return set(map(tuple, list(csv.reader(file))[1:]))


def mean_of_seven(scores: dict[str, list[float]]) -> list[float]:
    seven = [figures for suite, figures in scores.items() if suite != "gdc"]
    return [sum(figures) / len(seven) for figures in zip(*seven, strict=True)]


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value) -> str:
        if isinstance(value, list):
            return " / ".join(map(cell, value))
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    print()
    for row in chain([headers, ["---"] * len(headers)], rows):
        print("|", " | ".join(map(cell, row)), "|", flush=True)
