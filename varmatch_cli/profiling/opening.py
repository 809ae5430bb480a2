"""The first steps of every verb: a model, and the tables read and profiled."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from varmatch_cli.model.loading import ModelName, load_model
from varmatch_cli.model.model import Model
from varmatch_cli.options import Device, ReadOptions
from varmatch_cli.profiling.profile import Profile, profile_tables
from varmatch_cli.tables.reading import Source, path_of, read_all
from varmatch_cli.tables.table import Sample, Table


@dataclass(frozen=True)
class Input:
    table: Table
    sample: Sample
    profile: Profile
    path: Path | None


def open_inputs(
    sources: Sequence[Source],
    options: Sequence[ReadOptions | None],
    model_name: ModelName,
    device: Device,
) -> tuple[Model, list[Input]]:
    with ThreadPoolExecutor(1) as background:
        loading = background.submit(load_model, model_name, device)
        tables = read_all(sources, options)
        samples = [table.sample() for table in tables]
        model = loading.result()
    inputs = zip(
        tables, samples, profile_tables(samples, model), map(path_of, sources), strict=True
    )
    return model, [Input(*parts) for parts in inputs]
