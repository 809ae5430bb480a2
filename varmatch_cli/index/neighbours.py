"""Finding the tables that hold a column near each of a query's, by the paper's D."""

from collections.abc import Iterator

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.segment import augmented
from varmatch_cli.index.store import Snapshot
from varmatch_cli.options import Neighbours
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.support.arrays import Array

COLUMNS_AT_ONCE = 64


def nearness(snapshot: Snapshot, query: Profile, neighbours: Neighbours) -> Iterator[Array]:
    """Blocks of query columns x stored tables: the best exp(-D) in each table."""
    if neighbours not in ("exact", "approximate"):
        raise VarmatchError(f"neighbours is exact or approximate, not {neighbours}")
    vectors = augmented(query, is_query=True)
    for start in range(0, len(vectors), COLUMNS_AT_ONCE):
        block = vectors[start : start + COLUMNS_AT_ONCE]
        if neighbours == "exact":
            distances = _scan(snapshot, block)
        else:
            from varmatch_cli.index.graph import search_graph

            distances = search_graph(snapshot, block)
        yield np.exp(-distances, out=distances)


def _scan(snapshot: Snapshot, queries: Array) -> Array:
    parts = []
    for segment in snapshot.segments:
        if len(segment.files):
            stored = segment.vectors()
            distances = -2 * queries @ stored.T
            distances += np.einsum("ij,ij->i", stored, stored)
            parts.append(np.minimum.reduceat(distances, segment.starts[:-1], axis=1))
    return np.hstack(parts) + np.einsum("ij,ij->i", queries, queries)[:, None]
