"""Parts that several networks share."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import FLOAT_BITS

BYTE_WIDTH = 16  # of a byte's embedding
# A text's mean word vector has length one; this brings its components to the other views' size.
WORD_GAIN = 6

# IEEE 754 single precision: a sign, then the exponent, then the mantissa.
EXPONENT_BITS = 8
EXPONENT_BIAS = 127
MIN_EXPONENT = -40  # zero's would otherwise be an outlier of -127
MAX_RAW_NUMBER = 1e12  # the square of a larger one, times any weight, nears float32's limit


def mlp(*widths: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    """Linear layers with an activation between each two."""
    layers: list[nn.Module] = []
    for wide_in, wide_out in pairwise(widths):
        layers += [nn.Linear(wide_in, wide_out), activation()]
    return nn.Sequential(*layers[:-1])


class CharacterLstm(nn.Module):
    """A BiLSTM's two final states. Reversing within each length makes padding irrelevant."""

    def __init__(self, hidden: int, layers: int) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.embedding = nn.Embedding(256, BYTE_WIDTH)
        widths = [BYTE_WIDTH] + [self.width] * (layers - 1)
        self.ahead = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)
        self.back = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)

    def forward(self, bytes: Tensor, length: Tensor) -> Tensor:
        """From values x places of bytes, and each value's length, values x width."""
        places = torch.ones_like(bytes).cumsum(1)
        # For each place, the one that is as far from the value's other end.
        mirror = (torch.minimum(length[:, None], places[:, -1:]) - places).clamp(min=0)
        ahead = self.ahead[0](self.embedding(bytes))[0]
        back = self.back[0](self.embedding(bytes.gather(1, mirror)))[0]
        for depth in range(1, len(self.ahead)):
            both_ahead = torch.cat([ahead, _at(back, mirror)], 2)
            both_back = torch.cat([_at(ahead, mirror), back], 2)
            ahead = self.ahead[depth](both_ahead)[0]
            back = self.back[depth](both_back)[0]
        last = mirror[:, :1]
        return torch.cat([_at(ahead, last), _at(back, last)], 2)[:, 0]


def _at(states: Tensor, places: Tensor) -> Tensor:
    """From states of values x places x width, those at each value's given places."""
    return states.gather(1, places[:, :, None].expand(-1, -1, states.shape[2]))


class NumberView(nn.Module):
    """The paper's input for a number, or one of its ablations."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.form = config.number_input
        self.width = {"bits": FLOAT_BITS, "float": 1, "exponent-mantissa": 2}[self.form]

    def forward(self, bits: Tensor, number: Tensor) -> Tensor:
        """From values x FLOAT_BITS and the numbers themselves, values x width."""
        if self.form == "bits":
            return bits
        if self.form == "float":
            return number.clamp(-MAX_RAW_NUMBER, MAX_RAW_NUMBER)[:, None]
        sign = 1 - 2 * bits[:, 0]
        exponent = 2**EXPONENT_BITS * _fraction(bits[:, 1 : 1 + EXPONENT_BITS]) - EXPONENT_BIAS
        mantissa = 1 + _fraction(bits[:, 1 + EXPONENT_BITS :])
        return torch.stack([exponent.clamp(min=MIN_EXPONENT), sign * mantissa], 1)


def _fraction(bits: Tensor) -> Tensor:
    """Each row of bits, read as the digits after a binary point."""
    return bits @ 0.5 ** torch.ones_like(bits[0]).cumsum(0)
