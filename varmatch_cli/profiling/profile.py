"""A profile is all that scoring knows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varmatch_cli.arrays import Array, quantize
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.dependencies import record_dependencies
from varmatch_cli.profiling.sketches import drawn_tokens, sketch
from varmatch_cli.profiling.topics import topics
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.profiling.views import view_values
from varmatch_cli.tables.table import Sample

BATCH_CELLS = 400_000
BATCH_COLUMNS = 2_000


@dataclass(frozen=True)
class Profile:
    names: list[str]
    h: Array
    g: Array
    sketches: Array
    topic: Array  # one record

    def take(self, columns: Array) -> "Profile":
        names = [self.names[i] for i in columns]
        return Profile(names, self.h[columns], self.g[columns], self.sketches[columns], self.topic)

    def unnamed(self) -> "Profile":
        return replace(self, names=[""] * len(self.names))


def batches(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    """Group tables, because polars and the encoder cost as much to start as to run on one."""
    batch: list[Sample] = []
    cells = columns = 0
    for sample in samples:
        batch.append(sample)
        columns += len(sample.names)
        cells += len(sample.names) * len(sample.rows)
        if cells >= BATCH_CELLS or columns >= BATCH_COLUMNS:
            yield batch
            batch, cells, columns = [], 0, 0
    if batch:
        yield batch


def profile_tables(samples: Iterable[Sample], model: Model) -> list[Profile]:
    return [profile for batch in batches(samples) for profile in _profile_batch(batch, model)]


def _profile_batch(samples: Sequence[Sample], model: Model) -> list[Profile]:
    values = distinct_values(samples)
    views = view_values(values, model.words, model.config.values_per_column)
    h, g, implied_name = model.embed(views.batch)
    sketches = sketch(values, views, model.words)
    sketches["implied_name"] = quantize(implied_name)
    record_dependencies(sketches, values)

    widths = [len(sample.names) for sample in samples]
    column, token, weight = drawn_tokens(views)
    table = np.repeat(np.arange(len(samples)), widths)[column]
    subjects = topics(table, token, weight, len(samples), model.words)
    stops = np.cumsum(widths)
    spans = [slice(stop - width, stop) for stop, width in zip(stops, widths, strict=True)]
    return [
        Profile(sample.names, h[span], g[span], sketches[span], subjects[i])
        for i, (sample, span) in enumerate(zip(samples, spans, strict=True))
    ]
