"""Running the exported networks on the CPU, without torch."""

from pathlib import Path

import numpy as np
import onnxruntime

from varmatch_cli.model.inputs import ColumnBatch
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.cores import MAX_THREADS, usable_cores

VALUES_AT_ONCE = 512  # small enough to stay in the processor's cache
MEMBERS_AT_ONCE = 4_096  # likewise

onnxruntime.disable_telemetry_events()  # in case the calling program loaded it before we could ask


class Graph:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(usable_cores(), MAX_THREADS)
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
        """For each column: h, g and the implied name."""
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
