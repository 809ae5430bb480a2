"""The deep-set networks h and g: a network for each value, and one for the pooled column."""

from collections.abc import Iterable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import ColumnBatch, Route
from varmatch_cli.model.words import WORD_WIDTH
from varmatch_cli.support.arrays import Array

PAPER_WIDTH = 300
SPACE_GAP = 10.0  # between the paper's three spaces, whose columns never match
RADIUS = 2.0
VALUES_AT_ONCE = 1 << 16  # bounds the memory of an LSTM's states


def mlp(*widths: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    """Linear layers with an activation between each two."""
    layers: list[nn.Module] = []
    for wide_in, wide_out in pairwise(widths):
        layers += [nn.Linear(wide_in, wide_out), activation()]
    return nn.Sequential(*layers[:-1])


class CharacterLstm(nn.Module):
    """A BiLSTM's two final states. Reversing within each length makes padding irrelevant."""

    def __init__(self, hidden: int, layers: int, byte_width: int = 16) -> None:
        super().__init__()
        self.embedding = nn.Embedding(256, byte_width)
        widths = [byte_width] + [2 * hidden] * (layers - 1)
        self.ahead = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)
        self.back = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)

    def forward(self, bytes: Tensor, length: Tensor) -> Tensor:
        places = torch.ones_like(bytes).cumsum(1)
        mirror = (torch.minimum(length[:, None], places[:, -1:]) - places).clamp(min=0)
        ahead, back = self.embedding(bytes), self.embedding(bytes.gather(1, mirror))
        for depth, (ahead_layer, back_layer) in enumerate(zip(self.ahead, self.back, strict=True)):
            if depth:
                ahead, back = (
                    torch.cat([ahead, _at(back, mirror)], 2),
                    torch.cat([_at(ahead, mirror), back], 2),
                )
            ahead, back = ahead_layer(ahead)[0], back_layer(back)[0]
        return torch.cat([_at(ahead, mirror[:, :1]), _at(back, mirror[:, :1])], 2)[:, 0]


def _at(states: Tensor, places: Tensor) -> Tensor:
    return states.gather(1, places[:, :, None].expand(-1, -1, states.shape[2]))


class NumberView(nn.Module):
    """The paper's input for a number, or one of its ablations."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.form = config.number_input
        self.width = {"bits": 32, "float": 1, "exponent-mantissa": 2}[self.form]

    def forward(self, bits: Tensor, number: Tensor) -> Tensor:
        if self.form == "bits":
            return bits
        if self.form == "float":
            return number.clamp(-1e12, 1e12)[:, None]
        halves = 0.5 ** torch.arange(1, 24, device=bits.device)
        exponent = (bits[:, 1:9] @ (256 * halves[:8]) - 127).clamp(min=-40)
        mantissa = (1 - 2 * bits[:, 0]) * (1 + bits[:, 9:] @ halves)
        return torch.stack([exponent, mantissa], 1)


class JointValues(nn.Module):
    """Every view of a value, joined in one space."""

    width = 192

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.characters = CharacterLstm(hidden=32, layers=1)
        self.numbers = NumberView(config)
        self.kinds = nn.Embedding(4, 8)
        self.join = mlp(64 + self.numbers.width + 34 + 8 + WORD_WIDTH, self.width, self.width)

    def forward(
        self,
        bytes: Tensor,
        length: Tensor,
        bits: Tensor,
        number: Tensor,
        magnitude: Tensor,
        kind: Tensor,
        words: Tensor,
    ) -> Tensor:
        phases = magnitude[:, None] * (0.1 * 1.7 ** torch.arange(16, device=bytes.device))
        numeric = torch.cat(
            [self.numbers(bits, number), phases.sin(), phases.cos(), magnitude[:, None] / 8], 1
        )
        views = [
            2 * self.characters(bytes, length),
            numeric * (kind > 0)[:, None],
            length.float().log()[:, None] - 2,
            self.kinds(kind),
            6 * words,
        ]
        return functional.relu(self.join(torch.cat(views, 1)))


class JointColumns(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.commonness = float(config.commonness)
        self.pooled = nn.Sequential(
            nn.LayerNorm(3 * JointValues.width), nn.Linear(3 * JointValues.width, 320)
        )
        self.sizes = nn.Linear(2, 320)
        self.head = mlp(320, 256, 129)
        self.name = nn.Linear(320, WORD_WIDTH)
        self.dropout = nn.Dropout(0.1)

    def forward(
        self, members: Tensor, shares: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        used = (shares > 0).to(shares.dtype)
        weights = torch.stack([shares, used / used.sum(1, keepdim=True).clamp(min=1)], 1)
        means = weights @ members
        variance = (shares[:, None] @ (members * members))[:, 0] - means[:, 0] ** 2
        pooled = torch.cat([means.flatten(1), (variance.clamp(min=0) + 1e-3).sqrt()], 1)
        hidden = self.dropout(
            functional.relu(self.pooled(self.dropout(pooled)) + self.sizes(sizes))
        )
        output = self.head(hidden)
        h = RADIUS * functional.normalize(output[:, 1:], dim=1)
        return h, output[:, 0] ** 2 * self.commonness, self.name(hidden)


class PaperValues(nn.Module):
    """Section III-E: separate networks h and g on the one view that a type of column has."""

    def __init__(self, config: Config, route: Route) -> None:
        super().__init__()
        self.route = route
        self.numbers = NumberView(config)
        if route == Route.STRINGS:
            self.characters = nn.ModuleList(CharacterLstm(hidden=128, layers=2) for _ in "hg")
            widths: tuple[int, ...] = (256,)
        else:
            view = WORD_WIDTH if route == Route.TEXT else self.numbers.width
            widths = (view, PAPER_WIDTH, PAPER_WIDTH)
        self.h = mlp(*widths, PAPER_WIDTH, activation=nn.Tanh)
        self.g = mlp(*widths, 1)

    def forward(
        self,
        bytes: Tensor,
        length: Tensor,
        bits: Tensor,
        number: Tensor,
        magnitude: Tensor,
        kind: Tensor,
        words: Tensor,
    ) -> Tensor:
        if self.route == Route.STRINGS:
            for_h, for_g = (network(bytes, length) for network in self.characters)
        else:
            for_h = for_g = 6 * words if self.route == Route.TEXT else self.numbers(bits, number)
        return torch.cat([self.h(for_h).tanh(), self.g(for_g) ** 2], 1)


class PaperColumns(nn.Module):
    """Equations 3 and 5: plain means."""

    def __init__(self, config: Config, route: Route) -> None:
        super().__init__()
        self.commonness = float(config.commonness)
        self.space: Tensor
        self.register_buffer("space", SPACE_GAP * torch.eye(len(Route))[route], persistent=False)

    def forward(
        self, members: Tensor, shares: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        mean = (shares[:, None] @ members)[:, 0]
        zero = 0 * mean[:, :1]
        h = torch.cat([mean[:, :-1], zero + self.space], 1)
        return h, mean[:, -1] * self.commonness, zero.expand(-1, WORD_WIDTH)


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
