"""The name encoder in torch. model/name_table.py computes the same from its stored table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.model.name_table import NameTable, letter_grams
from varmatch_cli.model.words import Tokens
from varmatch_cli.support.arrays import Array, quantize

# Adam moves every weight at one rate, and a piece's weight has further to go than a vector's.
PIECE_WEIGHT_SPEED = 20.0


class NameNetwork(nn.Module):
    def __init__(self, start: NameTable) -> None:
        super().__init__()
        self.start = start
        self.split = cache(start.split)
        self.grams = nn.Parameter(torch.from_numpy(start.grams * start.gram_scales[:, None]))
        self.piece_gains = nn.Parameter(torch.zeros(len(start.piece_weights)))
        self.pieces: Tensor
        pieces = start.words.vectors * start.piece_weights[:, None]
        self.register_buffer("pieces", torch.from_numpy(pieces), persistent=False)

    def forward(self, names: Sequence[str]) -> Tensor:
        """Names x WORD_WIDTH, of length one."""
        rows: dict[str, int] = {}
        parts = [self.split(name) for name in names]
        used = np.array([rows.setdefault(word, len(rows)) for word in chain.from_iterable(parts)])
        pieces = self.start.words.tokenize(list(rows))
        grams, gram_weights = letter_grams(list(rows), len(self.grams))
        words = self._sums(self.pieces, pieces, self._gains()[self._tensor(pieces.ids)])
        words = words + self._sums(self.grams, grams, self._tensor(gram_weights))
        bags = Tokens(used, np.fromiter(map(len, parts), np.int64))
        return functional.normalize(self._sums(words, bags))

    def table(self) -> NameTable:
        grams = self.grams.detach().cpu().numpy()
        in_bytes = quantize(grams)
        scales = np.abs(grams).max(axis=1) / np.maximum(np.abs(in_bytes).max(axis=1), 1)
        weights = self.start.piece_weights * self._gains().detach().cpu().numpy()
        return replace(self.start, piece_weights=weights, grams=in_bytes, gram_scales=scales)

    def _gains(self) -> Tensor:
        return (PIECE_WEIGHT_SPEED * self.piece_gains).exp()

    def _sums(self, table: Tensor, bags: Tokens, weights: Tensor | None = None) -> Tensor:
        ids, starts = self._tensor(bags.ids), self._tensor(bags.starts)
        return functional.embedding_bag(ids, table, starts, mode="sum", per_sample_weights=weights)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.grams.device)
