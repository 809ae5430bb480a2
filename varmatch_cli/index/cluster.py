"""Running a build's jobs on a Dask cluster, which may lose its workers or its scheduler."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError

from distributed import Client, KilledWorker

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.index.jobs import JobOutcome, Profiler, Stamps
from varmatch_cli.index.scheduling import JobQueue

ANSWER_SECONDS = 10  # a scheduler that is alive answers in milliseconds
WORKERLESS_SECONDS = 20  # long enough for a worker to be started again

log = logging.getLogger("varmatch")


def run_on_cluster(profiler: Profiler, jobs: list[Stamps], address: str) -> Iterator[JobOutcome]:
    try:
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VarmatchError(f"{address}: no Dask scheduler answers there") from error
    try:
        executor = client.get_executor(pure=False)
        yield from JobQueue(profiler, jobs).run(executor, _Census(client, address).count_threads)
    except VarmatchError:
        raise
    except KilledWorker as error:
        raise VarmatchError("a batch killed several workers; give them more memory") from error
    except (OSError, CancelledError) as error:
        raise VarmatchError(f"{address}: the scheduler is gone; run again to go on") from error
    except Exception as error:  # whatever a worker raised, such as for a missing package
        raise VarmatchError(f"{address}: the cluster failed ({one_line(error)})") from error
    finally:
        client.close(timeout=ANSWER_SECONDS)


class _Census:
    """Dask would wait for ever for a worker, or for a scheduler that has gone silent."""

    def __init__(self, client: Client, address: str) -> None:
        self._client = client
        self._address = address
        self._workerless_since: float | None = None

    def count_threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        threads = sum(self._client.nthreads(callback_timeout=ANSWER_SECONDS).values())
        if threads:
            self._workerless_since = None
        elif self._workerless_since is None:
            log.info("waiting for a worker to join %s", self._address)
            self._workerless_since = time.monotonic()
        elif time.monotonic() - self._workerless_since > WORKERLESS_SECONDS:
            raise VarmatchError(
                f"{self._address}: the cluster has no workers; start one with `dask worker`"
            )
        return threads
