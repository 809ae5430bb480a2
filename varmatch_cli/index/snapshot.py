"""The index as it stood when it was opened. Later builds do not disturb it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from varmatch_cli.index.segment import Segment
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.results import Located
from varmatch_cli.support.arrays import Array


@dataclass(frozen=True)
class StoredTable(Located):
    segment: Segment
    position: int

    def profile(self) -> Profile:
        return self.segment.profile(self.position)


class Snapshot:
    """Tables are numbered through the segments, with those of files that have changed since."""

    def __init__(self, folder: Path, place: Path, segments: list[Segment]) -> None:
        self.folder = folder
        self.place = place
        self.segments = segments
        self.with_tables = [segment for segment in segments if len(segment.files)]
        self.widths = _joined([np.diff(segment.starts) for segment in segments])  # of each table
        self.current = np.flatnonzero(_joined([s.is_current[s.files] for s in segments]))
        self._firsts = np.cumsum([0, *(len(segment.files) for segment in segments)])

    def tables(self, numbers: Array) -> list[StoredTable]:
        """In the order of their paths, which unlike their numbers is the same in every build."""
        tables = []
        for number in numbers.tolist():
            holder = np.searchsorted(self._firsts, number, "right") - 1
            segment = self.segments[holder]
            position = number - int(self._firsts[holder])
            path = segment.paths[segment.files[position]]
            tables.append(StoredTable(path, segment.sheets[position], segment, position))
        return sorted(tables, key=lambda table: (table.path, table.sheet or ""))


def _joined(parts: list[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int64), *parts])
