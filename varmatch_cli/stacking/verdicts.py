"""How sure each column's place is, and whether a person should look at it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.stacking.agreement import Difference, differences
from varmatch_cli.stacking.clustering import Fits
from varmatch_cli.stacking.plan import Doubt, Verdict
from varmatch_cli.support.arrays import Array

SURE = 0.6  # a merge less likely than this needs a look
NEAR_MISS = 0.2  # and so does a column kept from a place that is this likely
RIVAL_SHARE = 0.5  # of a merge's probability, from which another place is its rival
WORTH_OFFERING = 0.02
MOST_ALTERNATIVES = 5
TYPICAL_CANDIDATES = 7  # of a group's columns, among which the most typical is sought
DIGITS = 3


def judge(
    groups: Array, fits: Fits, names: dict[int, str], odd: Sequence[Difference | None]
) -> list[Verdict]:
    """The verdicts on one layout, given its columns' groups and the groups' output names."""
    place = {group: i for i, group in enumerate(fits.groups.tolist())}
    held = {place[group]: row for row, group in enumerate(groups.tolist()) if group in place}
    verdicts = []
    for row, group in enumerate(groups.tolist()):
        scores = fits.scores[row]
        likely = [
            i for i in np.flatnonzero(scores >= WORTH_OFFERING).tolist() if i != place.get(group)
        ]
        likely = sorted(likely, key=lambda i: -scores[i])[:MOST_ALTERNATIVES]
        alternatives = {names[fits.groups[i]]: round(float(scores[i]), DIGITS) for i in likely}
        doubt: Doubt | None
        if group in place:
            probability = float(scores[place[group]])
            has_rival = bool(likely) and scores[likely[0]] > RIVAL_SHARE * probability
            doubt = "rival" if has_rival else "unsure" if probability < SURE else odd[row]
        else:
            # A place that a far likelier column of this layout holds is no near miss.
            open_scores = [
                float(scores[i])
                for i in likely
                if i not in held or scores[i] > RIVAL_SHARE * fits.scores[held[i], i]
            ]
            probability = 1 - max(open_scores, default=0)
            doubt = "apart" if 1 - probability >= NEAR_MISS else None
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
