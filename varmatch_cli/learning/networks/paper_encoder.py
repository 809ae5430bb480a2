"""The paper's encoder, which has a space for each type of column."""

import torch
from torch import Tensor, nn

from varmatch_cli.learning.networks.layers import WORD_GAIN, CharacterLstm, NumberView, mlp
from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.words import WORD_WIDTH

PAPER_WIDTH = 300
PAPER_LSTM_WIDTH = 128  # in each direction
SPACE_GAP = 10.0  # between the three spaces, whose columns never match


class PaperValues(nn.Module):
    """Section III-E: separate networks h and g on the one view that a type of column has."""

    def __init__(self, config: Config, route: Route) -> None:
        super().__init__()
        self.route = route
        self.numbers = NumberView(config)
        if route == Route.STRINGS:
            for_h = CharacterLstm(PAPER_LSTM_WIDTH, layers=2)
            for_g = CharacterLstm(PAPER_LSTM_WIDTH, layers=2)
            self.characters = nn.ModuleList([for_h, for_g])
            widths = [for_h.width]
        else:
            view = WORD_WIDTH if route == Route.TEXT else self.numbers.width
            widths = [view, PAPER_WIDTH, PAPER_WIDTH]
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
        """From a feed of a ValueBatch, values x (PAPER_WIDTH + 1): each value's h, then its g."""
        if self.route == Route.STRINGS:
            for_h, for_g = (network(bytes, length) for network in self.characters)
        elif self.route == Route.TEXT:
            for_h = for_g = WORD_GAIN * words
        else:
            for_h = for_g = self.numbers(bits, number)
        return torch.cat([self.h(for_h).tanh(), self.g(for_g) ** 2], 1)


class PaperColumns(nn.Module):
    """Equations 3 and 5: plain means."""

    def __init__(self, config: Config, route: Route) -> None:
        super().__init__()
        self.commonness = config.commonness
        self.space: Tensor
        self.register_buffer("space", SPACE_GAP * torch.eye(len(Route))[route], persistent=False)

    def forward(
        self, members: Tensor, shares: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From columns x places x (PAPER_WIDTH + 1), each column's h, g and an empty name."""
        mean = (shares[:, None] @ members)[:, 0]
        zeros = torch.zeros_like(mean[:, :1])
        h = torch.cat([mean[:, :-1], zeros + self.space], 1)
        g = mean[:, -1] if self.commonness else zeros[:, 0]
        return h, g, zeros.expand(-1, WORD_WIDTH)
