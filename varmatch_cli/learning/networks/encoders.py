"""The deep-set networks h and g: a network for each value, and one for the pooled column."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.learning.networks.joint_encoder import JointColumns, JointValues
from varmatch_cli.learning.networks.paper_encoder import PaperColumns, PaperValues
from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import ColumnBatch, Route
from varmatch_cli.support.arrays import Array

VALUES_AT_ONCE = 1 << 16  # bounds the memory of an LSTM's states


class Branch(nn.Module):
    """An encoder of columns: one network for each value, and one that pools them."""

    def __init__(self, values: nn.Module, columns: nn.Module) -> None:
        super().__init__()
        self.values = values
        self.columns = columns

    def forward(self, batch: ColumnBatch) -> tuple[Tensor, ...]:
        """Each column's h, g and implied name."""
        encoded = self._encode(batch.values.feeds(VALUES_AT_ONCE))
        members = functional.embedding(self.tensor(batch.members), encoded)
        return tuple(self.columns(members, self.tensor(batch.shares), self.tensor(batch.sizes)))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: Array) -> Tensor:
        """The array on the networks' device."""
        tensor = torch.from_numpy(array)
        if self.training and self.device.type == "cuda" and array.size:
            # From pinned memory the copy does not wait for the last step's work.
            return tensor.pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def _encode(self, feeds: Iterable[dict[str, Array]]) -> Tensor:
        return torch.cat([self.values(*map(self.tensor, feed.values())) for feed in feeds]).float()


class PaperBranch(Branch):
    """Its columns have up to a thousand values, so it takes their means without padding them."""

    def __init__(self, config: Config, route: Route) -> None:
        super().__init__(PaperValues(config, route), PaperColumns(config, route))
        self.route = route

    def forward(self, batch: ColumnBatch) -> tuple[Tensor, ...]:
        # Runs of one length save the LSTM's work on padding; a GPU loses more by the extra calls.
        by_length = self.route == Route.STRINGS and self.device.type == "cpu"
        encoded = self._encode(batch.values.feeds(VALUES_AT_ONCE, by_length))
        columns, places = batch.shares.nonzero()
        members = encoded.index_select(0, self.tensor(batch.members[columns, places]))
        weighted = members * self.tensor(batch.shares[columns, places])[:, None]
        means = encoded.new_zeros(len(batch.shares), encoded.shape[1])
        means = means.index_add(0, self.tensor(columns.copy()), weighted)
        whole = means.new_ones(len(means), 1)
        return tuple(self.columns(means[:, None], whole, self.tensor(batch.sizes)))


def build_branches(config: Config) -> list[Branch]:
    if config.preset == "paper":
        return [PaperBranch(config, route) for route in Route]
    return [Branch(JointValues(config), JointColumns(config))]
