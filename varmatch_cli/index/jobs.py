"""A job turns some files of a folder into one segment, in whichever process it runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from polars.exceptions import PanicException

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.index import segment
from varmatch_cli.index.segment import Entry, pack
from varmatch_cli.model.loading import ModelName, load_model
from varmatch_cli.model.model import Model
from varmatch_cli.options import Device
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.results import Skipped
from varmatch_cli.tables.folder import Passing, read_tables, size_of
from varmatch_cli.tables.table import Sample

type Stamps = dict[str, str]  # by the files' relative paths

# A job is about a second's work: a killed build loses little, and the workers finish together.
JOB_FILES = 128
JOB_BYTES = 8_000_000


def plan_jobs(stamps: Stamps) -> list[Stamps]:
    jobs: list[Stamps] = []
    size = 0
    for path in sorted(stamps):
        if not jobs or len(jobs[-1]) == JOB_FILES or size > JOB_BYTES:
            jobs.append({})
            size = 0
        jobs[-1][path] = stamps[path]
        size += size_of(stamps[path])
    return jobs


@dataclass(frozen=True)
class JobOutcome:
    """Workers return a segment's bytes, so that only the process with the lock writes."""

    segment: bytes  # empty if there is nothing to keep
    passing_failures: list[Skipped]  # not kept, so that their files are tried again next time


@dataclass(frozen=True)
class Profiler:
    """What all the jobs of a build share. It is pickled to the workers, and called with a job."""

    folder: Path
    model_name: ModelName
    fingerprint: str
    device: Device
    total_bytes: int
    layout: str = field(default_factory=lambda: segment.PROFILE_LAYOUT)

    def __call__(self, job: Stamps) -> JobOutcome:
        model = load_model(self.model_name, self.device, self.total_bytes)
        if (model.fingerprint, segment.PROFILE_LAYOUT) != (self.fingerprint, self.layout):
            raise VarmatchError(
                "a worker has another model or varmatch; install one version everywhere"
            )
        if not self.folder.is_dir():
            raise VarmatchError(
                f"{self.folder}: a worker cannot see this folder; "
                "it must be on a shared file system"
            )
        passing: list[Skipped] = []
        entries = self._entries_or_failures(job, model, passing)
        unsettled = {failure.path for failure in passing}
        kept = [entry for entry in entries if entry.path not in unsettled]
        return JobOutcome(pack(kept) if kept else b"", passing)

    def _entries_or_failures(
        self, job: Stamps, model: Model, passing: list[Skipped]
    ) -> list[Entry]:
        """Files are profiled together, so a batch that fails is split to find the one at fault."""
        try:
            entries, failures = self._entries(job, model)
        except VarmatchError:  # about the machine: a file's own are among the failures
            raise
        except (Exception, PanicException) as error:
            if len(job) > 1:
                alone = ({path: stamp} for path, stamp in job.items())
                return [e for one in alone for e in self._entries_or_failures(one, model, passing)]
            [(path, stamp)] = job.items()
            cause = f"could not be profiled ({one_line(error)})"
            if isinstance(error, MemoryError | OSError):
                passing.append(Skipped(path, cause))
            return [Entry(path, stamp, failures=[cause])]
        passing += failures
        return entries

    def _entries(self, job: Stamps, model: Model) -> tuple[list[Entry], list[Skipped]]:
        """Each file's entry, and the failures that may pass."""
        entries = {path: Entry(path, stamp) for path, stamp in job.items()}
        passing: list[Skipped] = []
        places: list[tuple[str, str | None]] = []

        def samples() -> Iterator[Sample]:
            for path in job:
                for sheet, sample in read_tables(self.folder, path):
                    if isinstance(sample, Passing):
                        passing.append(Skipped(path, sample.cause))
                    elif isinstance(sample, Skipped):
                        entries[path].failures.append(sample.cause)
                    else:
                        places.append((path, sheet))
                        yield sample

        profiles = profile_tables(samples(), model)
        for (path, sheet), profile in zip(places, profiles, strict=True):
            entries[path].tables.append((sheet, profile))
        return list(entries.values()), passing
