"""How many cores this process may keep busy."""

import os


def usable_cores() -> int:
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(limit))
    import polars as pl  # late, so that a model can start to load before it

    # Unlike os.cpu_count, polars heeds a container's quota as well as the affinity mask.
    return pl.thread_pool_size()
