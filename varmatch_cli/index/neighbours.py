"""Finding the tables that hold a column near each of a query's, by the paper's D."""

from collections.abc import Iterator

import numpy as np

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.index.segment import Segment, query_vectors
from varmatch_cli.index.snapshot import Snapshot
from varmatch_cli.options import Neighbours
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.cores import on_all_cores

COLUMNS_AT_ONCE = 64  # bounds the memory of a wide query on a large folder


def nearness(snapshot: Snapshot, query: Profile, neighbours: Neighbours) -> Iterator[Array]:
    """For each query column, a row with the best exp(-D) in each stored table."""
    if neighbours == "exact":
        search = _scan
    elif neighbours == "approximate":
        require_extra("neighbours", "pynndescent")
        from varmatch_cli.index.graph import search_graph

        search = search_graph
    else:
        raise VarmatchError(f"neighbours is exact or approximate, not {neighbours}")
    vectors = query_vectors(query)
    for start in range(0, len(vectors), COLUMNS_AT_ONCE):
        yield from np.exp(-search(snapshot, vectors[start : start + COLUMNS_AT_ONCE]))


def _scan(snapshot: Snapshot, queries: Array) -> Array:
    """Query columns x stored tables: the least D."""

    def least_distances(segment: Segment) -> Array:
        stored = segment.vectors()
        distances = -2 * queries @ stored.T
        distances += np.einsum("ij,ij->i", stored, stored)
        return np.minimum.reduceat(distances, segment.starts[:-1], axis=1)

    parts = on_all_cores(least_distances, snapshot.with_tables)
    return np.hstack(parts) + np.einsum("ij,ij->i", queries, queries)[:, None]
