"""The tables and columns that an evaluation may use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, read_corpus
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.loading import load_model
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import distinct_values

MIN_VALUES = 4  # so that each half of a column has a spread
MAX_COLUMNS = 5_000  # of each type; retrieval measures every query against them all


@dataclass(frozen=True)
class HeldOutColumn:
    cells: Sequence[str]  # shuffled, and none missing
    variable: str
    family: str
    is_openml: bool


def held_out_tables(
    folder: Path, models: Iterable[Model], split: str = "test"
) -> list[CorpusTable]:
    """The labelled tables of a split, of the families that none of the models was trained on."""
    seen = {code for model in models for code in model.tables["families"].tolist()}
    tables = [table for table in read_corpus(folder, {split}) if table.family_code not in seen]
    if not tables:
        raise VarmatchError(f"{folder}: the model was trained on every family of tables here")
    # The bundled word table names the classes, so that all models are judged on the same labels.
    label_columns(tables, load_model(None, "cpu").words)
    return tables


def held_out_columns(
    tables: Sequence[CorpusTable], model: Model, seed: int
) -> dict[Route, list[HeldOutColumn]]:
    """The columns whose variable is known, by the type that the model gives them."""
    rng = Random(seed)
    by_route: dict[Route, list[HeldOutColumn]] = {}
    for table in tables:
        values = distinct_values([table.sample])
        routes = view_values(values, model.words, model.config.values_per_column).batch.routes
        is_openml = table.origin == "openml"
        for column, entries, route in zip(table.columns, values.cells[0].T, routes, strict=True):
            # Canonical spellings, so that the baselines read `1.234,50` as the model does.
            cells = values.text.gather(entries[entries >= 0]).to_list()
            if column.variable and len(cells) >= MIN_VALUES:
                shuffled = rng.sample(cells, len(cells))
                held_out = HeldOutColumn(shuffled, column.variable, table.family, is_openml)
                by_route.setdefault(Route(route), []).append(held_out)
    return {
        route: rng.sample(columns, min(len(columns), MAX_COLUMNS))
        for route, columns in sorted(by_route.items())
    }
