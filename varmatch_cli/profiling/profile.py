"""A profile is all that scoring knows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.dependencies import record_dependencies
from varmatch_cli.profiling.order import record_order
from varmatch_cli.profiling.sketches import drawn_tokens, sketch
from varmatch_cli.profiling.topics import TOPIC, record_subjects
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.support.arrays import Array, quantize
from varmatch_cli.support.blas import one_blas_thread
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

    def take(self, columns: Array) -> Profile:
        names = [self.names[i] for i in columns]
        return Profile(names, self.h[columns], self.g[columns], self.sketches[columns], self.topic)

    def unnamed(self) -> Profile:
        topic = np.zeros(1, TOPIC)
        topic["values"] = self.topic["values"]
        return replace(self, names=[""] * len(self.names), topic=topic[0])

    def canonical_order(self) -> Array:
        """An order of the columns that does not depend on the file's, so that no tie does."""
        contents = self.sketches["hashes"].astype(np.int64).sum(axis=1)
        shares = np.ascontiguousarray(self.sketches["shares"]).view(np.uint16)
        keys = zip(contents.tolist(), map(bytes, shares), self.names, strict=True)
        return np.array([i for _, i in sorted(zip(keys, range(len(contents)), strict=True))])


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


@one_blas_thread()
def _profile_batch(samples: Sequence[Sample], model: Model) -> list[Profile]:
    values = distinct_values(samples)
    views = view_values(values, model.words, model.config.values_per_column)
    h, g, implied_name = model.embed(views.batch)
    sketches = sketch(values, views, model.words)
    sketches["implied_name"] = quantize(implied_name)
    record_dependencies(sketches, values)
    record_order(sketches, values)

    widths = [len(sample.names) for sample in samples]
    column, token, weight = drawn_tokens(views)
    table = np.repeat(np.arange(len(samples)), widths)
    topics = np.zeros(len(samples), TOPIC)
    record_subjects(topics["values"], table[column], token, weight, model.words)
    named = model.words.tokenize(
        [informative_name(name) for sample in samples for name in sample.names]
    )
    record_subjects(
        topics["names"], table[named.owners], named.ids, np.ones(len(named.ids)), model.words
    )
    stops = np.cumsum(widths)
    spans = [slice(stop - width, stop) for stop, width in zip(stops, widths, strict=True)]
    return [
        Profile(sample.names, h[span], g[span], sketches[span], topics[i])
        for i, (sample, span) in enumerate(zip(samples, spans, strict=True))
    ]
