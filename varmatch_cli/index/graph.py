"""Approximate neighbours with pynndescent. Its graph is stored as plain arrays, not pickled."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from pynndescent import NNDescent
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from varmatch_cli.index.snapshot import Snapshot
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.files import atomic_write

DEGREE = 30  # pynndescent's default
NEIGHBOURS = 200  # for each query column: about as many as the shortlist has tables
EPSILON = 0.2  # how far a search strays; twice the default, for recall

_open_graph: dict[Path, NNDescent] = {}  # the last one used, since opening takes seconds


def search_graph(snapshot: Snapshot, queries: Array) -> Array:
    """Query columns x stored tables: the least D among the neighbours found, or infinity."""
    count = min(NEIGHBOURS, int(snapshot.widths.sum()))
    columns, distances = _graph_of(snapshot).query(queries, count, EPSILON)
    tables = np.searchsorted(np.cumsum(snapshot.widths), columns, side="right")
    nearest = np.full((len(queries), len(snapshot.widths)), np.inf, np.float32)
    np.minimum.at(nearest, (np.arange(len(queries))[:, None], tables), distances**2)
    return nearest


def open_graph(path: Path, vectors: Array) -> NNDescent:
    """The graph of some vectors (columns x width), from its file if that is whole."""
    neighbours = _load(path)
    if neighbours is None:
        graph = NNDescent(vectors, n_neighbors=DEGREE, random_state=0)
        _store(path, graph.neighbor_graph[0])
        return graph
    graph = NNDescent(vectors, n_neighbors=DEGREE, random_state=0, init_graph=neighbours, n_iters=0)
    # Given a graph, pynndescent switches its trees off, the one for searching too. A search would
    # then start from random points, and never reach a cluster that the graph does not link to.
    graph.tree_init = True
    return graph


def _graph_of(snapshot: Snapshot) -> NNDescent:
    key = hashlib.sha256(" ".join(segment.path.name for segment in snapshot.segments).encode())
    path = snapshot.place / f"graph-{key.hexdigest()[:16]}.safetensors"
    if path not in _open_graph:
        _open_graph.clear()
        vectors = np.concatenate([segment.vectors() for segment in snapshot.with_tables])
        _open_graph[path] = open_graph(path, vectors)
    return _open_graph[path]


def _load(path: Path) -> Array | None:
    """Columns x DEGREE: each one's neighbours."""
    with suppress(OSError, SafetensorError, KeyError):
        arrays = load_file(path)
        if arrays["neighbours"].sum(dtype=np.int64) == arrays["sum"][0]:
            return arrays["neighbours"]
    return None


def _store(path: Path, neighbours: Array) -> None:
    for outdated in path.parent.glob("graph-*.safetensors"):
        with suppress(OSError):  # another process is reading it
            outdated.unlink()
    with atomic_write(path, 0o600) as temporary:
        temporary.write_bytes(
            save({"neighbours": neighbours, "sum": neighbours.sum(dtype=np.int64)[None]})
        )
