"""Figures 2 to 4 of the paper: AUC against sample size."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from matplotlib.figure import Figure

from varmatch_cli.errors import VarmatchError
from varmatch_cli.results import Evaluation
from varmatch_cli.support.files import atomic_write

TASKS = ("Split AUC", "Diff AUC")


def draw_figures(result: Evaluation, folder: Path, embedding: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VarmatchError(f"cannot write {folder}: {error.strerror}") from error

    def is_ablation(method: str) -> bool:
        return method.startswith(f"{embedding} ")

    _draw(result, folder / "figure-2.png", ["numbers"], lambda method: not is_ablation(method))
    _draw(result, folder / "figure-3.png", ["numbers"], lambda method: method.startswith(embedding))
    _draw(
        result, folder / "figure-4.png", ["text", "strings"], lambda method: not is_ablation(method)
    )


def _draw(
    result: Evaluation, path: Path, types: Sequence[str], is_shown: Callable[[str], bool]
) -> None:
    figure = Figure(figsize=(9, 3.4 * len(types)), layout="constrained")
    panels = figure.subplots(len(types), len(TASKS), squeeze=False).ravel()
    for axes, (data, task) in zip(panels, product(types, TASKS), strict=True):
        points = [
            m for m in result.measurements if (m.subset, m.data, m.task) == ("all", data, task)
        ]
        for method in filter(is_shown, dict.fromkeys(m.method for m in points)):
            line = [m for m in points if m.method == method]
            sizes = [int(m.setting.removeprefix("n=")) for m in line]
            axes.plot(sizes, [m.value for m in line], marker="o", label=method.replace("$", r"\$"))
            axes.fill_between(sizes, [m.low for m in line], [m.high for m in line], alpha=0.15)
        axes.set(
            xscale="log",
            xlabel="values a column, at most",
            ylabel="AUC",
            title=f"{task.split()[0]}, {data}",
        )
        if axes.lines:
            axes.legend(fontsize="small")
    with atomic_write(path) as temporary:
        figure.savefig(temporary, dpi=90)
