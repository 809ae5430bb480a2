"""Figure 1 of the paper: a t-SNE map of a folder's columns, as a page or a picture."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.snapshot import Snapshot
from varmatch_cli.lexicon.vocabulary import telling_name
from varmatch_cli.reports.page import write_page
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.printing import printable, shortened

MIN_COLUMNS = 3
MAX_COLUMNS = 5_000  # t-SNE takes about a minute on this many
PERPLEXITY = 30  # scikit-learn's default; it must stay well under the number of points
COLOURS = "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #bcbd22 #17becf #111111".split()
GREY = "#c8cdd4"


@dataclass(frozen=True)
class EmbeddedColumn:
    table: str
    name: str
    h: Array


@dataclass(frozen=True)
class Dot:
    table: str
    column: str
    x: float  # from 0 to 1, as y is
    y: float
    colour: str


@dataclass(frozen=True)
class ColumnMap:
    title: str
    dots: list[Dot]  # the grey ones first, so that the others lie on top
    legend: dict[str, str]  # the colours of the commonest names


def draw_columns(snapshot: Snapshot, seed: int) -> list[EmbeddedColumn]:
    """The columns with values of tables drawn at random, until there are enough."""
    tables = snapshot.tables(snapshot.current)
    columns: list[EmbeddedColumn] = []
    for table in Random(seed).sample(tables, len(tables)):
        profile = table.profile()
        columns += [
            EmbeddedColumn(table.where, name, h)
            for name, h in zip(profile.names, profile.h, strict=True)
            if h.any()
        ]
        if len(columns) >= MAX_COLUMNS:
            break
    if len(columns) < MIN_COLUMNS:
        raise VarmatchError(f"{snapshot.folder}: a map needs at least three columns with values")
    return columns[:MAX_COLUMNS]


def lay_out(columns: list[EmbeddedColumn], seed: int) -> ColumnMap:
    from sklearn.manifold import TSNE

    tsne = TSNE(perplexity=min(PERPLEXITY, len(columns) / 3), init="random", random_state=seed)
    places = tsne.fit_transform(np.stack([column.h for column in columns]))
    places = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
    names = [telling_name(column.name) for column in columns]
    commonest = [name for name, _ in Counter(filter(None, names)).most_common(len(COLOURS))]
    legend = dict(zip(commonest, COLOURS, strict=False))
    dots = [
        Dot(column.table, column.name, x, y, legend.get(name, GREY))
        for column, name, (x, y) in zip(columns, names, places.tolist(), strict=True)
    ]
    dots.sort(key=lambda dot: dot.colour != GREY)
    return ColumnMap(f"A map of {len(dots):,} columns", dots, legend)


def map_writer(output: Path) -> Callable[[Path, ColumnMap], None]:
    writers = {".html": _write_page, ".png": _write_picture}
    if output.suffix.lower() not in writers:
        raise VarmatchError(f"{output}: the output's name must end in .html or .png")
    return writers[output.suffix.lower()]


def _write_page(path: Path, column_map: ColumnMap) -> None:
    write_page(path, "column_map.html", **vars(column_map))


def _write_picture(path: Path, column_map: ColumnMap) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 7), layout="constrained")
    axes = figure.subplots()
    for name, colour in [("other", GREY), *column_map.legend.items()]:
        dots = [dot for dot in column_map.dots if dot.colour == colour]
        label = printable(shortened(name, 30))
        axes.scatter([d.x for d in dots], [d.y for d in dots], s=12, color=colour, label=label)
    axes.set(title=column_map.title, xticks=[], yticks=[])
    figure.legend(loc="outside right upper")
    with atomic_write(path) as temporary:
        figure.savefig(temporary, dpi=100)
