"""Batches and the loss for the pair scorer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.learning.corpus.tables import as_sample
from varmatch_cli.learning.synthesis.pair_noise import TablePair
from varmatch_cli.learning.synthesis.pair_truth import UNKNOWN
from varmatch_cli.matching.evidence import Columns, pair_evidence
from varmatch_cli.model.features import NAME_TRAITS, VALUE_EVIDENCE
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.dependencies import dependency_matrix
from varmatch_cli.profiling.profile import Profile, profile_tables
from varmatch_cli.support.arrays import Array

PAIRS_A_BATCH = 5_000
TABLES_A_BATCH = 40
SHARE_UNNAMED = 0.5
SHARE_NARROWED = 0.2
EMBEDDING_NOISE = 0.25
_NEARER = np.array([-0.7, 0.7, 0, 1])  # distance, embedding, commonness and implied names


@dataclass(frozen=True)
class Example:
    pairs: Array
    left: Array
    right: Array
    left_links: Array
    right_links: Array
    truth: Array


def profiled(pairs: Iterable[TablePair], model: Model) -> Iterator[tuple[Profile, Profile, Array]]:
    stream = iter(pairs)
    while some := list(islice(stream, 200)):
        profiles = profile_tables(
            (as_sample(side) for pair in some for side in (pair.left, pair.right)), model
        )
        yield from zip(profiles[::2], profiles[1::2], (pair.truth for pair in some), strict=True)


def example(first: Profile, second: Profile, truth: Array, model: Model) -> Example:
    if len(first.names) > len(second.names):  # alike shapes waste less on padding
        first, second, truth = second, first, truth.T
    left, right = Columns.of([first], model.words), Columns.of([second], model.words)
    links = dependency_matrix(left.sketches), dependency_matrix(right.sketches)
    return Example(
        pair_evidence(left, right).astype(np.float16), left.traits(), right.traits(), *links, truth
    )


class ScorerTask:
    def __init__(self, examples: Sequence[Example], scorer: nn.Module) -> None:
        self.scorer = scorer
        self.examples = sorted(
            examples, key=lambda e: (int(2.5 * np.log2(len(e.right))), len(e.left))
        )
        # Wide tables come in smaller batches, so they must come more often.
        self.batch_sizes = [
            min(TABLES_A_BATCH, max(2, PAIRS_A_BATCH // e.truth.size)) for e in self.examples
        ]
        self.weights = np.cumsum([size**-0.5 for size in self.batch_sizes]).tolist()

    def loss(self, rng: Random) -> Tensor:
        """Two batches a step, so that no step follows one size of table alone."""
        return (self._batch_loss(rng) + self._batch_loss(rng)) / 2

    def _batch_loss(self, rng: Random) -> Tensor:
        middle = rng.choices(range(len(self.examples)), cum_weights=self.weights)[0]
        near = self.examples[max(0, middle - 100) : middle + 100]
        chosen = rng.sample(near, min(len(near), (self.batch_sizes[middle] + 1) // 2))
        device = next(self.scorer.parameters()).device
        *inputs, truth = (torch.from_numpy(array).to(device) for array in _padded(chosen, rng))
        logits, real = self.scorer(*inputs), inputs[-1]
        target = (truth == 1).float().expand_as(logits)
        losses = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        columns = real.amax(1).sum(1) + real.amax(2).sum(1)
        by_round = ((losses * real * (truth != UNKNOWN)).sum((2, 3)) / columns).mean(1)
        return by_round[-1] + 0.15 * by_round[:-1].sum()


def _padded(examples: Sequence[Example], rng: Random) -> list[Array]:
    """The scorer's inputs and the truth. Some tables lose their names, and some lose columns."""
    parts = [
        [e.pairs, e.left, e.right, e.left_links, e.right_links, np.ones(e.truth.shape), e.truth]
        for e in examples
    ]
    arrays = [
        np.zeros((len(parts), *np.max([a.shape for a in same], axis=0)), np.float32)
        for same in zip(*parts, strict=True)
    ]
    for i, part in enumerate(parts):
        for array, own in zip(arrays, part, strict=True):
            array[i][tuple(map(slice, own.shape))] = own
    pairs, left, right, _, _, real, _ = arrays
    for i, e in enumerate(examples):
        if rng.random() < SHARE_UNNAMED:
            pairs[i, :, :, len(VALUE_EVIDENCE) :] = 0
            for side in rng.choice([[left, right]] * 4 + [[left], [right]]):
                side[i, :, : len(NAME_TRAITS)] = 0
        # The encoder knows generated columns far better than users', and must not be overtrusted.
        noise = np.random.default_rng(rng.getrandbits(32)).normal(
            0, rng.uniform(0, EMBEDDING_NOISE), pairs.shape[1:3]
        )
        pairs[i, :, :, :4] += (noise * pairs[i, :, :, 0].astype(bool))[..., None] * _NEARER
        if rng.random() < SHARE_NARROWED:
            for side, width in zip((real[i], real[i].T), e.truth.shape, strict=True):
                side[rng.sample(range(width), width - round(width ** rng.random()))] = 0
    return arrays
