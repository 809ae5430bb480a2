"""The index of one folder: a set of segments, brought up to date whenever it is opened.

There is no manifest to fall out of step. A file is indexed if some segment holds its path with its
present stamp, so a segment that is lost, damaged or never finished only means work to redo.
"""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from platformdirs import user_cache_path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.segment import FORMAT_VERSION, DamagedSegment, Entry, Segment, pack
from varmatch_cli.index.workers import Stamps, plan_jobs, run_jobs
from varmatch_cli.model.loading import ModelName, load_model, model_files
from varmatch_cli.options import Device, PathName
from varmatch_cli.results import IndexInfo, Skipped
from varmatch_cli.support.files import TEMPORARY_PREFIX, atomic_write
from varmatch_cli.support.progress import track
from varmatch_cli.tables.folder import scan

Result = TypeVar("Result")

SEGMENT_COLUMNS = 16_000
MAX_SMALL_SEGMENTS = 8
MAX_OUTDATED_SHARE = 0.25

log = logging.getLogger("varmatch")


@dataclass(frozen=True)
class Snapshot:
    """The index as it stood when it was opened. Later builds do not disturb it."""

    folder: Path
    place: Path
    segments: list[Segment]
    skipped: list[Skipped]
    profiled: int
    outdated: int


class Store:
    def __init__(
        self, folder: PathName, root: PathName | None, model: ModelName, device: Device = "auto"
    ) -> None:
        self.given, self.folder = Path(folder), Path(os.path.realpath(folder))
        self.model, self.device = load_model(model, "cpu"), device
        self._model_name = model and self.model.folder  # a worker finds the bundled one itself
        digest = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16]
        root = Path(root) if root else user_cache_path("varmatch", appauthor=False)
        self.place = root / f"{digest}-{self.model.fingerprint}"

    def use(self, action: Callable[[Snapshot], Result], scheduler: str | None = None) -> Result:
        """Run something on the fresh index. Damage shows on reading, and is then repaired."""
        for _ in range(len(self._paths()) + 2):
            try:
                return action(self._refresh(scheduler))
            except DamagedSegment as damage:
                self._discard(damage)
        raise VarmatchError(f"{self.place}: the index is damaged as soon as it is written")

    def inputs_at_risk(self, output: Path) -> list[Path]:
        """The model's files and the folder's tables, which may be links to anywhere."""
        if not output.exists():  # a large folder is slow to list
            return []
        tables = [self.folder / path for path in scan(self.given, [])]
        return [*model_files(self.model.folder), *tables]

    def info(self, snapshot: Snapshot) -> IndexInfo:
        segments = snapshot.segments
        return IndexInfo(
            folder=str(self.folder),
            index=str(self.place),
            model=f"{self._model_name or 'bundled'} ({self.model.fingerprint})",
            version=FORMAT_VERSION,
            bytes=sum(segment.bytes for segment in segments),
            tables=sum(int(segment.is_current[segment.files].sum()) for segment in segments),
            columns=sum(segment.current_columns() for segment in segments),
            profiled=snapshot.profiled,
            outdated=snapshot.outdated,
            skipped=snapshot.skipped,
        )

    def look(self) -> Snapshot:
        """The index as it is, without bringing it up to date."""
        skipped: list[Skipped] = []
        stamps = scan(self.given, skipped)
        if not self.place.is_dir():
            raise VarmatchError(
                f"{self.given}: has no index for this model; run varmatch index build"
            )
        with self._locked():
            segments, missing = self._open(stamps)
        return self._snapshot(segments, skipped, 0, len(missing))

    def _refresh(self, scheduler: str | None) -> Snapshot:
        if not self.given.is_dir():
            raise VarmatchError(f"{self.given}: is not a folder")
        with self._locked():
            skipped: list[Skipped] = []
            stamps = scan(self.folder, skipped)
            segments, missing = self._open(stamps)
            if jobs := plan_jobs(missing):
                done = run_jobs(
                    self.folder,
                    jobs,
                    self._model_name,
                    self.model.fingerprint,
                    self.device,
                    scheduler,
                )
                for packed in track(done, f"Profiling {len(missing):,} files", len(jobs)):
                    self._write(packed)
                segments = self._open(stamps)[0]
            if self._compact(segments):
                segments = self._open(stamps)[0]
        return self._snapshot(segments, skipped, len(missing), 0)

    def _snapshot(
        self, segments: list[Segment], skipped: list[Skipped], profiled: int, outdated: int
    ) -> Snapshot:
        skipped += [
            Skipped(s.paths[file], cause)
            for s in segments
            for file, cause in s.failures
            if s.is_current[file]
        ]
        skipped.sort(key=lambda each: each.path)
        return Snapshot(self.folder, self.place, segments, skipped, profiled, outdated)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            self.place.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.place.mkdir(0o700, exist_ok=True)
            lock = FileLock(self.place / "lock", mode=0o600)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                log.info("waiting for another varmatch to finish with the index of %s", self.given)
                lock.acquire()
            try:
                for leftover in self.place.glob(f"{TEMPORARY_PREFIX}*"):
                    leftover.unlink(missing_ok=True)
                yield
            finally:
                lock.release()
        except OSError as error:
            cause = f"{error.strerror or error}; --index names another place"
            raise VarmatchError(f"cannot keep an index in {self.place.parent}: {cause}") from error

    def _paths(self) -> list[Path]:
        return sorted(self.place.glob("segment-*.safetensors"))

    def _open(self, stamps: Stamps) -> tuple[list[Segment], Stamps]:
        """The segments, each knowing which of its files are current, and the files in none."""
        segments, missing = [], dict(stamps)
        for path in self._paths():
            try:
                segment = Segment(path)
            except DamagedSegment as damage:
                self._discard(damage)
                continue
            files = zip(segment.paths, segment.stamps, strict=True)
            segment.is_current = np.array(
                [missing.get(name) == stamp and bool(missing.pop(name)) for name, stamp in files]
            )
            segments.append(segment)
        return segments, missing

    def _discard(self, damage: DamagedSegment) -> None:
        log.warning("part of the index of %s is damaged, and is made again", self.given)
        damage.path.unlink(missing_ok=True)

    def _write(self, packed: bytes) -> None:
        with atomic_write(self.place / f"segment-{os.urandom(8).hex()}.safetensors", 0o600) as path:
            path.write_bytes(packed)

    def _compact(self, segments: list[Segment]) -> bool:
        """Merge small segments, and rewrite those that are largely out of date."""
        waiting = _worth_merging(segments)
        is_changed = bool(waiting)
        while waiting:
            merged: list[Path] = []
            entries: list[Entry] = []
            columns = 0
            while waiting and columns < SEGMENT_COLUMNS:
                segment = waiting.pop()
                segments.remove(segment)  # which unmaps it
                entries += segment.entries()
                columns += segment.current_columns()
                merged.append(segment.path)
            if entries:
                self._write(pack(entries))
            for path in merged:
                path.unlink(missing_ok=True)
        return is_changed


def _worth_merging(segments: list[Segment]) -> list[Segment]:
    stale = [s for s in segments if 1 - s.is_current.mean() > MAX_OUTDATED_SHARE]
    small = [s for s in segments if s.current_columns() < SEGMENT_COLUMNS / 2 and s not in stale]
    return stale + small * (len(small) > MAX_SMALL_SEGMENTS)
