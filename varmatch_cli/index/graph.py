"""Approximate neighbours with pynndescent. Its graph is stored as plain arrays, not pickled."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from varmatch_cli.errors import require_extra
from varmatch_cli.index.store import Snapshot
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.files import atomic_write

DEGREE = 30
NEIGHBOURS = 200
EPSILON = 0.2

_open_graph: dict[Path, Any] = {}


def search_graph(snapshot: Snapshot, queries: Array) -> Array:
    """Query columns x stored tables: the least D among the neighbours found, or infinity."""
    widths = np.concatenate([np.diff(segment.starts) for segment in snapshot.segments])
    columns, distances = _graph(snapshot).query(
        queries, min(NEIGHBOURS, int(widths.sum())), EPSILON
    )
    tables = np.searchsorted(np.cumsum(widths), columns, side="right")
    nearest = np.full((len(queries), len(widths)), np.inf, np.float32)
    np.minimum.at(nearest, (np.arange(len(queries))[:, None], tables), distances**2)
    return nearest


def _graph(snapshot: Snapshot) -> Any:
    require_extra("neighbours", "pynndescent")
    from pynndescent import NNDescent

    key = hashlib.sha256(" ".join(segment.path.name for segment in snapshot.segments).encode())
    path = snapshot.place / f"graph-{key.hexdigest()[:16]}.safetensors"
    if path not in _open_graph:
        _open_graph.clear()
        vectors = np.concatenate([s.vectors() for s in snapshot.segments if len(s.files)])
        stored = _stored(path)
        start = {} if stored is None else {"init_graph": stored, "n_iters": 0}
        graph = NNDescent(vectors, n_neighbors=DEGREE, random_state=0, **start)
        if stored is None:
            _store(path, graph.neighbor_graph[0])
        _open_graph[path] = graph
    return _open_graph[path]


def _stored(path: Path) -> Array | None:
    with suppress(OSError, SafetensorError, KeyError):
        arrays = load_file(path)
        if arrays["neighbours"].sum(dtype=np.int64) == arrays["sum"][0]:
            return arrays["neighbours"]
    return None


def _store(path: Path, neighbours: Array) -> None:
    for outdated in path.parent.glob("graph-*.safetensors"):
        outdated.unlink(missing_ok=True)
    with atomic_write(path, 0o600) as temporary:
        temporary.write_bytes(
            save({"neighbours": neighbours, "sum": neighbours.sum(dtype=np.int64)[None]})
        )
