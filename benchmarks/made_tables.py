"""Seeded inputs for the speed benchmark."""

import csv
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from varmatch_cli.learning.corpus.tables import as_sample, label_columns, read_corpus
from varmatch_cli.learning.synthesis.versions import roughen, some_rows, take_rows
from varmatch_cli.model.loading import load_model

WORDS = pl.Series(
    "amber bjørk cèdre delta ember fjord grove hügel island juniper "
    "kelp lagoon meadow north orchard prairie quarry río summit tundra".split()
)
LINE_BREAK_SHARE = 0.001


def frame(rows: int, columns: int, seed: int) -> pl.DataFrame:
    """Integers, decimals, categories, phrases, dates and codes, each column with its own range.

    Words have accents. Phrases have commas, quotes and a few line breaks, so they are quoted.
    """
    rng = np.random.default_rng(seed)

    def words(among=20):
        return WORDS.gather(rng.integers(among, size=rows))

    def phrases():
        shares = [0.8 - LINE_BREAK_SHARE, 0.15, 0.05, LINE_BREAK_SHARE]
        joints = pl.Series([", ", " ", ' 5" ', "\n"]).gather(rng.choice(4, rows, p=shares))
        return words() + joints + words()

    makers = [
        lambda i: rng.integers(i, 20 + 7 * i, rows),
        lambda i: rng.lognormal(i % 9, 0.8, rows).round(2),
        lambda i: words(3 + i % 17),
        lambda i: phrases(),
        lambda i: np.datetime64("1990-01-01") + rng.integers(30 * i, 30 * i + 4000, rows),
        lambda i: rng.normal(i, 5, rows).round(3),
        lambda i: f"K{i}-" + pl.Series(rng.integers(10**5, size=rows)).cast(pl.String),
    ]
    made = {
        f"{WORDS[i % 20]}_{i}_{'ab'[seed % 2]}": makers[i % len(makers)](i) for i in range(columns)
    }
    return pl.DataFrame(made).select(rng.permutation(list(made)).tolist())


def pair(folder: Path, rows: int, columns: int, suffix: str = "csv") -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{rows}x{columns}-{side}.{suffix}" for side in "ab"]
    for seed, path in enumerate(paths):
        if not path.exists():
            table = frame(min(rows, 1_000_000), columns, seed)
            table = pl.concat([table] * max(1, rows // 1_000_000), rechunk=False)
            getattr(table, f"write_{'excel' if suffix == 'xlsx' else suffix}")(path)
    return paths


def lake(corpus: Path, folder: Path, count: int) -> Path:
    """Corpus tables, cut to some rows and columns and respelled."""
    if not (folder / "done").exists():
        rng, tables = Random(0), read_corpus(corpus, {"train", "dev"})
        label_columns(tables, load_model().words)
        for number in range(count):
            table = tables[number % len(tables)]
            columns = [column for column in table.columns if rng.random() < 0.95] or table.columns
            rows = some_rows(range(len(table.sample.rows)), rng.randint(10, 30), rng)
            sample = as_sample(roughen(take_rows(columns, rows), rng))
            path = folder / f"{number // 1000}" / f"{number}.csv"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([sample.names, *sample.rows])
        (folder / "done").touch()
    return folder
