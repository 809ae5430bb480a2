"""The pair scorer: evidence about every pair of two tables' columns, to log-odds of a match.

Tensors are tables x left columns x right columns, and then features, unless a comment says not.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from varmatch_cli.learning.networks.layers import mlp
from varmatch_cli.model.config import Config

STATE_WIDTH = 56
COLUMN_WIDTH = 32
COLUMN_HIDDEN_WIDTH = 64
EVIDENCE_HIDDEN_WIDTH = 96
ROUNDS = 3
WIDEST = 30  # training sees few wider tables, and the network must not guess what width means
PRIOR_LOGIT = -2  # most pairs are no match
MAX_LOGIT = 20  # keeps sums of odds finite

_STANDINGS = 3
_TABLE_SIZES = 5
_AGREEMENTS = {"dependence": 4, "order": 2}  # the measures that each kind of link gives


class Round(nn.Module):
    """Lets each pair see its rivals, the rest of the alignment, and how alike the tables are."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        agreements = sum(_AGREEMENTS[link] for link in config.links)
        self.own = nn.Linear(STATE_WIDTH + _STANDINGS + agreements, STATE_WIDTH)
        self.rivals = nn.Linear(STATE_WIDTH, STATE_WIDTH, bias=False)
        self.tables = mlp(STATE_WIDTH + _TABLE_SIZES, STATE_WIDTH, STATE_WIDTH)
        self.update = nn.Linear(STATE_WIDTH, STATE_WIDTH)

    def forward(
        self, state: Tensor, logit: Tensor, real: Tensor, links: dict[str, tuple[Tensor, Tensor]]
    ) -> Tensor:
        odds = logit.clamp(max=MAX_LOGIT).exp() * real
        in_row = odds / (1 + odds.sum(2, keepdim=True))
        in_column = odds / (1 + odds.sum(1, keepdim=True))
        likely = torch.minimum(in_row, in_column)
        summary = [likely, torch.maximum(in_row, in_column), (in_row * in_column + 1e-5).log() / 6]
        for kind, (left, right) in links.items():
            agreement = _same_order if kind == "order" else _same_dependence
            summary += agreement(likely, left, right)

        row_best, column_best = state.amax(2), state.amax(1)
        tables = self._about_tables(likely, real, row_best, column_best)
        seen = self.own(torch.cat([state, torch.stack(summary, 3)], 3))
        seen = seen + (self.rivals(row_best) + tables)[:, :, None]
        seen = seen + self.rivals(column_best)[:, None]
        return relu(state + self.update(relu(seen))) * real[..., None]

    def _about_tables(
        self, likely: Tensor, real: Tensor, row_best: Tensor, column_best: Tensor
    ) -> Tensor:
        """Tables x 1 x STATE_WIDTH."""
        rows = real.amax(2).sum(1, keepdim=True)
        columns = real.amax(1).sum(1, keepdim=True)
        fewer, more = torch.minimum(rows, columns), torch.maximum(rows, columns)
        matched = likely.sum((1, 2))[:, None]
        mean_best = (row_best.sum(1) / rows + column_best.sum(1) / columns) / 2
        sizes = [matched / fewer, matched / more, _size(1 + matched), _size(fewer), fewer / more]
        return self.tables(torch.cat([mean_best, *sizes], 1))[:, None]


def _size(count: Tensor) -> Tensor:
    return count.clamp(max=WIDEST).log() / 2


def _same_dependence(likely: Tensor, left: Tensor, right: Tensor) -> list[Tensor]:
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


def _same_order(likely: Tensor, left: Tensor, right: Tensor) -> list[Tensor]:
    """How far two columns lie on the same side of those that probably match, and on opposite."""
    signed = left @ likely @ right.transpose(1, 2)
    compared = left.abs() @ likely @ right.abs()
    return [(compared + signed).tanh(), 2 * (compared - signed).tanh()]


def _shortfalls(contested: Tensor, real: Tensor) -> list[Tensor]:
    """How far evidence falls short of the best in its row and its column: the more, the less."""
    contested = contested * real[..., None]
    in_row = contested.amax(2, keepdim=True) - contested
    in_column = contested.amax(1, keepdim=True) - contested
    # The first tenths matter most, because siblings are close.
    gaps = torch.maximum(in_row, in_column), torch.minimum(in_row, in_column)
    return [2 * (5 * gap).tanh() for gap in gaps]


class ScorerNetwork(nn.Module):
    """Swapping the two tables transposes the answer. model/protocols.py describes the inputs."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.links = config.links
        self.contested = [config.evidence.index(name) for name in config.contested]
        pair_width = len(config.evidence) + COLUMN_WIDTH + 2 * len(self.contested)
        self.column = mlp(len(config.traits), COLUMN_HIDDEN_WIDTH, COLUMN_WIDTH)
        self.alone = nn.Linear(COLUMN_WIDTH, EVIDENCE_HIDDEN_WIDTH, bias=False)
        self.together = nn.Linear(pair_width, EVIDENCE_HIDDEN_WIDTH)
        self.first = nn.Linear(EVIDENCE_HIDDEN_WIDTH, STATE_WIDTH)
        self.rounds = nn.ModuleList(Round(config) for _ in range(ROUNDS))
        self.verdicts = nn.ModuleList(nn.Linear(STATE_WIDTH, 1) for _ in range(ROUNDS + 1))

    def forward(
        self,
        pairs: Tensor,
        real: Tensor,
        left: Tensor,
        left_links: Tensor,
        left_order: Tensor,
        right: Tensor,
        right_links: Tensor,
        right_order: Tensor,
    ) -> Tensor:
        """The log-odds before the first round and after each."""
        offered = {"dependence": (left_links, right_links), "order": (left_order, right_order)}
        links = {kind: offered[kind] for kind in self.links}
        left = self.column(left)[:, :, None]
        right = self.column(right)[:, None]
        centred = 3 * pairs - 1
        views = [centred, (left - right).abs()]
        if self.contested:
            views += _shortfalls(pairs[..., self.contested], real)
        seen = self.together(torch.cat(views, 3)) + self.alone(left) + self.alone(right)
        state = relu(self.first(relu(seen))) * real[..., None]
        logits = [self.verdicts[0](state)[..., 0] + PRIOR_LOGIT]
        for step, verdict in zip(self.rounds, list(self.verdicts)[1:], strict=True):
            state = step(state, logits[-1], real, links)
            logits.append(verdict(state)[..., 0] + PRIOR_LOGIT)
        return torch.stack(logits)
