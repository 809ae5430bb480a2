"""Running a build's jobs: here, in worker processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.index.jobs import JobOutcome, Profiler, Stamps
from varmatch_cli.index.scheduling import JobQueue
from varmatch_cli.index.segment import Entry, pack
from varmatch_cli.model.loading import load_model, uses_cuda
from varmatch_cli.support.cores import usable_cores
from varmatch_cli.support.memory import collect_seldom

PARALLEL_JOBS = 4  # fewer do not repay starting other processes
MAX_FATAL_FILES = 5  # if more files kill their worker, the fault is the machine's
# Threads that share a GPU also share the interpreter's lock, which over a quarter of a job needs.
# The default encoder is less than that, so more cores do better as processes without the GPU.
MOST_CORES_BESIDE_GPU = 3
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"], "1"
)
# Each batch needs the memory that the last one freed. These stop glibc's allocator and polars' from
# handing it back in between, which costs a tenth of a build's time in page faults.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:10000,muzzy_decay_ms:10000",
}


def run_jobs(
    profiler: Profiler, jobs: list[Stamps], scheduler: str | None
) -> Generator[JobOutcome]:
    """Each job's outcome, as it is finished. Closing the generator ends the workers."""
    cores = usable_cores()
    has_light_encoder = load_model(profiler.model_name, "cpu").config.preset == "default"
    has_many_cores = cores > MOST_CORES_BESIDE_GPU and not scheduler
    if profiler.device == "auto" and has_light_encoder and has_many_cores:
        profiler = replace(profiler, device="cpu")
    if scheduler:
        require_extra("dask", "distributed")
        from varmatch_cli.index.cluster import run_on_cluster

        yield from run_on_cluster(profiler, jobs, scheduler)
    elif len(jobs) < PARALLEL_JOBS or cores == 1:
        yield from map(profiler, jobs)
    # Threads share the one copy of the model on a GPU. A pool's worker may have no children.
    elif (
        uses_cuda(profiler.device, profiler.total_bytes) or multiprocessing.current_process().daemon
    ):
        with ThreadPoolExecutor(cores) as threads:
            yield from JobQueue(profiler, jobs).run(threads, usable_cores)
    else:
        yield from _in_processes(profiler, jobs)


def _in_processes(profiler: Profiler, jobs: list[Stamps]) -> Iterator[JobOutcome]:
    """If a worker dies, the files in hand are tried one by one, and any that kills is skipped."""
    fatal: Stamps = {}
    queue = JobQueue(profiler, jobs)
    while queue.waiting:
        with suppress(BrokenExecutor), _worker_processes(usable_cores()) as pool:
            yield from queue.run(pool, usable_cores)
        suspects = deque(queue.take_unfinished().items())
        while suspects:
            try:
                with _worker_processes(1) as pool:
                    while suspects:
                        path, stamp = suspects.popleft()
                        yield pool.submit(profiler, {path: stamp}).result()
            except BrokenExecutor as error:
                fatal[path] = stamp
                if len(fatal) > MAX_FATAL_FILES:
                    raise VarmatchError(
                        "workers keep dying, perhaps for lack of memory; run again to go on"
                    ) from error
    if fatal:
        # Remembered, since a later query would read so few files in its own process.
        cause = "reading it ended a worker, perhaps for lack of memory; touch it to try again"
        entries = [Entry(path, stamp, failures=[cause]) for path, stamp in fatal.items()]
        yield JobOutcome(pack(entries), [])


@contextmanager
def _worker_processes(count: int) -> Iterator[Executor]:
    # Unlike the standard pool, loky does not run the calling script again in each worker.
    from loky import ProcessPoolExecutor

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(lifeline,), env=_ONE_THREAD | _KEEP_MEMORY
    )
    with lifeline, held_end, pool:
        try:
            yield pool
        except BaseException:
            held_end.close()  # rather than wait for the jobs in hand
            raise


def _start_worker(lifeline: Connection) -> None:
    """A worker ends when the other end of its lifeline closes, however its parent died."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=end_with_parent, daemon=True).start()
