"""The encoder's training material: many versions of each column, ready to batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column, CorpusTable, as_sample
from varmatch_cli.learning.synthesis.respelling import other_script
from varmatch_cli.learning.synthesis.sources import (
    generated_tables,
    roughen,
    row_count,
    some_rows,
    split_rows,
    take_rows,
)
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import ColumnBatch, ValueBatch
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.profile import batches
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.support.arrays import Array, ranges
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample


@dataclass(frozen=True)
class Version:
    """Part of the rows of a table. Its columns are consecutive in the pool."""

    family: str
    table: int
    start: int
    names: list[str]
    variables: list[str]


class ColumnPool:
    def __init__(
        self, tables: Sequence[CorpusTable], words: WordTable, config: Config, seed: int
    ) -> None:
        self.versions: list[Version] = []
        parts: list[ColumnBatch] = []
        size = 0

        def samples() -> Iterator[Sample]:
            nonlocal size
            for family, table, columns in _versions(tables, config, Random(seed)):
                names = [informative_name(column.name) for column in columns]
                self.versions.append(
                    Version(family, table, size, names, [c.variable for c in columns])
                )
                size += len(columns)
                yield as_sample(columns)

        for batch in batches(samples()):
            part = view_values(distinct_values(batch), words, config.values_per_column).batch
            parts.append(
                replace(
                    part, values=replace(part.values, words=part.values.words.astype(np.float16))
                )
            )

        offsets = np.cumsum([0] + [len(part.values) for part in parts])
        self.values = ValueBatch(
            *(
                np.concatenate([getattr(part.values, f.name) for part in parts])
                for f in fields(ValueBatch)
            )
        )
        self.members = np.concatenate(
            [(part.members + offsets[i])[part.shares > 0] for i, part in enumerate(parts)]
        )
        self.shares = np.concatenate([part.shares[part.shares > 0] for part in parts])
        self.counts = np.concatenate([np.count_nonzero(part.shares, axis=1) for part in parts])
        self.starts = np.cumsum(self.counts) - self.counts
        self.sizes = np.concatenate([part.sizes for part in parts])
        self.routes = np.concatenate([part.routes for part in parts])
        self.names = [name for version in self.versions for name in version.names]
        self.variables = [label for version in self.versions for label in version.variables]
        self.families = [version.family for version in self.versions for _ in version.names]
        self.by_table: dict[int, list[Version]] = defaultdict(list)
        for version in self.versions:
            self.by_table[version.table].append(version)

    def batch(self, columns: Array, most_values: Array, rng: np.random.Generator) -> ColumnBatch:
        """Each column with at most so many of its values, of which common ones stay longest."""
        counts = self.counts[columns]
        at = ranges(self.starts[columns], counts)
        owner, place = np.repeat(np.arange(len(columns)), counts), ranges(0 * counts, counts)
        at = at[np.lexsort((rng.random(len(at)) / self.shares[at], owner))]
        kept = place < most_values[owner]
        at, places = at[kept], (owner[kept], place[kept])
        used, row = np.unique(self.members[at], return_inverse=True)
        by_length = np.argsort(self.values.length[used], kind="stable")
        members = np.zeros((len(columns), places[1].max() + 1), np.int64)
        shares = np.zeros(members.shape, np.float32)
        members[places], shares[places] = np.argsort(by_length)[row], self.shares[at]
        shares /= shares.sum(axis=1, keepdims=True)
        values = self.values.take(used[by_length])
        return ColumnBatch(values, members, shares, self.sizes[columns], self.routes[columns])


def _versions(
    tables: Sequence[CorpusTable], config: Config, rng: Random
) -> Iterator[tuple[str, int, list[Column]]]:
    for number, table in enumerate(track(tables, "Preparing columns")):
        rows = list(range(len(table.sample.rows)))
        if config.preset == "paper":  # section III-D: a random split and no other change
            shuffled, cut = (
                rng.sample(rows, len(rows)),
                rng.randint(len(rows) // 4 + 1, -(-len(rows) * 3 // 4) - (len(rows) < 4)),
            )
            for part in (shuffled[:cut], shuffled[cut:]):
                yield table.family, number, take_rows(table.columns, part)
            continue
        for rough in (False, True, True):
            columns = table.columns
            for part in split_rows(columns, rng):
                version = take_rows(columns, some_rows(part, row_count(rng) * (2 - rough), rng))
                yield table.family, number, roughen(version, rng) if rough else version
    if config.preset == "paper":
        return

    number = len(tables)
    for table in rng.sample(tables, len(tables) // 15):
        script, number = other_script(rng), number + 1
        for part in split_rows(table.columns, rng):
            version = take_rows(table.columns, some_rows(part, row_count(rng), rng))
            yield table.family, number, list(map(script, version))
    for made, columns in enumerate(generated_tables(tables, rng), number + 1):
        yield f"generated {made}", made, columns
