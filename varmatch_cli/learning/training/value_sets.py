"""Many columns as weighted sets of values, stored without padding and ready to batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from varmatch_cli.model.inputs import ColumnBatch, ValueBatch
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.profile import batches
from varmatch_cli.profiling.value_views import view_values
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.support.arrays import Array, ranges, rank_within
from varmatch_cli.tables.table import Sample


@dataclass(frozen=True)
class ValueSets:
    values: ValueBatch
    members: Array  # rows of `values`: those of the first column, then of the second, and so on
    shares: Array  # one for each member
    counts: Array  # the number of members of each column
    sizes: Array  # columns x 2, as in a ColumnBatch
    routes: Array  # one for each column

    @classmethod
    def of_tables(cls, samples: Iterable[Sample], words: WordTable, size: int) -> ValueSets:
        """The columns of all the samples, each with at most `size` of its values."""
        return cls.join(
            [
                cls._of_batch(view_values(distinct_values(batch), words, size).batch)
                for batch in batches(samples)
            ]
        )

    @classmethod
    def _of_batch(cls, batch: ColumnBatch) -> ValueSets:
        is_used = batch.shares > 0
        return cls(
            # Word vectors are most of the memory that training takes.
            values=replace(batch.values, words=batch.values.words.astype(np.float16)),
            members=batch.members[is_used],
            shares=batch.shares[is_used],
            counts=is_used.sum(axis=1),
            sizes=batch.sizes,
            routes=batch.routes,
        )

    @classmethod
    def join(cls, parts: Sequence[ValueSets]) -> ValueSets:
        offsets = np.cumsum([0, *(len(part.values) for part in parts)])
        views = {
            view.name: np.concatenate([getattr(part.values, view.name) for part in parts])
            for view in fields(ValueBatch)
        }
        return cls(
            values=ValueBatch(**views),
            members=np.concatenate([part.members + offsets[i] for i, part in enumerate(parts)]),
            shares=np.concatenate([part.shares for part in parts]),
            counts=np.concatenate([part.counts for part in parts]),
            sizes=np.concatenate([part.sizes for part in parts]),
            routes=np.concatenate([part.routes for part in parts]),
        )

    def take(self, columns: Array) -> ValueSets:
        """Some of the columns, with only the values that they hold."""
        return self._with_members(columns, self._members_of(columns), self.counts[columns])

    def thin(self, columns: Array, most_values: Array, rng: np.random.Generator) -> ValueSets:
        """Each column with at most so many of its values, of which common ones stay longest."""
        counts = self.counts[columns]
        at = self._members_of(columns)
        owner = np.repeat(np.arange(len(columns)), counts)
        at = at[np.lexsort((rng.random(len(at)) / self.shares[at], owner))]
        is_kept = rank_within(owner) < most_values[owner]
        return self._with_members(columns, at[is_kept], np.minimum(counts, most_values))

    def batch(self) -> ColumnBatch:
        """All the columns, padded to one length. Each must have a value."""
        is_used = np.arange(self.counts.max()) < self.counts[:, None]
        members = np.zeros(is_used.shape, np.int64)
        members[is_used] = self.members
        shares = np.zeros(is_used.shape, np.float32)
        shares[is_used] = self.shares
        shares /= shares.sum(axis=1, keepdims=True)
        return ColumnBatch(self.values, members, shares, self.sizes, self.routes)

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.counts) - self.counts

    def _members_of(self, columns: Array) -> Array:
        return ranges(self._starts[columns], self.counts[columns])

    def _with_members(self, columns: Array, at: Array, counts: Array) -> ValueSets:
        """Keep the members at some places. Their values are sorted by length, as a batch's are."""
        used, row = np.unique(self.members[at], return_inverse=True)
        by_length = np.argsort(self.values.length[used], kind="stable")
        new_row = np.empty_like(by_length)
        new_row[by_length] = np.arange(len(used))
        return ValueSets(
            values=self.values.take(used[by_length]),
            members=new_row[row],
            shares=self.shares[at],
            counts=counts,
            sizes=self.sizes[columns],
            routes=self.routes[columns],
        )
