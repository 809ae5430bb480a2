"""The default encoder, which puts columns of every type in one space."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.learning.networks.layers import WORD_GAIN, CharacterLstm, NumberView, mlp
from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import TYPICAL_MAGNITUDE
from varmatch_cli.model.words import WORD_WIDTH
from varmatch_cli.profiling.cells import Kind

# The networks are small, since larger ones learned no more and profiling waits for them.
LSTM_WIDTH = 32  # in each direction
KIND_WIDTH = 8
VALUE_WIDTH = 192
POOLED_WIDTH = 320
HEAD_WIDTH = 256
# Waves over a number's magnitude. The slowest spans all numbers, and the fastest tells years apart.
WAVES = 16
SLOWEST_WAVE = 0.1
WAVE_RATIO = 1.7
CHARACTER_GAIN = 2  # an LSTM's states start small beside the other views
TYPICAL_LOG_LENGTH = 2
DROPOUT = 0.1
MIN_VARIANCE = 1e-3  # a root's gradient is infinite at zero
RADIUS = 2.0  # of the sphere that h lies on: opposite columns get a p of exp(-16)


class JointValues(nn.Module):
    """Every view of a value, joined in one space."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.characters = CharacterLstm(LSTM_WIDTH, layers=1)
        self.numbers = NumberView(config)
        self.kinds = nn.Embedding(len(Kind), KIND_WIDTH)
        widths = {
            "characters": self.characters.width,
            "number": self.numbers.width,
            "sines and cosines": 2 * WAVES,
            "magnitude": 1,
            "length": 1,
            "kind": KIND_WIDTH,
            "words": WORD_WIDTH,
        }
        self.join = mlp(sum(widths.values()), VALUE_WIDTH, VALUE_WIDTH)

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
        """From a feed of a ValueBatch, values x VALUE_WIDTH."""
        frequencies = SLOWEST_WAVE * WAVE_RATIO ** torch.arange(WAVES, device=bytes.device)
        phases = magnitude[:, None] * frequencies
        numeric = [
            self.numbers(bits, number),
            phases.sin(),
            phases.cos(),
            magnitude[:, None] / TYPICAL_MAGNITUDE,
        ]
        views = [
            CHARACTER_GAIN * self.characters(bytes, length),
            torch.cat(numeric, 1).masked_fill((kind == Kind.TEXT.value)[:, None], 0),
            length.float().log()[:, None] - TYPICAL_LOG_LENGTH,
            self.kinds(kind),
            WORD_GAIN * words,
        ]
        return functional.relu(self.join(torch.cat(views, 1)))


class JointColumns(nn.Module):
    """Pools a column's values by their mean over cells, over distinct values, and their spread."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.commonness = config.commonness
        moments = 3 * VALUE_WIDTH
        self.pooled = nn.Sequential(nn.LayerNorm(moments), nn.Linear(moments, POOLED_WIDTH))
        self.sizes = nn.Linear(2, POOLED_WIDTH)
        self.head = mlp(POOLED_WIDTH, HEAD_WIDTH, 1 + config.width)  # the root of g, then h
        self.name = nn.Linear(POOLED_WIDTH, WORD_WIDTH)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(
        self, members: Tensor, shares: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From columns x places x VALUE_WIDTH, each column's h, g and implied name."""
        used = (shares > 0).to(shares.dtype)
        weights = torch.stack([shares, used / used.sum(1, keepdim=True).clamp(min=1)], 1)
        means = weights @ members
        variance = (shares[:, None] @ (members * members))[:, 0] - means[:, 0] ** 2
        spread = (variance.clamp(min=0) + MIN_VARIANCE).sqrt()
        moments = self.dropout(torch.cat([means.flatten(1), spread], 1))
        hidden = self.dropout(functional.relu(self.pooled(moments) + self.sizes(sizes)))
        output = self.head(hidden)
        h = RADIUS * functional.normalize(output[:, 1:], dim=1)
        g = output[:, 0] ** 2
        return h, g if self.commonness else torch.zeros_like(g), self.name(hidden)
