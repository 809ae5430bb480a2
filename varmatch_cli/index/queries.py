"""Union and search: a quick look at every table, then the scorer on the most promising."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from varmatch_cli.index.neighbours import nearness
from varmatch_cli.index.store import Snapshot
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.matching.unionability import Judge
from varmatch_cli.options import Neighbours
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.results import ColumnHits, Hit, UnionTable
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.files import same_file

SHORTLIST = 150
TABLES_AT_ONCE = 200

Place = tuple[str, str | None]  # a path and a sheet


class Query:
    def __init__(
        self,
        snapshot: Snapshot,
        profile: Profile,
        own: tuple[Path, str | None] | None,
        matcher: Matcher,
        neighbours: Neighbours,
    ) -> None:
        self.snapshot, self.profile, self.own = snapshot, profile, own
        self.matcher, self.neighbours = matcher, neighbours
        self.judge = Judge(profile, matcher)
        self.segments = [segment for segment in snapshot.segments if len(segment.files)]
        self.firsts = np.cumsum([0, *(len(segment.files) for segment in self.segments)])
        self.is_current = np.concatenate(
            [np.zeros(0, bool), *(s.is_current[s.files] for s in self.segments)]
        )

    def union(self, top: int) -> list[tuple[UnionTable, Comparison]]:
        found = []
        for (path, sheet), comparison in self._compare(self._shortlist(SHORTLIST + 3 * top, 0)):
            if verdict := self.judge.verdict(comparison):
                pairs = [comparison.pair(*pair) for pair in verdict.pairs]
                found.append(
                    (UnionTable(path, sheet, verdict.score, len(pairs), pairs), comparison)
                )
        return sorted(found, key=lambda each: (-each[0].score, *_tie_break(each[1]), each[0].path))[
            :top
        ]

    def search(self, columns: list[int], top: int) -> list[ColumnHits]:
        hits: dict[int, list[Hit]] = {column: [] for column in columns}
        for (path, sheet), comparison in self._compare(
            self._shortlist(SHORTLIST // 3 + top, 2 * top, columns)
        ):
            likely = comparison.probabilities[columns] >= max(self.matcher.threshold, 1e-6)
            for row, column in np.argwhere(likely).tolist():
                pair = comparison.pair(columns[row], column)
                hits[columns[row]].append(Hit(path, sheet, pair.right, pair.probability))
        return [
            ColumnHits(
                self.profile.names[column],
                sorted(
                    found, key=lambda hit: (-hit.probability, hit.path, hit.sheet or "", hit.column)
                )[:top],
            )
            for column, found in hits.items()
        ]

    def _shortlist(
        self, size: int, for_each_column: int, columns: list[int] | None = None
    ) -> Array:
        """The tables most like the query as a whole, and those nearest to some of its columns."""
        if not self.is_current.any():
            return np.zeros(0, np.int64)
        widths = np.concatenate([np.diff(segment.starts) for segment in self.segments])
        wanted = np.isin(np.arange(len(self.profile.names)), columns or [])
        total, chosen, seen = np.zeros(len(widths), np.float32), [], 0
        for block in nearness(self.snapshot, self.profile, self.neighbours):
            # The root, because the embedding alone is unsure of pairs that the scorer is sure of.
            total += np.sqrt(block).sum(axis=0)
            chosen += [
                self._best(row, for_each_column + 1)
                for row in block[wanted[seen : seen + len(block)]]
            ]
            seen += len(block)
        coverage = np.minimum(total, widths) / np.sqrt(seen * widths)
        parts = zip(np.split(coverage, self.firsts[1:-1]), self.segments, strict=True)
        promise = np.concatenate(
            [self.judge.promise(part, segment.topics()) for part, segment in parts]
        )
        return np.unique(np.concatenate([self._best(promise, size), *chosen]))

    def _best(self, scores: Array, count: int) -> Array:
        current = np.flatnonzero(self.is_current)
        if count >= len(current):
            return current
        return current[np.argpartition(-scores[current], count)[:count]]

    def _compare(self, tables: Array) -> Iterator[tuple[Place, Comparison]]:
        located = []
        for table, number in zip(
            tables, np.searchsorted(self.firsts, tables, "right") - 1, strict=True
        ):
            segment, position = self.segments[number], int(table - self.firsts[number])
            place = segment.paths[segment.files[position]], segment.sheets[position]
            if not self._is_query(place):
                located.append((place, segment, position))
        located.sort(key=lambda each: (each[0][0], each[0][1] or ""))
        for start in range(0, len(located), TABLES_AT_ONCE):
            some = located[start : start + TABLES_AT_ONCE]
            profiles = [segment.profile(position) for _, segment, position in some]
            yield from zip(
                (place for place, _, _ in some),
                self.matcher.compare(self.profile, profiles),
                strict=True,
            )

    def _is_query(self, place: Place) -> bool:
        if self.own is None or self.own[1] != place[1]:
            return False
        return same_file(self.own[0], os.path.join(self.snapshot.folder, place[0]))


def _tie_break(comparison: Comparison) -> tuple[int, int]:
    """By contents, so that a file's name orders only tables that are equal."""
    return len(comparison.right.names), int(comparison.right.sketches["hashes"].sum(dtype=np.int64))
