"""All of a model's torch networks."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from varmatch_cli.learning.networks.encoders import Branch, build_branches
from varmatch_cli.learning.networks.scorer import ScorerNetwork
from varmatch_cli.model.config import WEIGHTS_FILE, Config


class Networks(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.branches = nn.ModuleList(build_branches(config))
        self.scorer = ScorerNetwork(config)

    @classmethod
    def load(cls, folder: Path, config: Config) -> Networks:
        networks = cls(config)
        networks.load_state_dict(load_file(folder / WEIGHTS_FILE))
        return networks

    def encoders(self) -> list[Branch]:
        return [branch for branch in self.branches if isinstance(branch, Branch)]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
