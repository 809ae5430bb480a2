"""Running the paper's evaluation on a folder."""

from collections.abc import Sequence
from pathlib import Path

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.learning.evaluation.held_out import held_out_columns, held_out_tables
from varmatch_cli.learning.evaluation.tasks import EMBEDDING, measure_tasks
from varmatch_cli.model.loading import GPU_JOB_BYTES, ModelName, load_model
from varmatch_cli.options import Device, PathName
from varmatch_cli.results import Evaluation


def evaluate(
    folder: PathName,
    *,
    figures: PathName | None = None,
    ablation: Sequence[PathName] | None = None,
    seed: int = 0,
    model: ModelName = None,
    device: Device = "auto",
) -> Evaluation:
    """Measure the embedding beside the paper's baselines, on families that no model has seen.

    Args:
        folder: Tables whose column names say which columns match. If it has a `manifest.csv`,
            only the test split is used.
        figures: A folder to draw the paper's Figures 2 to 4 in.
        ablation: More models to measure. Each is reported as `Embed NAME`, after its folder.
        seed: Decides which columns, pairs and queries are drawn.
        model: A model folder or Hub id, reported as `Embed`. The default is the bundled model.
        device: Where the encoders run: `auto`, `cpu` or `cuda`.

    Returns:
        A measurement, with its 95% interval, for each type of column, task, setting and method.
    """
    if figures is not None:
        require_extra("evaluate", "matplotlib")
    names = {EMBEDDING: model} | {f"{EMBEDDING} {Path(name).name}": name for name in ablation or ()}
    models = {label: load_model(name, device, GPU_JOB_BYTES) for label, name in names.items()}
    tables = held_out_tables(Path(folder), models.values())
    columns = held_out_columns(tables, models[EMBEDDING], seed)
    measurements = measure_tasks(columns, models, seed)
    if not measurements:
        raise VarmatchError(f"{folder}: has too few columns with telling names to evaluate on")
    if figures is not None:
        from varmatch_cli.learning.evaluation.figures import draw_figures

        draw_figures(measurements, Path(figures))
    return Evaluation(len(tables), sum(map(len, columns.values())), measurements)
