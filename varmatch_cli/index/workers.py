"""Profiling files in batches: here, in worker processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.index.segment import Entry, pack
from varmatch_cli.model.loading import ModelName, load_model, uses_cuda
from varmatch_cli.model.onnx_runtime import usable_cores
from varmatch_cli.options import Device
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.results import Skipped
from varmatch_cli.tables.folder import read_tables, size_of
from varmatch_cli.tables.table import Sample

Stamps = dict[str, str]

JOB_FILES = 128
JOB_BYTES = 8_000_000
PARALLEL_JOBS = 4  # fewer do not repay starting other processes
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"], "1"
)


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


def profile_files(
    folder: Path,
    model_name: ModelName,
    fingerprint: str,
    device: Device,
    total_bytes: int,
    stamps: Stamps,
) -> bytes:
    """One job. It returns a segment, so that only the process with the lock writes."""
    model = load_model(model_name, device, total_bytes)
    if model.fingerprint != fingerprint:
        raise VarmatchError(
            "a worker has another model; install one version of varmatch everywhere"
        )
    if not folder.is_dir():
        raise VarmatchError(
            f"{folder}: a worker cannot see this folder; it must be on a shared file system"
        )
    entries = {path: Entry(path, stamp, [], []) for path, stamp in stamps.items()}
    places: list[tuple[str, str | None]] = []

    def samples() -> Iterator[Sample]:
        for path in stamps:
            for sheet, sample in read_tables(folder, path):
                if isinstance(sample, Skipped):
                    entries[path].failures.append(sample.cause)
                else:
                    places.append((path, sheet))
                    yield sample

    profiles = profile_tables(samples(), model)
    for (path, sheet), profile in zip(places, profiles, strict=True):
        entries[path].tables.append((sheet, profile))
    return pack(list(entries.values()))


def run_jobs(
    folder: Path,
    jobs: list[Stamps],
    model_name: ModelName,
    fingerprint: str,
    device: Device,
    scheduler: str | None,
) -> Iterator[bytes]:
    """Each job's segment, as it is finished."""
    total_bytes = sum(size_of(stamp) for job in jobs for stamp in job.values())
    work = partial(profile_files, folder, model_name, fingerprint, device, total_bytes)
    if scheduler is None and (len(jobs) < PARALLEL_JOBS or usable_cores() == 1):
        yield from map(work, jobs)
        return
    with (
        _cluster(scheduler) if scheduler else _local_workers(uses_cuda(device, total_bytes)) as (
            executor,
            width,
        )
    ):
        try:
            yield from _as_finished(executor, work, jobs, 2 * width)
        except BrokenExecutor as error:
            raise VarmatchError(
                "a worker died, perhaps for lack of memory; run again to go on"
            ) from error


def _as_finished(
    executor: Executor, work: Callable[[Stamps], bytes], jobs: list[Stamps], ahead: int
) -> Iterator[bytes]:
    """Only so many jobs are submitted ahead, which keeps memory flat."""
    waiting = iter(jobs)
    running: set[Future[bytes]] = set()
    while running := running | {
        executor.submit(work, job) for job in islice(waiting, ahead - len(running))
    }:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)


@contextmanager
def _local_workers(has_gpu: bool) -> Iterator[tuple[Executor, int]]:
    cores = usable_cores()
    if has_gpu:  # threads share the one copy of the model on it
        with ThreadPoolExecutor(cores) as threads:
            yield threads, cores
        return
    # Unlike the standard pool, loky does not run the calling script again in each worker.
    from loky import ProcessPoolExecutor

    # The timeout ends the workers of a build that was killed.
    with ProcessPoolExecutor(cores, timeout=10, env=_ONE_THREAD) as processes:
        yield processes, cores


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    require_extra("dask", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VarmatchError(f"{address}: no Dask scheduler answers there") from error
    with client:
        try:
            yield client.get_executor(pure=False), max(4, sum(client.nthreads().values()))
        except KilledWorker as error:
            raise VarmatchError("a batch killed several workers; give them more memory") from error
