"""Batches and the loss for the pair scorer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from varmatch_cli.learning.corpus.tables import as_sample
from varmatch_cli.learning.synthesis.pair_noise import TablePair
from varmatch_cli.learning.synthesis.pair_truth import UNKNOWN
from varmatch_cli.matching.columns import Columns
from varmatch_cli.matching.evidence import pair_evidence
from varmatch_cli.matching.scoring import table_inputs
from varmatch_cli.model.config import Config
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.support.arrays import Array

PROFILED_AT_ONCE = 200
PAIRS_A_BATCH = 5_000
TABLES_A_BATCH = 40
NEIGHBOURS = 200  # examples of about one shape, from which a batch is drawn
WIDTH_CLASSES_AN_OCTAVE = 2.5
EARLY_ROUNDS_WEIGHT = 0.15  # later rounds build on the earlier ones' odds
SHARE_NARROWED = 0.15  # few corpus tables have as few columns as users' smallest
# The encoder knows generated columns far better than users', and must not be overtrusted.
EMBEDDING_NOISE = 0.25
_NEARER = {"distance": -0.7, "embedding": 0.7, "implied_names": 1.0}

# Related tables are made with more decoys than real ones have, and a scorer that lacks names or
# values would grow too shy. These weights of negatives were chosen for calibration.
TEMPLATE_DECOY_WEIGHT = 0.45
UNNAMED_DECOY_WEIGHT = 0.5

type Example = dict[str, Array]  # the scorer's inputs for one pair of tables, and its `truth`


def examples_of(pairs: Iterable[TablePair], model: Model) -> Iterator[Example]:
    stream = iter(pairs)
    # With the narrower table on the left, shapes are more alike and waste less on padding.
    while some := [
        pair if len(pair.left) <= len(pair.right) else pair.swapped()
        for pair in islice(stream, PROFILED_AT_ONCE)
    ]:
        samples = (as_sample(side) for pair in some for side in (pair.left, pair.right))
        sides = [Columns.of([profile], model) for profile in profile_tables(samples, model)]
        for pair, left, right in zip(some, sides[::2], sides[1::2], strict=True):
            yield {
                "pairs": pair_evidence(left, right, model.config.evidence).astype(np.float16),
                **table_inputs("left", left.traits, left.sketches),
                **table_inputs("right", right.traits, right.sketches),
                "real": np.ones(pair.truth.shape, bool),
                "truth": pair.truth,
            }


class ScorerTask:
    def __init__(self, examples: Sequence[Example], scorer: nn.Module, config: Config) -> None:
        self.scorer = scorer
        self.examples = sorted(examples, key=_shape_class)
        self.both_named = config.evidence.index("both_named")
        self.noisy = [config.evidence.index(name) for name in _NEARER]
        # Wide tables come in smaller batches, so they must come more often.
        self.batch_sizes = [
            min(TABLES_A_BATCH, max(2, PAIRS_A_BATCH // example["truth"].size))
            for example in self.examples
        ]
        self.weights = np.cumsum([size**-0.5 for size in self.batch_sizes]).tolist()

    def loss(self, rng: Random) -> Tensor:
        """Two batches a step, so that no step follows one size of table alone."""
        return (self._batch_loss(rng) + self._batch_loss(rng)) / 2

    def _batch_loss(self, rng: Random) -> Tensor:
        [middle] = rng.choices(range(len(self.examples)), cum_weights=self.weights)
        near = self.examples[max(0, middle - NEIGHBOURS // 2) : middle + NEIGHBOURS // 2]
        chosen = rng.sample(near, min(len(near), (self.batch_sizes[middle] + 1) // 2))
        device = next(self.scorer.parameters()).device
        batch = self._varied(chosen, rng)
        feed = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        truth, weights, real = feed.pop("truth"), feed.pop("weights"), feed["real"]
        logits = self.scorer(**feed)
        target = (truth == 1).float().expand_as(logits)
        losses = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        columns = real.amax(1).sum(1) + real.amax(2).sum(1)
        by_round = ((losses * real * weights).sum((2, 3)) / columns).mean(1)
        return by_round[-1] + EARLY_ROUNDS_WEIGHT * by_round[:-1].sum()

    def _varied(self, examples: Sequence[Example], rng: Random) -> Example:
        """The examples as one batch, with noise on the embedding and some columns hidden."""
        batch = {name: _padded([example[name] for example in examples]) for name in examples[0]}
        draw = np.random.default_rng(rng.getrandbits(32))
        pairs = batch["pairs"]
        sizes = draw.uniform(0, EMBEDDING_NOISE, (len(examples), 1, 1))
        has_values = pairs[..., self.noisy[0]] != 0
        noise = np.where(has_values, draw.normal(0, sizes, has_values.shape), 0)
        pairs[..., self.noisy] += noise[..., None] * list(_NEARER.values())
        for example, real in zip(examples, batch["real"], strict=True):
            if rng.random() < SHARE_NARROWED:
                for side, width in zip((real, real.T), example["truth"].shape, strict=True):
                    kept = round(width ** rng.random())
                    side[rng.sample(range(width), width - kept)] = 0
        return batch | {"weights": _padded([self._weights(example) for example in examples])}

    def _weights(self, example: Example) -> Array:
        """Left x right: how much each pair counts in the loss."""
        truth, pairs = example["truth"], example["pairs"]
        negative = 1.0
        if (truth == 1).any():
            if not pairs[..., self.both_named].any():
                negative = UNNAMED_DECOY_WEIGHT
            elif not pairs[..., self.noisy[0]].any():
                negative = TEMPLATE_DECOY_WEIGHT
        return np.select([truth == UNKNOWN, truth == 1], [0.0, 1.0], negative)


def _shape_class(example: Example) -> tuple[int, int]:
    rows, columns = example["truth"].shape
    return int(WIDTH_CLASSES_AN_OCTAVE * np.log2(columns)), rows


def _padded(arrays: Sequence[Array]) -> Array:
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    padded = np.zeros((len(arrays), *shape), np.float32)
    for place, array in zip(padded, arrays, strict=True):
        place[tuple(map(slice, array.shape))] = array
    return padded
