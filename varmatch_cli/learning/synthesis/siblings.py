"""Columns that come in sets, such as a start and an end, and that only a qualifier tells apart."""

from dataclasses import dataclass, replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column
from varmatch_cli.learning.synthesis.drift import moved
from varmatch_cli.learning.synthesis.pair_noise import TablePair
from varmatch_cli.learning.synthesis.thesaurus import Contrast, favourite
from varmatch_cli.lexicon.vocabulary import normal_name

SET_SIZES = (2, 2, 3, 4)
STEMS = (1, 1, 1, 2, 3, 5)  # columns that one contrast divides: a start has a time and a place
SHARE_WHOLE = 0.7  # of tables, which hold all of a set
SHARE_WITH_LEFTOVERS = 0.3  # each side has a sibling that the other lacks, and they are no match
SHARE_WITH_BARE_NAME = 0.08  # `price` beside `net price`
SHARE_WITHOUT_STEM = 0.15  # `Jan` and `Feb`, or `2021` and `2022`
SHARE_OF_ORDERED_TEXT = 0.4  # `from city` and `to city`, which have no order to show
NO_ROLE = -1


@dataclass(frozen=True)
class _Sets:
    """What both tables of a pair agree on. A role is a side of the contrast."""

    contrast: Contrast
    roles: list[int]
    bare_role: int  # which goes without its qualifier
    steps: list[float]  # for each stem, from one role's values to the next's


@dataclass(frozen=True)
class _Made:
    column: Column
    origin: int  # the position of the column that it was made from
    role: int = NO_ROLE


def with_siblings(pair: TablePair, contrast: Contrast, rng: Random) -> TablePair:
    """Turn some matched columns into sets. A table may hold all of a set, or part of it."""
    stems = _stems(pair, contrast, rng)
    size = min(len(contrast.sides), rng.choice(SET_SIZES))
    roles = sorted(rng.sample(range(len(contrast.sides)), size))
    bare_role = rng.choice(roles) if rng.random() < SHARE_WITH_BARE_NAME else NO_ROLE
    steps = [10 ** rng.uniform(-1.7, 0) if contrast.is_ordered else 0 for _ in stems]
    sets = _Sets(contrast, roles, bare_role, steps)

    if rng.random() < SHARE_WITH_LEFTOVERS:
        held = rng.sample([roles[:-1], roles[1:]], 2)
    else:
        held = [roles if rng.random() < SHARE_WHOLE else rng.sample(roles, size - 1) for _ in "ab"]
    left = _divided(pair.left, [i for i, _ in stems], sets, held[0], rng)
    right = _divided(pair.right, [j for _, j in stems], sets, held[1], rng)
    truth = pair.truth[np.ix_([each.origin for each in left], [each.origin for each in right])]
    same_role = np.equal.outer([each.role for each in left], [each.role for each in right])
    return TablePair(
        [each.column for each in left],
        [each.column for each in right],
        np.where(same_role, truth, 0),
    )


def _stems(pair: TablePair, contrast: Contrast, rng: Random) -> list[list[int]]:
    """The positions of some matches whose columns have no other."""
    is_match = pair.truth == 1
    is_only = is_match & (is_match.sum(axis=0) == 1) & (is_match.sum(axis=1, keepdims=True) == 1)
    fitting = [
        [i, j]
        for i, j in np.argwhere(is_only).tolist()
        if not contrast.is_ordered
        or pair.left[i].kind != "t"
        or rng.random() < SHARE_OF_ORDERED_TEXT
    ]
    return rng.sample(fitting, min(len(fitting), rng.choice(STEMS)))


def _divided(
    columns: list[Column], stems: list[int], sets: _Sets, held: list[int], rng: Random
) -> list[_Made]:
    """One table, with each stem replaced by the siblings that it holds, in its own words."""
    made = [_Made(column, i) for i, column in enumerate(columns) if i not in stems]
    form = rng.choice(["{qualifier} {stem}"] * 3 + ["{stem} {qualifier}"])
    qualifiers = [favourite(synonyms, rng) for synonyms in sets.contrast.sides]
    can_stand_alone = len(stems) == 1 and not sets.contrast.is_ordered
    for origin, step in zip(stems, sets.steps, strict=True):
        column = columns[origin]
        is_alone = can_stand_alone and rng.random() < SHARE_WITHOUT_STEM
        stem = "" if is_alone else normal_name(column.name)
        for role in sets.roles:
            qualifier = "" if role == sets.bare_role else qualifiers[role]
            name = form.format(stem=stem, qualifier=qualifier).strip()
            if role in held:
                made.append(_Made(replace(column, name=name, variable=""), origin, role))
            column = _next_sibling(column, step, rng)
    return made


def _next_sibling(column: Column, step: float, rng: Random) -> Column:
    """Each value somewhat higher, by about `step` of the usual gap; or the same ones shuffled."""
    is_code = column.kind == "n" and not any("." in cell for cell in column.cells[:10])
    if column.kind == "t" or not step or (is_code and step > 0.4):
        return replace(column, cells=rng.sample(column.cells, len(column.cells)))
    return moved(
        column,
        lambda number: number + (abs(number) * step + is_code) * rng.expovariate(1),
        lambda: 100 * step**2 * rng.expovariate(1),
    )
