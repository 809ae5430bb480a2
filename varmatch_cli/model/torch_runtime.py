"""Running the encoder with torch, which is how a GPU is used."""

import threading

import numpy as np
import torch

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.networks.encoders import Branch
from varmatch_cli.model.inputs import ColumnBatch
from varmatch_cli.support.arrays import Array

COLUMNS_AT_ONCE = 8_192  # to start with; it halves whenever the memory runs out


class TorchBranch:
    def __init__(self, branch: Branch, device: str) -> None:
        self._branch = branch.to(device).eval()
        self._lock = threading.Lock()  # other threads go on reading while one has the device
        self._columns_at_once = COLUMNS_AT_ONCE

    def __call__(self, batch: ColumnBatch) -> list[Array]:
        """For each column: h, g and the implied name."""
        parts = []
        done = 0
        total = len(batch.members)
        # TF32 would cost the agreement with the CPU.
        with self._lock, torch.inference_mode(), torch.backends.cudnn.flags(True, allow_tf32=False):
            while done < total:
                columns = np.arange(done, min(done + self._columns_at_once, total))
                try:
                    parts.append([part.cpu().numpy() for part in self._branch(batch.take(columns))])
                    done += len(columns)
                except torch.OutOfMemoryError as error:
                    if len(columns) == 1:
                        raise VarmatchError("the GPU is out of memory; use --device cpu") from error
                    self._columns_at_once = len(columns) // 2
        return [np.concatenate(output) for output in zip(*parts, strict=True)]
