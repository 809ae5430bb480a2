"""Running the paper's evaluation on a folder."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, read_corpus
from varmatch_cli.learning.evaluation.tasks import HeldOutColumn, Tasks
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.loading import GPU_JOB_BYTES, ModelName, load_model
from varmatch_cli.model.model import Model
from varmatch_cli.options import Device, PathName
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.results import Evaluation
from varmatch_cli.support.progress import track

EMBEDDING = "Embed"
MIN_VALUES = 4
MAX_COLUMNS = 5_000  # of each type


def evaluate(
    folder: PathName,
    *,
    figures: PathName | None = None,
    ablation: Sequence[PathName] | None = None,
    seed: int = 0,
    model: ModelName = None,
    device: Device = "auto",
) -> Evaluation:
    """Measure the embedding beside the paper's baselines, on families that no model has seen."""
    if figures is not None:
        require_extra("evaluate", "matplotlib")
    names = {EMBEDDING: model} | {f"{EMBEDDING} {Path(name).name}": name for name in ablation or ()}
    models = {label: load_model(name, device, GPU_JOB_BYTES) for label, name in names.items()}
    tables = held_out_tables(Path(folder), list(models.values()))
    by_route = _columns(tables, models[EMBEDDING], Random(seed))
    measurements = [
        measurement
        for route, columns in track(by_route.items(), "Evaluating")
        for measurement in Tasks(
            columns,
            route,
            models,
            seed,
        ).run()
    ]
    if not measurements:
        raise VarmatchError(f"{folder}: has too few columns with telling names to evaluate on")
    result = Evaluation(len(tables), sum(map(len, by_route.values())), measurements)
    if figures is not None:
        from varmatch_cli.learning.evaluation.figures import draw_figures

        draw_figures(result, Path(figures), EMBEDDING)
    return result


def held_out_tables(folder: Path, models: Sequence[Model]) -> list[CorpusTable]:
    seen = {code for model in models for code in model.tables["families"].tolist()}
    tables = [table for table in read_corpus(folder, {"test"}) if table.family_code not in seen]
    if not tables:
        raise VarmatchError(f"{folder}: the model was trained on every family of tables here")
    # The bundled word table names the classes, so that all models are judged on the same labels.
    label_columns(tables, load_model(None, "cpu").words)
    return tables


def _columns(
    tables: Sequence[CorpusTable], model: Model, rng: Random
) -> dict[Route, list[HeldOutColumn]]:
    by_route: dict[Route, list[HeldOutColumn]] = {}
    for table in tables:
        values = distinct_values([table.sample])
        routes = view_values(values, model.words, 48).batch.routes
        for column, entries, route in zip(table.columns, values.cells[0].T, routes, strict=True):
            # Canonical spellings, so that the baselines read `1.234,50` as the model does.
            cells = values.text.gather(entries[entries >= 0]).to_list()
            if column.variable and len(cells) >= MIN_VALUES:
                held_out = HeldOutColumn(
                    rng.sample(cells, len(cells)),
                    column.variable,
                    table.family,
                    table.origin == "openml",
                )
                by_route.setdefault(Route(route), []).append(held_out)
    return {
        route: rng.sample(found, min(len(found), MAX_COLUMNS))
        for route, found in sorted(by_route.items())
    }
