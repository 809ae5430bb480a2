"""How many cores this process may keep busy, and keeping them so."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 8  # our pieces of work are too small to keep more busy


def usable_cores() -> int:
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(limit))
    import polars as pl  # late, so that a model can start to load before it

    # Unlike os.cpu_count, polars heeds a container's quota as well as the affinity mask.
    return pl.thread_pool_size()


def on_all_cores[Result](work: Callable[..., Result], *arguments: Iterable[object]) -> list[Result]:
    """As `map`, for work that numpy does outside the interpreter's lock."""
    with ThreadPoolExecutor(min(usable_cores(), MAX_THREADS)) as threads:
        return list(threads.map(work, *arguments))
