"""The pair scorer: evidence about every pair of two tables' columns, to log-odds of a match."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from varmatch_cli.learning.networks.encoders import mlp
from varmatch_cli.model.features import PAIR_EVIDENCE, TRAITS

WIDTH = 56
COLUMN_WIDTH = 32
ROUNDS = 3
WIDEST = 30


class Round(nn.Module):
    """Lets each pair see its rivals, the rest of the alignment, and how alike the tables are."""

    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(WIDTH + 7, WIDTH)
        self.rivals = nn.Linear(WIDTH, WIDTH, bias=False)
        self.tables = mlp(WIDTH + 5, WIDTH, WIDTH)
        self.update = nn.Linear(WIDTH, WIDTH)

    def forward(
        self, state: Tensor, logit: Tensor, real: Tensor, left_links: Tensor, right_links: Tensor
    ) -> Tensor:
        odds = logit.clamp(max=20).exp() * real
        in_row, in_column = (
            odds / (1 + odds.sum(2, keepdim=True)),
            odds / (1 + odds.sum(1, keepdim=True)),
        )
        likely = torch.minimum(in_row, in_column)
        standing = [likely, torch.maximum(in_row, in_column), (in_row * in_column + 1e-5).log() / 6]
        summary = torch.stack([*standing, *_agreement(likely, left_links, right_links)], 3)

        row_best, column_best = state.amax(2), state.amax(1)
        rows, columns = real.amax(2).sum(1, keepdim=True), real.amax(1).sum(1, keepdim=True)
        fewer, more = torch.minimum(rows, columns), torch.maximum(rows, columns)
        matched = likely.sum((1, 2))[:, None]
        mean_best = row_best.sum(1) / rows + column_best.sum(1) / columns
        sizes = [matched / fewer, matched / more, _size(1 + matched), _size(fewer), fewer / more]
        tables = self.tables(torch.cat([mean_best / 2, *sizes], 1))[:, None]

        seen = self.own(torch.cat([state, summary], 3))
        seen = (
            seen + (self.rivals(row_best) + tables)[:, :, None] + self.rivals(column_best)[:, None]
        )
        return relu(state + self.update(relu(seen))) * real[..., None]


def _size(count: Tensor) -> Tensor:
    """Training sees few wider tables, and the network must not guess at what width means."""
    return count.clamp(max=WIDEST).log() / 2


def _agreement(likely: Tensor, left: Tensor, right: Tensor) -> list[Tensor]:
    """How alike two columns' dependencies are, on the other columns that probably match."""
    by_row, by_column = likely.sum(2, keepdim=True), likely.sum(1, keepdim=True)
    others = (by_row.sum(1, keepdim=True) - by_row - by_column + likely).clamp(min=0) + 0.5
    left_power = ((left * left) @ (by_row - likely)).clamp(min=0)
    right_power = ((by_column - likely) @ (right * right)).clamp(min=0)
    shared = left @ likely @ right
    gap = (left_power + right_power - 2 * shared).clamp(min=0)
    return [
        5 * (gap / others + 1e-4).sqrt(),
        gap / (left_power + right_power + 0.01),
        3 * (shared / others + 1e-4).sqrt(),
        _size(others),
    ]


class PairScorer(nn.Module):
    """Swapping the two tables transposes the answer."""

    def __init__(self) -> None:
        super().__init__()
        self.column = mlp(TRAITS, 64, COLUMN_WIDTH)
        self.alone = nn.Linear(COLUMN_WIDTH, 96, bias=False)
        self.together = nn.Linear(len(PAIR_EVIDENCE) + COLUMN_WIDTH, 96)
        self.first = nn.Linear(96, WIDTH)
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.verdicts = nn.ModuleList(nn.Linear(WIDTH, 1) for _ in range(ROUNDS + 1))

    def forward(
        self,
        pairs: Tensor,
        left: Tensor,
        right: Tensor,
        left_links: Tensor,
        right_links: Tensor,
        real: Tensor,
    ) -> Tensor:
        """The log-odds before the first round and after each; `real` is zero on padding."""
        left, right = self.column(left)[:, :, None], self.column(right)[:, None]
        seen = self.together(torch.cat([3 * pairs - 1, (left - right).abs()], 3))
        state = (
            relu(self.first(relu(seen + self.alone(left) + self.alone(right)))) * real[..., None]
        )
        logits = [self.verdicts[0](state)[..., 0] - 2]
        for step, verdict in zip(self.rounds, list(self.verdicts)[1:], strict=True):
            state = step(state, logits[-1], real, left_links, right_links)
            logits.append(verdict(state)[..., 0] - 2)
        return torch.stack(logits)
