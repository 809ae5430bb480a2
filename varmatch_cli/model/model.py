"""A trained model, ready to run."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from varmatch_cli.model.config import SCORER_FILE, TABLES_FILE, Config
from varmatch_cli.model.inputs import ColumnBatch
from varmatch_cli.model.name_table import NameTable
from varmatch_cli.model.onnx_runtime import Graph, OnnxBranch
from varmatch_cli.model.protocols import ColumnEncoder, NameEncoder, PairScorer
from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.support.arrays import Array

EMPTY_COMMONNESS = 12.0  # the g of a column without values: its p is nil for any partner


@dataclass(frozen=True)
class Model:
    folder: Path
    config: Config
    words: WordTable
    branches: Sequence[ColumnEncoder]

    @classmethod
    def open(cls, folder: Path, config: Config, torch_device: str | None = None) -> Model:
        words = WordTable.load(folder)
        if torch_device is None:
            return cls(
                folder, config, words, [OnnxBranch(folder, i) for i in range(config.branches)]
            )
        from varmatch_cli.learning.networks.bundle import Networks
        from varmatch_cli.model.torch_runtime import TorchBranch

        networks = Networks.load(folder, config)
        return cls(
            folder, config, words, [TorchBranch(b, torch_device) for b in networks.encoders()]
        )

    @cached_property
    def names(self) -> NameEncoder:
        if self.config.name_encoder:
            return NameTable.load(self.folder, self.words)
        return NameTable.untrained(self.words)

    @cached_property
    def scorer(self) -> PairScorer:
        return Graph(self.folder / SCORER_FILE)

    @cached_property
    def tables(self) -> dict[str, Array]:
        """Reference distributions for union, and prototypes for label."""
        return load_file(self.folder / TABLES_FILE)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes a profile."""
        checksums = self.config.checksums
        files = sorted((name, checksums[name]) for name in self.config.profile_files())
        return f"{zlib.crc32(repr((files, self.config.values_per_column)).encode()):08x}"

    def embed(self, batch: ColumnBatch) -> tuple[Array, Array, Array]:
        """h (columns x width), g (columns), and the implied name (columns x WORD_WIDTH)."""
        count = len(batch.members)
        h = np.zeros((count, self.config.width), np.float32)
        g = np.full(count, EMPTY_COMMONNESS, np.float32)
        implied_name = np.zeros((count, WORD_WIDTH), np.float32)
        for branch, columns, part in batch.by_branch(len(self.branches)):
            h[columns], g[columns], implied_name[columns] = self.branches[branch](part)
        return h, g, implied_name
