"""Batches and losses for the encoder."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable
from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.training.column_pool import ColumnPool, Version
from varmatch_cli.learning.training.namesakes import ColumnPair, Namesakes
from varmatch_cli.learning.training.triplet_task import TripletTask, mismatch_loss, split_columns
from varmatch_cli.model.words import WordTable
from varmatch_cli.support.arrays import Array

PAIRS = 256  # a step; each pair's columns are the other pairs' negatives
BLOCK = 8  # columns of one table, which are the rivals that align must tell apart
# The pairs of a step are namesakes, then columns of sibling tables, then parts of one column.
SHARE_OF_NAMESAKES = 0.55
SHARE_OF_SIBLINGS = 0.15
SIBLING_CHANCE = 0.9  # below one, so that siblings without a common name cannot stall a step
FAMILY_CHANCE = 0.5  # of drawing a table through its family, which favours small families
VALUE_LIMITS = (8, 12, 16, 24, 48)  # few values a column are quick, and teach short tables too

# The paper's loss makes exp(-D) a probability, the ranking loss separates near rivals, and the
# name loss teaches meaning.
PAPER_WEIGHT = 0.5
NAME_WEIGHT = 0.4
NEGATIVE_WEIGHT = 0.25  # for each of a column's many negatives, beside its one match
RANKING_SHARPNESS = 2.5
NAME_SHARPNESS = 12  # cosines span too little to be logits
IMPOSSIBLE = -1e4  # as a logit


def encoder_loss(
    tables: Sequence[CorpusTable], words: WordTable, networks: Networks, seed: int
) -> Callable[[Random], Tensor]:
    """The loss of one step of training, as the networks' preset defines it."""
    if networks.config.preset != "paper":
        return EncoderTask(ColumnPool(tables, words, networks.config, seed), words, networks).loss
    branches = networks.encoders()
    by_route = split_columns(tables, words, networks.config.values_per_column, seed)
    tasks = [TripletTask(columns, branches[route]) for route, columns in by_route.items()]
    if not tasks:
        raise VarmatchError("the tables have too few values to train on")
    return lambda rng: torch.stack([task.loss(rng) for task in tasks]).sum()


class EncoderTask:
    """Trains the default preset's one encoder."""

    def __init__(self, pool: ColumnPool, words: WordTable, networks: Networks) -> None:
        self._sets = pool.sets
        self._branch = networks.encoders()[0]
        self._tables = [versions for versions in pool.by_table.values() if len(versions) > 1]
        families = defaultdict(list)
        for versions in self._tables:
            families[versions[0].family].append(versions)
        self._families = list(families.values())
        self._siblings = [tables for tables in self._families if len(tables) > 1]
        self._namesakes = Namesakes(
            (column, pool.variables[column], pool.families[column])
            for column in np.flatnonzero(pool.sets.counts).tolist()
        )
        names, self._name_ids = np.unique(pool.names, return_inverse=True)
        self._name_vectors = words.embed(names.tolist())
        self._has_name = np.array(pool.names) != ""
        self._variable_ids = np.unique(pool.variables, return_inverse=True)[1]
        self._has_variable = np.array(pool.variables) != ""

    def loss(self, rng: Random) -> Tensor:
        left, right = np.array(self._pairs(rng)).T
        columns = np.concatenate([left, right])
        limits = np.array([rng.choice(VALUE_LIMITS) for _ in columns])
        sets = self._sets.thin(columns, limits, np.random.default_rng(rng.getrandbits(32)))
        h, g, implied_names = self._branch(sets.batch())

        # From here, a matrix has a row for each left column, and the matches on its diagonal.
        left_h, right_h = h.chunk(2)
        left_g, right_g = g.chunk(2)
        apart = (left_h**2).sum(1)[:, None] + (right_h**2).sum(1) - 2 * left_h @ right_h.T
        distance = apart.clamp(min=0) + left_g[:, None] + right_g
        is_own = torch.eye(len(left), dtype=torch.bool, device=h.device)
        is_unsure = self._branch.tensor(self._may_match(left, right)) & ~is_own
        missed = mismatch_loss(distance).masked_fill(is_own | is_unsure, 0).sum(1)
        paper = distance.diagonal().mean() + NEGATIVE_WEIGHT * missed.mean()
        ranking = _ranking_loss((-RANKING_SHARPNESS * apart).masked_fill(is_unsure, IMPOSSIBLE))
        naming = self._name_loss(columns, implied_names)
        return PAPER_WEIGHT * paper + ranking + NAME_WEIGHT * naming

    def _pairs(self, rng: Random) -> list[ColumnPair]:
        pairs = self._namesakes.draw(int(PAIRS * SHARE_OF_NAMESAKES), rng)
        for _ in range(PAIRS):  # not `while`: a block may be empty
            if len(pairs) >= PAIRS:
                break
            wants_siblings = len(pairs) < PAIRS * (SHARE_OF_NAMESAKES + SHARE_OF_SIBLINGS)
            pairs += self._block(wants_siblings and rng.random() < SIBLING_CHANCE, rng)
        return pairs[:PAIRS]

    def _block(self, of_siblings: bool, rng: Random) -> list[ColumnPair]:
        """Some matching columns of two versions: of one table, or of two tables of one family."""
        if of_siblings and self._siblings:
            left, right = map(rng.choice, rng.sample(rng.choice(self._siblings), 2))
            places = _same_names(left, right)
        else:
            tables = rng.choice(self._families) if rng.random() < FAMILY_CHANCE else self._tables
            left, right = rng.sample(rng.choice(tables), 2)
            places = [(i, i) for i in range(len(left.names))]
        drawn = rng.sample(places, min(BLOCK, len(places)))
        pairs = [(left.start + i, right.start + j) for i, j in drawn]
        return [(a, b) for a, b in pairs if self._sets.counts[a] and self._sets.counts[b]]

    def _name_loss(self, columns: Array, implied_names: Tensor) -> Tensor:
        """Values should pick their column's name from the batch's."""
        named = self._has_name[columns]
        if not named.any():
            return implied_names.new_zeros(())
        tensor = self._branch.tensor
        ids, target = np.unique(self._name_ids[columns[named]], return_inverse=True)
        implied = functional.normalize(implied_names[tensor(named)])
        cosines = implied @ tensor(self._name_vectors[ids]).T
        return functional.cross_entropy(NAME_SHARPNESS * cosines, tensor(target))

    def _may_match(self, left: Array, right: Array) -> Array:
        """Left x right: whether two columns have the same variable or the same name."""
        same_variable = self._variable_ids[left, None] == self._variable_ids[right]
        same_name = self._name_ids[left, None] == self._name_ids[right]
        return (same_variable & self._has_variable[right]) | (same_name & self._has_name[right])


def _same_names(left: Version, right: Version) -> list[ColumnPair]:
    place = {name: j for j, name in enumerate(right.names) if name}
    return [(i, place[name]) for i, name in enumerate(left.names) if name in place]


def _ranking_loss(logits: Tensor) -> Tensor:
    """Each row should pick its own column of a square matrix, and each column its own row."""
    own = torch.arange(len(logits), device=logits.device)
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2
