"""Columns that come in sets, such as a start and an end, and that only a qualifier tells apart."""

from dataclasses import replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column
from varmatch_cli.learning.synthesis.drift import moved
from varmatch_cli.learning.synthesis.pair_noise import TablePair
from varmatch_cli.learning.synthesis.thesaurus import Contrast, favourite
from varmatch_cli.lexicon.vocabulary import normal_name

MAX_SIBLINGS = 4
SHARE_WITH_LEFTOVERS = 0.3  # each side has a sibling that the other lacks, and they are no match


def with_siblings(pair: TablePair, contrast: Contrast, rng: Random) -> TablePair:
    """Turn some matched columns into sets. A table may hold all of a set, or part of it."""
    is_match = pair.truth == 1
    is_only = is_match & (is_match.sum(axis=0) == 1) & (is_match.sum(axis=1, keepdims=True) == 1)
    matches = np.argwhere(is_only).tolist()
    if contrast.is_ordered:
        matches = [[i, j] for i, j in matches if pair.left[i].kind != "t" or rng.random() < 0.4]
    chosen = rng.sample(matches, min(len(matches), rng.choice([1, 1, 1, 2, 3, 5])))
    count = min(len(contrast.sides), rng.choice([2, 2, 3, MAX_SIBLINGS]))
    roles = sorted(rng.sample(range(len(contrast.sides)), count))
    steps = [10 ** rng.uniform(-1.7, 0) if contrast.is_ordered else 0 for _ in chosen]
    bare_role = rng.choice([*roles, *[None] * 25])  # `price` beside `net price`

    held_by = [roles if rng.random() < 0.7 else rng.sample(roles, count - 1) for _ in "ab"]
    if rng.random() < SHARE_WITH_LEFTOVERS:
        held_by = [roles[:-1], roles[1:]][:: rng.choice([1, -1])]

    sides, origins = [], []
    for side, columns in enumerate((pair.left, pair.right)):
        held = held_by[side]
        made: list[tuple[int, int | None, Column]] = [
            (i, None, column) for i, column in enumerate(columns)
        ]
        form = rng.choice(["{1} {0}"] * 3 + ["{0} {1}"])
        qualifiers = [favourite(synonyms, rng) for synonyms in contrast.sides]
        for match, step in zip(chosen, steps, strict=True):
            column = columns[match[side]]
            stem = normal_name(column.name)
            if len(chosen) == 1 and not contrast.is_ordered and rng.random() < 0.15:
                stem = ""
            made = [each for each in made if each[0] != match[side]]
            for role in roles:
                name = stem if role == bare_role else form.format(stem, qualifiers[role]).strip()
                if role in held:
                    made.append((match[side], role, replace(column, name=name, variable="")))
                column = _next_sibling(column, step, rng)
        sides.append([column for _, _, column in made])
        origins.append(([i for i, _, _ in made], [role for _, role, _ in made]))
    (rows, left_roles), (places, right_roles) = origins
    same_role = np.equal.outer(np.array(left_roles), np.array(right_roles))
    return TablePair(sides[0], sides[1], np.where(same_role, pair.truth[np.ix_(rows, places)], 0))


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
