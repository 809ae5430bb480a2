"""The paper's way to train an encoder (sections III-B to III-D), for one type of column."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import torch
from torch import Tensor

from varmatch_cli.learning.corpus.tables import CorpusTable
from varmatch_cli.learning.networks.encoders import Branch
from varmatch_cli.learning.training.namesakes import Namesakes
from varmatch_cli.learning.training.value_sets import ValueSets
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.words import WordTable
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample

RATE = 5e-4
VALUES_PER_COLUMN = 1_000  # section III-C
# A step. The BiLSTM of strings is far the slowest network.
TRIPLETS = {Route.NUMBERS: 32, Route.TEXT: 32, Route.STRINGS: 16}
LEAST_PART = 0.25  # of a table's rows, so that both parts say something of each column
# Raw floats give distances so large that one pair's gradient would be the whole step's.
MAX_DISTANCE = 50
MIN_DISTANCE = 1e-4  # keeps the loss of two identical columns finite


@dataclass(frozen=True)
class SplitColumns:
    """Columns of one type, each split at random. The parts of column i are sets 2i and 2i + 1."""

    parts: ValueSets
    variables: Array
    families: Array

    @classmethod
    def join(cls, some: Sequence[SplitColumns]) -> SplitColumns:
        return cls(
            ValueSets.join([columns.parts for columns in some]),
            np.concatenate([columns.variables for columns in some]),
            np.concatenate([columns.families for columns in some]),
        )


def split_columns(
    tables: Sequence[CorpusTable], words: WordTable, size: int, seed: int
) -> dict[Route, SplitColumns]:
    """The columns of each type, with up to `size` values in a part.

    A column whose parts differ in type, or lack values, is left out.
    """
    sets = ValueSets.of_tables(_split_tables(tables, Random(seed)), words, size)
    widths = [len(table.columns) for table in tables]
    is_first_part = np.repeat([True, False] * len(tables), np.repeat(widths, 2))
    parts = np.stack([np.flatnonzero(is_first_part), np.flatnonzero(~is_first_part)], axis=1)
    variables = np.array([column.variable for table in tables for column in table.columns], object)
    families = np.repeat(np.array([table.family for table in tables], object), widths)
    by_route = {}
    for route in Route:
        is_kept = ((sets.routes == route) & (sets.counts > 0))[parts].all(axis=1)
        if is_kept.any():
            own = sets.take(parts[is_kept].ravel())
            if route != Route.TEXT:  # only text's network reads them, and they are costly to batch
                own = replace(own, values=replace(own.values, words=own.values.words[:, :0].copy()))
            by_route[route] = SplitColumns(own, variables[is_kept], families[is_kept])
    return by_route


def _split_tables(tables: Sequence[CorpusTable], rng: Random) -> Iterator[Sample]:
    for table in track(tables, "Preparing columns"):
        rows = rng.sample(table.sample.rows, len(table.sample.rows))
        least = math.ceil(LEAST_PART * len(rows))
        cut = rng.randint(least, len(rows) - least)
        yield Sample(table.sample.names, rows[:cut])
        yield Sample(table.sample.names, rows[cut:])


class TripletTask:
    def __init__(self, columns: SplitColumns, branch: Branch) -> None:
        self._parts = columns.parts
        self._branch = branch
        self._triplets = TRIPLETS[Route(columns.parts.routes[0])]
        numbers = range(len(columns.variables))
        self._namesakes = Namesakes(zip(numbers, columns.variables, columns.families, strict=True))
        # A column of no known variable matches only itself.
        labels = [variable or f" {i}" for i, variable in enumerate(columns.variables)]
        self._variables = np.unique(labels, return_inverse=True)[1]
        _, family, sizes = np.unique(columns.families, return_inverse=True, return_counts=True)
        # The square root keeps a few families of very wide tables from filling every batch.
        self._cumulative_weights = np.cumsum(sizes[family] ** -0.5).tolist()

    def loss(self, rng: Random) -> Tensor:
        """Equation 7. Every anchor meets every stranger, which steadies the same expected loss."""
        anchors, matches = self._matching_parts(rng)
        strangers = self._any_parts(self._triplets, rng)
        batch = self._parts.take(np.concatenate([anchors, matches, strangers])).batch()
        h, g, _ = self._branch(batch)
        anchor_h, match_h, stranger_h = h.chunk(3)
        anchor_g, match_g, stranger_g = g.chunk(3)
        to_match = ((anchor_h - match_h) ** 2).sum(1) + anchor_g + match_g
        to_stranger = ((anchor_h[:, None] - stranger_h) ** 2).sum(2)
        to_stranger = to_stranger + anchor_g[:, None] + stranger_g
        may_match = self._variables[anchors // 2, None] == self._variables[strangers // 2]
        missed = mismatch_loss(to_stranger).masked_fill(self._branch.tensor(may_match), 0)
        return to_match.clamp(max=MAX_DISTANCE).mean() + missed.mean()

    def _matching_parts(self, rng: Random) -> tuple[Array, Array]:
        """Half of the pairs are of two namesakes, and the rest are the two parts of one column."""
        pairs = [
            (2 * left + rng.randrange(2), 2 * right + rng.randrange(2))
            for left, right in self._namesakes.draw(self._triplets // 2, rng)
        ]
        pairs += [(part, part ^ 1) for part in self._any_parts(self._triplets - len(pairs), rng)]
        anchors, matches = np.array(pairs).T
        return anchors, matches

    def _any_parts(self, count: int, rng: Random) -> Array:
        numbers = range(len(self._variables))
        columns = rng.choices(numbers, cum_weights=self._cumulative_weights, k=count)
        return np.array([2 * column + rng.randrange(2) for column in columns])


def mismatch_loss(distance: Tensor) -> Tensor:
    """The cross-entropy of columns that do not match: -log(1 - p), where p = exp(-D)."""
    return -torch.log(-torch.expm1(-distance - MIN_DISTANCE))
