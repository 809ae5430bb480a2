"""Feeding jobs to an executor a few at a time, which keeps memory flat."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

from varmatch_cli.index.jobs import JobOutcome, Profiler, Stamps

JOBS_A_WORKER = 2  # one in hand and one ready, so that no worker waits while a segment is written
COUNTING_SECONDS = 1


class JobQueue:
    def __init__(self, profiler: Profiler, jobs: list[Stamps]) -> None:
        self.waiting = deque(jobs)
        self._profiler = profiler
        self._running: dict[Future[JobOutcome], Stamps] = {}

    def run(self, executor: Executor, count_workers: Callable[[], int]) -> Iterator[JobOutcome]:
        """Each outcome as it is finished. The workers are counted at least once a second."""
        while self.waiting or self._running:
            ahead = JOBS_A_WORKER * max(1, count_workers())
            while self.waiting and len(self._running) < ahead:
                future = executor.submit(self._profiler, self.waiting[0])
                self._running[future] = self.waiting.popleft()
            for future in wait(self._running, COUNTING_SECONDS, FIRST_COMPLETED).done:
                outcome = future.result()
                del self._running[future]
                yield outcome

    def take_unfinished(self) -> Stamps:
        """The files that were in hand when the executor broke."""
        files = {path: stamp for job in self._running.values() for path, stamp in job.items()}
        self._running.clear()
        return files
