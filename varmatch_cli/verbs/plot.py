"""Figure 1 of the paper: a t-SNE map of a folder's columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.index.store import Snapshot, Store
from varmatch_cli.learning.corpus.labels import telling_name
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName
from varmatch_cli.reports.page import escape, write_page
from varmatch_cli.results import Located
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.files import atomic_write, check_output
from varmatch_cli.support.printing import printable, shortened

MAX_POINTS = 5_000
COLOURS = "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #bcbd22 #17becf #111111".split()
GREY = "#c8cdd4"


@dataclass(frozen=True)
class Point:
    table: str
    column: str
    h: Array


def plot(
    folder: PathName,
    output: PathName,
    *,
    seed: int = 0,
    index: PathName | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> Path:
    """Draw the columns' embeddings, coloured by the commonest names."""
    output = Path(output)
    draw = {".html": _draw_page, ".png": _draw_picture}.get(output.suffix.lower())
    if draw is None:
        raise VarmatchError(f"{output}: the output's name must end in .html or .png")
    require_extra("evaluate", "sklearn", "matplotlib")
    store = Store(folder, index, model, device)
    check_output(output, store.inputs_at_risk(output), force=True)
    points = store.use(lambda snapshot: _draw_points(snapshot, Random(seed)))
    if len(points) < 3:
        raise VarmatchError(f"{folder}: a map needs at least three columns with values")
    from sklearn.manifold import TSNE

    tsne = TSNE(perplexity=min(30, len(points) / 3), init="random", random_state=seed)
    places = tsne.fit_transform(np.stack([point.h for point in points]))
    places = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
    names = [telling_name(point.column) for point in points]
    commonest = [name for name, _ in Counter(filter(None, names)).most_common(len(COLOURS))]
    legend = dict(zip(commonest, COLOURS, strict=False))
    draw(output, points, places, np.array([legend.get(name, GREY) for name in names]), legend)
    return output


def _draw_points(snapshot: Snapshot, rng: Random) -> list[Point]:
    """The columns of tables drawn at random, until there are enough."""
    tables = [
        (Located(segment.paths[file], segment.sheets[table]).where, segment, table)
        for segment in snapshot.segments
        for table, file in enumerate(segment.files)
        if segment.is_current[file]
    ]
    tables.sort(key=lambda each: each[0])
    points: list[Point] = []
    for where, segment, table in rng.sample(tables, len(tables)):
        profile = segment.profile(table)
        points += [
            Point(where, name, h)
            for name, h in zip(profile.names, profile.h, strict=True)
            if h.any()
        ]
        if len(points) >= MAX_POINTS:
            break
    return points[:MAX_POINTS]


def _draw_page(
    path: Path, points: list[Point], places: Array, colours: Array, legend: dict[str, str]
) -> None:
    def body() -> Iterator[str]:
        keys = (
            f'<span style="color:{colour}">●</span>&nbsp;{escape(name, 40)}'
            for name, colour in legend.items()
        )
        yield f"<p>{' &ensp; '.join(keys)}</p><p>Point at a dot for its table and column.</p>"
        yield '<svg viewBox="-10 -10 1020 770" role="img" aria-label="Map of columns">'
        for i in np.argsort(colours != GREY, kind="stable"):
            (x, y), about = places[i], f"{escape(points[i].table)}: {escape(points[i].column)}"
            dot = f'cx="{1000 * x:.0f}" cy="{750 * y:.0f}" r="4" fill="{colours[i]}"'
            yield f"<circle {dot}><title>{about}</title></circle>"
        yield "</svg>"

    write_page(path, f"A map of {len(points):,} columns", body())


def _draw_picture(
    path: Path, points: list[Point], places: Array, colours: Array, legend: dict[str, str]
) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 7), layout="constrained")
    axes = figure.subplots()
    for name, colour in {"other": GREY, **legend}.items():
        x, y = places[colours == colour].T
        axes.scatter(x, y, s=12, color=colour, label=printable(shortened(name, 30)))
    axes.set(title=f"A map of {len(points):,} columns", xticks=[], yticks=[])
    figure.legend(loc="outside right upper")
    with atomic_write(path) as temporary:
        figure.savefig(temporary, dpi=100)
