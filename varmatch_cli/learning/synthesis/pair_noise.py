"""What makes a pair of tables hard: rival columns, faults, drift, and names that differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column, CorpusTable
from varmatch_cli.learning.synthesis.drift import drifted, recoded
from varmatch_cli.learning.synthesis.generated import KIN
from varmatch_cli.learning.synthesis.pair_truth import UNKNOWN, equal
from varmatch_cli.learning.synthesis.renaming import GENERIC_NAMES, ROLES, Renamer, rephrased
from varmatch_cli.learning.synthesis.respelling import respell
from varmatch_cli.learning.synthesis.versions import take_rows, with_rows
from varmatch_cli.lexicon.vocabulary import informative_name, normal_name
from varmatch_cli.support.arrays import Array

_NON_ANSWERS = ("", "", "", "other", "unknown", "not stated")


@dataclass(frozen=True)
class TablePair:
    left: list[Column]
    right: list[Column]
    truth: Array

    def swapped(self) -> TablePair:
        return TablePair(self.right, self.left, self.truth.T)

    def extended(self, columns: list[Column], truth: Array) -> TablePair:
        return TablePair(
            self.left, self.right + columns, np.hstack([self.truth, truth]).astype(np.int8)
        )


def with_strangers(
    pair: TablePair, tables: Sequence[CorpusTable], count: int, rng: Random
) -> TablePair:
    """More columns for the right side, from other tables."""
    rows = len(pair.right[0].cells)
    strangers: list[Column] = []
    while len(strangers) < count:
        columns = rng.choice(tables).columns
        some = rng.sample(columns, min(len(columns), 1 + count // 6))
        strangers += [with_rows(column, rows, rng) for column in some]
    may_match = equal(pair.left, strangers, lambda c: KIN.get(c.variable, c.variable))
    may_match |= equal(pair.left, strangers, lambda c: informative_name(c.name))
    return pair.extended(strangers, np.where(may_match, UNKNOWN, 0))


def with_false_friends(pair: TablePair, tables: Sequence[CorpusTable], rng: Random) -> TablePair:
    """A column more on each side, with one name and plainly different contents."""
    drawn = [rng.choice(rng.choice(tables).columns) for _ in range(6)]
    different = [column for column in drawn if column.kind != drawn[0].kind]
    if different:
        name = rng.choice([*GENERIC_NAMES, "id", "value", *[drawn[0].name] * 2])
        for column in (drawn[0], different[0]):
            friend = replace(with_rows(column, len(pair.right[0].cells), rng), name=name)
            may_match = equal(pair.left, [friend], lambda c: KIN.get(c.variable, c.variable))
            pair = pair.extended([friend], np.where(may_match, UNKNOWN, 0)).swapped()
    return pair


def with_twins(pair: TablePair, rng: Random) -> TablePair:
    """A table may hold one variable twice, in two spellings. Both then match."""
    twins = rng.choices(range(len(pair.right)), k=1 + len(pair.right) // 12)
    return pair.extended([respell(pair.right[j], rng) for j in twins], pair.truth[:, twins])


def with_faults(columns: list[Column], rng: Random) -> list[Column]:
    """Now and then: empty columns, or cells out of their rows."""
    fault, rows = rng.random(), len(columns[0].cells)
    if fault < 0.06:
        return [replace(c, cells=[""] * rows) if rng.random() < 0.2 else c for c in columns]
    if fault < 0.15:
        return [replace(c, cells=rng.sample(c.cells, rows)) for c in columns]
    return columns


def as_standard(pair: TablePair, tables: Sequence[CorpusTable], rng: Random) -> TablePair:
    """Make the right side a data standard: many fields, each with the codes that it allows.

    A field allows more codes than one table uses, and fields that are alike share their codes.
    """
    alike = rng.choices(range(len(pair.right)), k=len(pair.right) // 2)
    pair = pair.extended([pair.right[j] for j in alike], pair.truth[:, alike])
    pair = with_strangers(pair, tables, rng.randint(30, 200), rng)
    lists = [list(dict.fromkeys(c.cells)) if c.kind == "t" else [] for c in pair.right]
    unused = [code for codes in lists for code in codes] or [""]
    fields = []
    for column, codes in zip(pair.right, lists, strict=True):
        start = rng.randrange(len(unused))
        more = unused[start : start + rng.choice([0, 1, 3, 10, 40])]
        is_coded = 0 < len(codes) <= 0.7 * len(column.cells)
        cells = [*codes[:60], *more, *rng.sample(_NON_ANSWERS, 2)] if is_coded else []
        name = (
            rephrased(normal_name(column.name), normal_name(rng.choice(pair.right).name), rng)
            if rng.random() < 0.6
            else column.name
        )
        fields.append(replace(column, name=name, cells=cells + [""] * (102 - len(cells))))
    return replace(pair, right=fields)


def with_drift(pair: TablePair, tables: Sequence[CorpusTable], rng: Random) -> TablePair:
    """The right side from another period or place, and in part from another system."""
    moved_share, recoded_share = rng.choice([0.2, 0.5, 0.9]), rng.choice([0, 0.1, 0.25])
    columns = []
    for column in pair.right:
        if rng.random() < recoded_share:
            others = [other for other in rng.choice(tables).columns if other.kind == "t"]
            column = recoded(column, rng.sample(others, min(1, len(others))), rng)
        elif rng.random() < moved_share:
            column = drifted(column, rng)
        columns.append(column)
    return replace(pair, right=columns)


def with_few_rows(pair: TablePair, rows: int) -> TablePair:
    """The right side as a very short file or, without rows, as a template."""
    return replace(pair, right=take_rows(pair.right, range(min(rows, len(pair.right[0].cells)))))


def with_one_role(pair: TablePair) -> TablePair:
    """A due date and a ship date match by their values, but with names only if those agree."""
    right = list(pair.right)
    for i, j in np.argwhere(pair.truth == 1):
        if pair.left[i].variable in ROLES and right[j].variable in ROLES:
            right[j] = replace(right[j], name=pair.left[i].name)
    return replace(pair, right=right)


def with_rivals(pair: TablePair, renamer: Renamer, rng: Random) -> TablePair:
    """Some matches become two variables whose values look alike, and that only names tell apart."""
    share = rng.choice([0.15, 0.3, 0.5, 0.9])
    right = list(pair.right)
    truth = pair.truth.copy()
    for j in np.flatnonzero((truth == 1).any(axis=0)):
        if rng.random() < share and (name := renamer.rival(right[j], rng)):
            right[j] = replace(right[j], name=name, variable="")
            truth[:, j] = 0
    return TablePair(pair.left, right, truth)


def renamed(pair: TablePair, renamer: Renamer, rng: Random) -> TablePair:
    left, right = ([column.name for column in side] for side in (pair.left, pair.right))
    if rng.random() < 0.85:
        right = renamer.rename(pair.right, rng)
    if rng.random() < 0.3:
        left = renamer.rename(pair.left, rng)
    if rng.random() < 0.1:  # one vague name for different things
        i, k = rng.randrange(len(left)), rng.randrange(len(right))
        if pair.truth[i, k] == 0:
            left[i] = right[k] = rng.choice(GENERIC_NAMES)
    return TablePair(_named(pair.left, left), _named(pair.right, right), pair.truth)


def without_names(pair: TablePair) -> TablePair:
    """On the right side."""
    return replace(pair, right=_named(pair.right, [""] * len(pair.right)))


def _named(columns: list[Column], names: list[str]) -> list[Column]:
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
