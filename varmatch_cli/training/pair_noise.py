"""What makes a pair of tables hard: rival columns, faults, and names that differ or mislead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from varmatch_cli.arrays import Array
from varmatch_cli.training.corpus import Column, CorpusTable
from varmatch_cli.training.generated import KIN
from varmatch_cli.training.pair_truth import UNKNOWN, equal
from varmatch_cli.training.renaming import GENERIC_NAMES, lookalike, rename
from varmatch_cli.training.respelling import respell
from varmatch_cli.training.sources import with_rows
from varmatch_cli.vocabulary import informative_name


@dataclass(frozen=True)
class TablePair:
    left: list[Column]
    right: list[Column]
    truth: Array

    def swapped(self) -> "TablePair":
        return TablePair(self.right, self.left, self.truth.T)

    def extended(self, columns: list[Column], truth: Array) -> "TablePair":
        return TablePair(
            self.left, self.right + columns, np.hstack([self.truth, truth]).astype(np.int8)
        )


def with_strangers(
    pair: TablePair, tables: Sequence[CorpusTable], count: int, rng: Random
) -> TablePair:
    """More columns for the right side, from other tables."""
    rows, strangers = len(pair.right[0].cells), list[Column]()
    while len(strangers) < count:
        columns = rng.choice(tables).columns
        some = rng.sample(columns, min(len(columns), 1 + count // 6))
        strangers += [with_rows(column, rows, rng) for column in some]
    may_match = equal(pair.left, strangers, lambda c: KIN.get(c.variable, c.variable))
    may_match |= equal(pair.left, strangers, lambda c: informative_name(c.name))
    return pair.extended(strangers, UNKNOWN * may_match)


def with_twins(pair: TablePair, rng: Random) -> TablePair:
    """A table may hold one variable twice, in two spellings. Both then match."""
    twins = rng.choices(range(len(pair.right)), k=1 + len(pair.right) // 12)
    return pair.extended([respell(pair.right[j], rng) for j in twins], pair.truth[:, twins])


def with_faults(columns: list[Column], rng: Random) -> list[Column]:
    """Now and then: lists of allowed values, empty columns, or cells out of their rows."""
    fault, rows = rng.random(), len(columns[0].cells)
    if fault < 0.02:
        return allowed_values(columns)
    if fault < 0.07:
        return [replace(c, cells=[""] * rows) if rng.random() < 0.2 else c for c in columns]
    if fault < 0.15:
        return [replace(c, cells=rng.sample(c.cells, rows)) for c in columns]
    return columns


def allowed_values(columns: list[Column]) -> list[Column]:
    """Each column of codes as the list of them, and the other columns empty."""
    rows, listed = len(columns[0].cells), []
    for column in columns:
        codes = list(dict.fromkeys(column.cells))
        codes = codes if column.kind == "t" and len(codes) <= 0.7 * rows else []
        listed.append(replace(column, cells=codes + [""] * (rows - len(codes))))
    return listed


def renamed(pair: TablePair, other_names: Sequence[str], rng: Random) -> TablePair:
    left, right = ([column.name for column in side] for side in (pair.left, pair.right))
    if rng.random() < 0.75:
        right = rename(pair.right, other_names, rng)
    if rng.random() < 0.2:
        left = rename(pair.left, other_names, rng)
    share = rng.choice([0, 0, 0.3])
    for j in np.flatnonzero(~pair.truth.any(axis=0)):
        if rng.random() < share:
            right[j] = lookalike(rng.choice(left), other_names, rng)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):  # one name for different things
        i, k = rng.randrange(len(left)), rng.randrange(len(right))
        if pair.truth[i, k] == 0 and (
            pair.left[i].kind != pair.right[k].kind or rng.random() < 0.4
        ):
            left[i] = right[k] = rng.choice([*GENERIC_NAMES, *[left[i]] * 4])
    return TablePair(_named(pair.left, left), _named(pair.right, right), pair.truth)


def _named(columns: list[Column], names: list[str]) -> list[Column]:
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
