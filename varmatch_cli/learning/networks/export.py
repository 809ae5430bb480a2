"""Writing the torch networks as ONNX graphs."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.model.config import SCORER_FILE
from varmatch_cli.model.inputs import MAX_BYTES, ValueBatch
from varmatch_cli.model.words import WORD_WIDTH


def export_encoder(networks: Networks, folder: Path) -> None:
    numbers = np.ones(3, np.float32)
    values = ValueBatch(
        np.ones((3, MAX_BYTES), np.uint8), 5 * numbers, numbers, numbers, np.ones((3, WORD_WIDTH))
    )
    feed = {name: torch.from_numpy(array) for name, array in next(values.feeds(3)).items()}
    for number, branch in enumerate(networks.encoders()):
        _export(branch.values, feed, {"bytes": 2}, folder / f"values_{number}.onnx")
        members = branch.values(*feed.values()).detach().expand(2, -1, -1)
        pooled = {"members": members, "shares": torch.ones(2, 3), "sizes": torch.ones(2, 2)}
        _export(
            branch.columns, pooled, {"members": 2, "shares": 2}, folder / f"columns_{number}.onnx"
        )


def export_scorer(networks: Networks, folder: Path) -> None:
    config = networks.config
    # Any sizes will do that differ from each other, so that the tracer confuses none.
    feed = {"pairs": torch.ones(2, 3, 4, len(config.evidence)), "real": torch.ones(2, 3, 4)}
    for side, width in (("left", 3), ("right", 4)):
        feed[side] = torch.ones(2, width, len(config.traits))
        feed[f"{side}_links"] = torch.ones(2, width, width)
        feed[f"{side}_order"] = torch.ones(2, width, width)
    free = dict.fromkeys(feed, 3) | {"left": 2, "right": 2}
    _export(networks.scorer, feed, free, folder / SCORER_FILE)


def _export(network: nn.Module, feed: dict[str, Tensor], free: dict[str, int], path: Path) -> None:
    """`free` says how many of an input's first axes vary, where that is more than one."""
    axes = {name: {i: f"{name}_{i}" for i in range(free.get(name, 1))} for name in feed}
    with warnings.catch_warnings():
        # The tracing exporter warns that it is old, but its LSTM runs three times as fast.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            tuple(feed.values()),
            path,
            input_names=list(feed),
            dynamic_axes=axes,
            dynamo=False,
            opset_version=17,
        )
