"""How sure each column's place is, and whether a person should look at it."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.stacking.agreement import differences
from varmatch_cli.stacking.belonging import Fits
from varmatch_cli.stacking.plan import Difference, Doubt, Verdict
from varmatch_cli.support.arrays import Array

SURE = 0.7  # a merge less likely than this needs a look
CONTEST = 0.25  # or one whose place other columns of its layout are this likely to own
TWIN = 0.8  # or that a column which found no place fits this well, by itself
NEAR_MISS = 0.4  # and so does a column that is this likely to belong where it did not go
ASTRAY = 0.9  # or nearly sure to belong to one of several places, if to none in particular
MOST_ALTERNATIVES = 5
TYPICAL_CANDIDATES = 7  # of a group's columns, among which the most typical is sought
DIGITS = 3


def judge(
    groups: Array, fits: Fits, names: dict[int, str], odd: Sequence[Difference | None]
) -> list[Verdict]:
    """The verdicts on one layout, given its columns' groups and the groups' output names."""
    chances = fits.chances()
    claims: dict[int, float] = defaultdict(float)  # of all the layout's columns on each group
    for own in chances:
        for group, chance in own.items():
            claims[group] += chance
    is_left_over = [group not in own for group, own in zip(groups.tolist(), chances, strict=True)]
    twinned = set(fits.groups[(fits.scores[is_left_over] >= TWIN).any(axis=0)].tolist())
    verdicts = []
    for group, others, difference in zip(groups.tolist(), chances, odd, strict=True):
        is_merged = group in others
        probability = others.pop(group) if is_merged else 1 - sum(others.values())
        likeliest = heapq.nlargest(MOST_ALTERNATIVES, others.items(), key=itemgetter(1))
        has_rival = max(others.values(), default=0) >= NEAR_MISS or sum(others.values()) >= ASTRAY
        is_contested = claims[group] - probability >= CONTEST or group in twinned
        doubt: Doubt | None = difference
        if has_rival:
            doubt = "rival" if is_merged else "apart"
        elif is_merged and (probability < SURE or is_contested):
            doubt = "unsure"
        alternatives = {names[other]: round(chance, DIGITS) for other, chance in likeliest}
        verdicts.append(Verdict(round(probability, DIGITS), doubt, alternatives))
    return verdicts


def odd_ones_out(groups: Array, sketches: Array) -> list[Difference | None]:
    """For each column, how its values differ from its group's most typical ones, if they do."""
    members = defaultdict(list)
    for column in np.flatnonzero((groups >= 0) & (statistic(sketches, "present") > 0)).tolist():
        members[groups[column]].append(column)
    odd: list[Difference | None] = [None] * len(groups)
    for columns in members.values():
        if len(columns) < 2:
            continue
        candidates = columns[:: -(-len(columns) // TYPICAL_CANDIDATES)]
        against_each = [
            differences(sketches[columns], sketches[[candidate] * len(columns)])
            for candidate in candidates
        ]
        against_typical = max(against_each, key=lambda found: found.count(None))
        for column, difference in zip(columns, against_typical, strict=True):
            odd[column] = difference
    return odd
