"""The index of one folder: a set of segments, brought up to date whenever it is used.

There is no manifest to fall out of step. A file is indexed if some segment holds its path with its
present stamp, so a segment that is lost, damaged or never finished only means work to redo.
"""

import logging
import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.jobs import Profiler, Stamps, plan_jobs
from varmatch_cli.index.segment import (
    FORMAT_VERSION,
    DamagedSegment,
    Entry,
    Segment,
    UnusableSegment,
    pack,
)
from varmatch_cli.index.shelf import Shelf
from varmatch_cli.index.snapshot import Snapshot
from varmatch_cli.model.loading import ModelName, load_model, model_files
from varmatch_cli.options import Device, PathName
from varmatch_cli.results import IndexInfo, Skipped
from varmatch_cli.support.progress import track
from varmatch_cli.tables.folder import scan, size_of

SEGMENT_COLUMNS = 16_000  # about 40 MB, which a merge holds in memory
MAX_SMALL_SEGMENTS = 8  # so that one new file does not set off a merge
MAX_OUTDATED_SHARE = 0.25  # of a segment's files, which every query scans in vain
SKIPPED_NAMED = 20  # more would bury the result

log = logging.getLogger("varmatch")


class Store:
    def __init__(
        self, folder: PathName, root: PathName | None, model: ModelName, device: Device = "auto"
    ) -> None:
        self.model = load_model(model, "cpu")
        self.skipped: list[Skipped] = []  # as of the last use
        self._given = Path(folder)
        self._folder = Path(os.path.realpath(folder))
        self._device = device
        self._model_name = model and self.model.folder  # a worker finds the bundled one itself
        self._shelf = Shelf.of(self._folder, self.model.fingerprint, root)
        self._segments: list[Segment] = []
        self._missing: Stamps = {}  # the files that no segment holds
        self._profiled = 0

    def use[Result](
        self, action: Callable[[Snapshot], Result], scheduler: str | None = None
    ) -> Result:
        """Run something on the fresh index. Damage shows on reading, and is then repaired."""
        for _ in range(len(self._shelf.segment_paths()) + 2):
            try:
                with closing(self):
                    self._refresh(scheduler)
                    result = action(self._snapshot())
            except DamagedSegment as damage:
                self._discard([damage])
            else:
                _name_skipped(self.skipped)
                return result
        raise VarmatchError(f"{self._shelf.path}: the index is damaged as soon as it is written")

    def look(self) -> IndexInfo:
        """Describe the index without bringing it up to date."""
        self.skipped = []
        stamps = scan(self._given, self.skipped)
        # After an upgrade, the last version's index counts as one that is wholly out of date.
        others = self._shelf.for_other_models()
        if not (self._shelf.path.is_dir() or any(shelf.is_foreign() for shelf in others)):
            raise VarmatchError(
                f"{self._given}: has no index for this model; run varmatch index build"
            )
        with closing(self), self._shelf.locked():
            self._open(stamps)
            return self.info(self._snapshot())

    def info(self, snapshot: Snapshot) -> IndexInfo:
        return IndexInfo(
            folder=str(self._folder),
            index=str(self._shelf.path),
            model=f"{self._model_name or 'bundled'} ({self.model.fingerprint})",
            version=FORMAT_VERSION,
            bytes=sum(segment.bytes for segment in snapshot.segments),
            tables=len(snapshot.current),
            columns=int(snapshot.widths[snapshot.current].sum()),
            profiled=self._profiled,
            outdated=len(self._missing),
            skipped=self.skipped,
        )

    def inputs_at_risk(self, output: Path) -> list[Path]:
        """The model's files and the folder's tables, which may be links to anywhere."""
        if not output.exists():  # a large folder is slow to list
            return []
        tables = [self._folder / path for path in scan(self._given, [])]
        return [*model_files(self.model.folder), *tables]

    def close(self) -> None:
        """Unmap the segments, without which Windows lets nobody delete them."""
        while self._segments:
            self._segments.pop().close()

    def _refresh(self, scheduler: str | None) -> None:
        if not self._given.is_dir():
            raise VarmatchError(f"{self._given}: is not a folder")
        with self._shelf.locked():
            self.skipped = []
            stamps = scan(self._folder, self.skipped)
            self._discard(self._open(stamps))
            self._profiled = len(self._missing)
            if self._missing:
                self._profile_missing(scheduler)
                self._open(stamps)
            if waiting := _worth_merging(self._segments):
                self._merge(waiting)
                self._open(stamps)
        for shelf in self._shelf.for_other_models():
            shelf.remove_if_abandoned()

    def _open(self, stamps: Stamps) -> list[UnusableSegment]:
        """Open the segments and mark their current files. Returns those that cannot be used."""
        self.close()
        self._missing = dict(stamps)
        unusable = []
        for path in self._shelf.segment_paths():
            try:
                segment = Segment(path)
            except UnusableSegment as error:
                unusable.append(error)
                continue
            self._segments.append(segment)
            segment.is_current = _claim(segment, self._missing)
        return unusable

    def _profile_missing(self, scheduler: str | None) -> None:
        from varmatch_cli.index.workers import run_jobs

        total_bytes = sum(map(size_of, self._missing.values()))
        profiler = Profiler(
            self._folder, self._model_name, self.model.fingerprint, self._device, total_bytes
        )
        jobs = plan_jobs(self._missing)
        with closing(run_jobs(profiler, jobs, scheduler)) as outcomes:
            for outcome in track(outcomes, f"Profiling {len(self._missing):,} files", len(jobs)):
                self.skipped += outcome.passing_failures
                if outcome.segment:
                    self._shelf.add(outcome.segment)

    def _merge(self, waiting: list[Segment]) -> None:
        """Write the current entries of these segments into as few as will hold them."""
        while waiting:
            merged: list[Path] = []
            entries: list[Entry] = []
            columns = 0
            while waiting and columns < SEGMENT_COLUMNS:
                with closing(waiting.pop()) as segment:
                    entries += segment.entries()
                columns += segment.current_columns()
                merged.append(segment.path)
            if entries:
                self._shelf.add(pack(entries))
            for path in merged:
                self._shelf.discard(path)

    def _discard(self, unusable: list[UnusableSegment]) -> None:
        if any(isinstance(segment, DamagedSegment) for segment in unusable):
            log.warning("part of the index of %s is damaged, and is made again", self._given)
        elif unusable:
            log.info("the index of %s is another version's, and is made again", self._given)
        for segment in unusable:
            self._shelf.discard(segment.path)

    def _snapshot(self) -> Snapshot:
        self.skipped += [
            Skipped(segment.paths[file], cause)
            for segment in self._segments
            for file, cause in segment.failures
            if segment.is_current[file]
        ]
        self.skipped.sort(key=lambda each: each.path)
        return Snapshot(self._folder, self._shelf.path, list(self._segments))


def _claim(segment: Segment, missing: Stamps) -> np.ndarray:
    """Take the files that the segment holds out of `missing`, and say for each if it did."""
    is_current = []
    for path, stamp in zip(segment.paths, segment.stamps, strict=True):
        is_current.append(missing.get(path) == stamp)
        if is_current[-1]:
            del missing[path]
    return np.array(is_current)


def _worth_merging(segments: list[Segment]) -> list[Segment]:
    stale = [s for s in segments if 1 - s.is_current.mean() > MAX_OUTDATED_SHARE]
    small = [s for s in segments if s.current_columns() < SEGMENT_COLUMNS / 2 and s not in stale]
    return stale + small if len(small) > MAX_SMALL_SEGMENTS else stale


def _name_skipped(skipped: list[Skipped]) -> None:
    for each in skipped[:SKIPPED_NAMED]:
        log.warning("skipped %s: %s", each.path, each.cause)
    if skipped:
        rest = "; varmatch index info lists them all" if len(skipped) > SKIPPED_NAMED else ""
        log.warning("%d skipped in all%s", len(skipped), rest)
