"""The folder on disk that holds the segments for one data folder and one model."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.segment import ForeignSegment, Segment, UnusableSegment
from varmatch_cli.options import PathName
from varmatch_cli.support.files import TEMPORARY_PREFIX, atomic_write

# Someone who switches between models keeps both indexes, also from one monthly run to the next.
UNUSED_SECONDS = 45 * 24 * 3600

log = logging.getLogger("varmatch")


class Shelf:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._discarded: set[Path] = set()

    @classmethod
    def of(cls, folder: Path, fingerprint: str, root: PathName | None) -> Shelf:
        digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
        root = Path(root) if root else user_cache_path("varmatch", appauthor=False)
        return cls(root / f"{digest}-{fingerprint}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.mkdir(0o700, exist_ok=True)
            lock = self._lock()
            try:
                lock.acquire(blocking=False)
            except Timeout:
                log.info("waiting for another varmatch to finish with the index")
                lock.acquire()
            try:
                os.utime(self.path)  # its last use
                for leftover in self.path.glob(f"{TEMPORARY_PREFIX}*"):
                    self.discard(leftover)
                yield
            finally:
                lock.release()
        except OSError as error:
            cause = f"{error.strerror or error}; --index names another place"
            raise VarmatchError(f"cannot keep an index in {self.path.parent}: {cause}") from error

    def segment_paths(self) -> list[Path]:
        """Newest first, so that a merged segment goes before any that it could not delete."""
        return sorted(set(self.path.glob("segment-*.safetensors")) - self._discarded, reverse=True)

    def add(self, packed: bytes) -> None:
        name = f"segment-{time.time_ns():016x}{os.urandom(4).hex()}.safetensors"
        with atomic_write(self.path / name, 0o600) as path:
            path.write_bytes(packed)

    def discard(self, path: Path) -> None:
        self._discarded.add(path)
        # Windows refuses while another process has it mapped. A later run then deletes it.
        with suppress(PermissionError):
            path.unlink(missing_ok=True)

    def for_other_models(self) -> list[Shelf]:
        digest = self.path.name.partition("-")[0]
        paths = self.path.parent.glob(f"{digest}-{'[0-9a-f]' * 8}")
        return [Shelf(path) for path in paths if path != self.path]

    def is_foreign(self) -> bool:
        """Whether another version of varmatch wrote to it last."""
        try:
            for newest in self.segment_paths()[:1]:
                Segment(newest).close()
        except (UnusableSegment, OSError) as error:
            return isinstance(error, ForeignSegment)
        return False

    def remove_if_abandoned(self) -> None:
        with suppress(OSError):  # which includes a lock that another process holds
            is_unused = time.time() - self.path.stat().st_mtime > UNUSED_SECONDS
            if is_unused or self.is_foreign():
                with self._lock().acquire(blocking=False):
                    for path in self.segment_paths():
                        path.unlink()
                shutil.rmtree(self.path)

    def _lock(self) -> FileLock:
        return FileLock(self.path / "lock", mode=0o600)
