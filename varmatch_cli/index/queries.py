"""Union and search: a quick look at every table, then the scorer on the most promising."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.neighbours import nearness
from varmatch_cli.index.snapshot import Snapshot, StoredTable
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.matching.unionability import Judge
from varmatch_cli.options import Neighbours
from varmatch_cli.profiling.opening import Input
from varmatch_cli.results import ColumnHits, Hit, UnionTable
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.blas import one_blas_thread
from varmatch_cli.support.cores import on_all_cores
from varmatch_cli.support.files import same_file

SHORTLIST = 150  # tables, besides a few for each that is asked for
TABLES_AT_ONCE = 200  # bounds the memory of a large `top`
LEAST_PROBABILITY = 1e-6  # so that even a threshold of nought lists no impossible pair


@dataclass(frozen=True)
class RankedTable:
    table: UnionTable
    comparison: Comparison

    def sort_key(self) -> tuple[float, int, int, str]:
        """Ties are broken by contents, so that a file's name orders only tables that are equal."""
        profile = self.comparison.right
        contents = int(profile.sketches["hashes"].sum(dtype=np.int64))
        return -self.table.score, len(profile.names), contents, self.table.path


def check_top(top: int) -> None:
    if top < 1:
        raise VarmatchError(f"top is at least 1, not {top}")


class Query:
    def __init__(
        self, snapshot: Snapshot, own: Input, matcher: Matcher, neighbours: Neighbours = "exact"
    ) -> None:
        self._snapshot = snapshot
        self._own = own
        self._matcher = matcher
        self._neighbours = neighbours
        self._judge = Judge(own.profile, matcher)

    def union(self, top: int) -> list[RankedTable]:
        found = []
        compared = self._compare(self._shortlist(SHORTLIST + 3 * top))
        hopeful = [(table, comparison) for table, comparison in compared if comparison.matched]
        verdicts = self._judge.verdicts([comparison for _, comparison in hopeful])
        for (table, comparison), verdict in zip(hopeful, verdicts, strict=True):
            if verdict:
                pairs = [comparison.pair(*pair) for pair in verdict.pairs]
                listed = UnionTable(table.path, table.sheet, verdict.score, len(pairs), pairs)
                found.append(RankedTable(listed, comparison))
        return sorted(found, key=RankedTable.sort_key)[:top]

    def search(self, top: int, columns: list[int] | None = None) -> list[ColumnHits]:
        """For the query's columns at these positions, or for all."""
        names = self._own.profile.names
        columns = list(range(len(names))) if columns is None else columns
        hits: dict[int, list[Hit]] = {column: [] for column in columns}
        # A column's partners may lie in tables quite unlike the query, so each nominates its own.
        shortlist = self._shortlist(SHORTLIST // 3 + top, columns, nominees=2 * top + 1)
        threshold = max(self._matcher.threshold, LEAST_PROBABILITY)
        for table, comparison in self._compare(shortlist):
            for row, column in np.argwhere(comparison.probabilities >= threshold).tolist():
                if row in hits:
                    pair = comparison.pair(row, column)
                    hits[row].append(Hit(table.path, table.sheet, pair.right, pair.probability))
        return [
            ColumnHits(names[column], sorted(found, key=_hit_order)[:top])
            for column, found in hits.items()
        ]

    @one_blas_thread()
    def _shortlist(self, size: int, columns: Sequence[int] = (), nominees: int = 0) -> Array:
        """The numbers of the tables most like the query, and of those nearest to each column."""
        snapshot = self._snapshot
        if not len(snapshot.current):
            return snapshot.current
        profile = self._own.profile
        total = np.zeros(len(snapshot.widths), np.float32)
        nominated = []
        for column, row in enumerate(nearness(snapshot, profile, self._neighbours)):
            # The root, because the embedding alone is unsure of pairs that the scorer is sure of.
            total += np.sqrt(row)
            if column in columns:
                nominated.append(self._best(row, nominees))
        widths = snapshot.widths
        coverage = np.minimum(total, widths) / np.sqrt(len(profile.names) * widths)
        stops = np.cumsum([len(segment.files) for segment in snapshot.with_tables])
        promises = on_all_cores(
            lambda part, segment: self._judge.promise(part, segment.topics()),
            np.split(coverage, stops[:-1]),
            snapshot.with_tables,
        )
        promise = np.concatenate(promises)
        return np.unique(np.concatenate([self._best(promise, size), *nominated]))

    def _best(self, scores: Array, count: int) -> Array:
        """The numbers of the current tables that score highest, given every table's score."""
        current = self._snapshot.current
        if count >= len(current):
            return current
        return current[np.argpartition(-scores[current], count)[:count]]

    def _compare(self, numbers: Array) -> Iterator[tuple[StoredTable, Comparison]]:
        tables = [table for table in self._snapshot.tables(numbers) if not self._is_own(table)]
        for some in batched(tables, TABLES_AT_ONCE, strict=False):
            profiles = [table.profile() for table in some]
            yield from zip(some, self._matcher.compare(self._own.profile, profiles), strict=True)

    def _is_own(self, table: StoredTable) -> bool:
        if self._own.path is None or self._own.table.sheet != table.sheet:
            return False
        return same_file(self._own.path, self._snapshot.folder / table.path)


def _hit_order(hit: Hit) -> tuple[float, str, str, str]:
    return -hit.probability, hit.path, hit.sheet or "", hit.column
