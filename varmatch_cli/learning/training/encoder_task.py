"""Batches and losses for the encoder."""

from collections import defaultdict
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.training.column_pool import ColumnPool, Version
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.words import WordTable
from varmatch_cli.support.arrays import Array

PAIRS = 256
BLOCK = 8  # columns of one table, which are the rivals that align must tell apart
SHARE_OF_NAMESAKES, SHARE_OF_SIBLINGS = 0.55, 0.15  # the rest are parts of one column
NEGATIVE_WEIGHT = 0.25
NAME_WEIGHT = 0.4
TRIPLETS = (24, 12, 2)  # a step, of numbers, text and strings, whose BiLSTM is far the slowest

Pair = tuple[int, int]


class EncoderTask:
    def __init__(self, pool: ColumnPool, words: WordTable, networks: Networks) -> None:
        self.pool, self.networks = pool, networks
        self.tables = [versions for versions in pool.by_table.values() if len(versions) > 1]
        families = defaultdict(list)
        for versions in self.tables:
            families[versions[0].family].append(versions)
        self.families = list(families.values())
        self.siblings = [tables for tables in self.families if len(tables) > 1]

        holders: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for column in np.flatnonzero(pool.counts).tolist():
            if pool.variables[column]:
                holders[pool.variables[column]][pool.families[column]].append(column)
        self.namesakes = [_by_origin(found) for found in holders.values() if len(found) > 1]
        sizes = [min(len(real), 60) + min(len(made), 8) - 1 for real, made in self.namesakes]
        self.namesake_weights = np.cumsum(np.array(sizes) ** 0.9).tolist()

        names, self.name_ids = np.unique(pool.names, return_inverse=True)
        self.name_vectors = words.embed(names.tolist())
        self.has_name = np.array(pool.names) != ""
        self.variable_ids = np.unique(["", *pool.variables], return_inverse=True)[1][1:]

    def loss(self, rng: Random) -> Tensor:
        if self.networks.config.preset == "paper":
            return self._triplet_loss(rng)
        pairs = self._namesakes(int(PAIRS * SHARE_OF_NAMESAKES), rng)
        for _ in range(PAIRS):
            if len(pairs) < PAIRS:
                wants_siblings = len(pairs) < PAIRS * (SHARE_OF_NAMESAKES + SHARE_OF_SIBLINGS)
                pairs += self._block(wants_siblings and rng.random() < 0.9, rng)
        left, right = np.array(pairs[:PAIRS]).T
        columns = np.concatenate([left, right])
        most = np.array([rng.choice([8, 12, 16, 24, 48]) for _ in columns])
        h, g, implied = self._embed(columns, most, rng)

        count = len(left)
        d = (h[:count] ** 2).sum(1)[:, None] + (h[count:] ** 2).sum(1) - 2 * h[:count] @ h[count:].T
        distance = d.clamp(min=0) + g[:count, None] + g[count:]
        own = torch.eye(count, dtype=torch.bool, device=h.device)
        unsure = self._tensor(self._may_match(left, right)) & ~own
        missed = _negative_loss(distance).masked_fill(own | unsure, 0).sum(1)
        logits = (-2.5 * d).masked_fill(unsure, -1e4)
        target = torch.arange(count, device=h.device)
        ranking = functional.cross_entropy(logits, target) + functional.cross_entropy(
            logits.T, target
        )
        paper = distance.diagonal().mean() + NEGATIVE_WEIGHT * missed.mean()
        return 0.5 * paper + ranking / 2 + NAME_WEIGHT * self._name_loss(columns, implied)

    def _triplet_loss(self, rng: Random) -> Tensor:
        """Equation 6 on an anchor, a column that matches it and one of its type that does not."""
        routes, pool = self.pool.routes, self.pool
        drawn = self._namesakes(sum(TRIPLETS), rng)
        drawn += [pair for _ in range(sum(TRIPLETS)) for pair in self._block(False, rng)[:1]]
        rng.shuffle(drawn)
        by_route = (
            [(a, b) for a, b in drawn if routes[a] == routes[b] == route] for route in Route
        )
        pairs = [
            pair for some, most in zip(by_route, TRIPLETS, strict=True) for pair in some[:most]
        ]
        anchors, matches = np.array(pairs or drawn).T
        others = np.array(
            [rng.choice(np.flatnonzero((routes == routes[a]) & (pool.counts > 0))) for a in anchors]
        )
        columns = np.concatenate([anchors, matches, others])
        h, g, _ = self._embed(columns, pool.counts[columns], rng)
        h, g = h.reshape(3, len(anchors), -1), g.reshape(3, -1)
        to_match, to_other = ((h[0] - h[1:]) ** 2).sum(2) + g[0] + g[1:]
        is_other = self._tensor(~self._may_match(anchors, others).diagonal())
        return to_match.clamp(max=50).mean() + (_negative_loss(to_other) * is_other).mean()

    def _name_loss(self, columns: Array, implied: Tensor) -> Tensor:
        """Values should pick their column's name from the batch's, which teaches meaning."""
        named = self.has_name[columns]
        if not named.any():
            return implied.sum() * 0
        ids, target = np.unique(self.name_ids[columns[named]], return_inverse=True)
        cosines = (
            functional.normalize(implied[self._tensor(named)])
            @ self._tensor(self.name_vectors[ids]).T
        )
        return functional.cross_entropy(12 * cosines, self._tensor(target))

    def _embed(self, columns: Array, most: Array, rng: Random) -> tuple[Tensor, ...]:
        batch = self.pool.batch(columns, most, np.random.default_rng(rng.getrandbits(32)))
        parts = list(batch.by_branch(self.networks.config.branches))
        outputs = [self.networks.branches[branch](part) for branch, _, part in parts]
        order = self._tensor(np.argsort(np.concatenate([where for _, where, _ in parts])))
        return tuple(torch.cat(output)[order] for output in zip(*outputs, strict=True))

    def _may_match(self, left: Array, right: Array) -> Array:
        variable, name = self.variable_ids, self.name_ids
        same_variable = (variable[left, None] == variable[right]) & (variable[right] > 0)
        same_name = (name[left, None] == name[right]) & self.has_name[right]
        return np.asarray(same_variable | same_name)

    def _namesakes(self, count: int, rng: Random) -> list[Pair]:
        if not self.namesakes:
            return []
        pairs = []
        for real, made in rng.choices(self.namesakes, cum_weights=self.namesake_weights, k=count):
            candidates = rng.sample(real, min(len(real), 3)) + rng.sample(made, min(len(made), 2))
            first, second = rng.sample(candidates, 2)
            pairs.append((rng.choice(first), rng.choice(second)))
        return pairs

    def _block(self, of_siblings: bool, rng: Random) -> list[Pair]:
        if of_siblings and self.siblings:
            left, right = map(rng.choice, rng.sample(rng.choice(self.siblings), 2))
            places = _same_names(left, right)
        else:
            versions = rng.choice(rng.choice(self.families) if rng.random() < 0.5 else self.tables)
            left, right = rng.sample(versions, 2)
            places = [(i, i) for i in range(len(left.names))]
        pairs = [
            (left.start + i, right.start + j)
            for i, j in rng.sample(places, min(BLOCK, len(places)))
        ]
        return [(a, b) for a, b in pairs if self.pool.counts[a] and self.pool.counts[b]]

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.networks.device)


def _by_origin(families: dict[str, list[int]]) -> tuple[list[list[int]], list[list[int]]]:
    made = [columns for family, columns in families.items() if family.startswith("generated ")]
    real = [columns for family, columns in families.items() if not family.startswith("generated ")]
    return real, made


def _same_names(left: Version, right: Version) -> list[Pair]:
    place = {name: j for j, name in enumerate(right.names) if name}
    return [(i, place[name]) for i, name in enumerate(left.names) if name in place]


def _negative_loss(distance: Tensor) -> Tensor:
    return -torch.log(-torch.expm1(-distance - 1e-4))
