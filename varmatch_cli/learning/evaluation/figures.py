"""Figures 2 to 4 of the paper: AUC against sample size."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.evaluation.tasks import EMBEDDING
from varmatch_cli.results import Measurement
from varmatch_cli.support.files import atomic_write

TASKS = ("Split AUC", "Diff AUC")


def draw_figures(measurements: Sequence[Measurement], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VarmatchError(f"cannot write {folder}: {error.strerror}") from error
    of_models = [each for each in measurements if each.method.startswith(EMBEDDING)]
    no_ablations = [each for each in measurements if not each.method.startswith(f"{EMBEDDING} ")]
    draw_figure(no_ablations, ["numbers"], folder / "figure-2.png")
    draw_figure(of_models, ["numbers"], folder / "figure-3.png")
    draw_figure(no_ablations, ["text", "strings"], folder / "figure-4.png")


def draw_figure(measurements: Sequence[Measurement], types: Sequence[str], path: Path) -> None:
    """A row for each type of column, a panel for each task, and a line for each method."""
    figure = Figure(figsize=(9, 3.4 * len(types)), layout="constrained")
    panels = figure.subplots(len(types), len(TASKS), squeeze=False).ravel()
    for axes, (data, task) in zip(panels, product(types, TASKS), strict=True):
        wanted = ("all", data, task)
        _draw_lines(axes, [m for m in measurements if (m.subset, m.data, m.task) == wanted])
        axes.set(
            xscale="log",
            xlabel="values a column, at most",
            ylabel="AUC",
            title=f"{task.removesuffix(' AUC')}, {data}",
        )
    with atomic_write(path) as temporary:
        figure.savefig(temporary, dpi=90)


def _draw_lines(axes: Axes, points: Sequence[Measurement]) -> None:
    for method in dict.fromkeys(point.method for point in points):
        line = [point for point in points if point.method == method]
        sizes = [int(point.setting.removeprefix("n=")) for point in line]
        label = method.replace("$", r"\$")  # or matplotlib reads a folder's name as a formula
        axes.plot(sizes, [point.value for point in line], marker="o", label=label)
        lows = [point.low for point in line]
        highs = [point.high for point in line]
        axes.fill_between(sizes, lows, highs, alpha=0.15)
    if points:
        axes.legend(fontsize="small")
