"""Running the exported networks on the CPU, without torch."""

import os
from pathlib import Path

import numpy as np
import onnxruntime

from varmatch_cli.model.inputs import ColumnBatch
from varmatch_cli.support.arrays import Array

VALUES_AT_ONCE = 1_024  # small enough to stay in the processor's cache
MEMBERS_AT_ONCE = 4_096

onnxruntime.disable_telemetry_events()  # in case the calling program loaded it before we could ask


def usable_cores() -> int:
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(limit))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graph:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(usable_cores(), 8)
        # Threads that spin between runs would take the cores from polars and the tokenizer.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The higher levels take longer to apply than they save on these small graphs.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, feed: dict[str, Array]) -> list[Array]:
        return list(self._session.run(None, {name: feed[name] for name in self._inputs}))


class OnnxBranch:
    def __init__(self, folder: Path, branch: int) -> None:
        self._values = Graph(folder / f"values_{branch}.onnx")
        self._columns = Graph(folder / f"columns_{branch}.onnx")

    def __call__(self, batch: ColumnBatch) -> list[Array]:
        encoded = np.concatenate(
            [self._values(feed)[0] for feed in batch.values.feeds(VALUES_AT_ONCE)]
        )
        step = max(1, MEMBERS_AT_ONCE // batch.members.shape[1])
        parts = []
        for start in range(0, len(batch.members), step):
            some = slice(start, start + step)
            feed = {"members": encoded[batch.members[some]], "shares": batch.shares[some]}
            parts.append(self._columns(feed | {"sizes": batch.sizes[some]}))
        return [np.concatenate(output) for output in zip(*parts, strict=True)]
