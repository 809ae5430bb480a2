"""Where values plainly speak against what names or positions say."""

import numpy as np

from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import BANDS, statistic
from varmatch_cli.stacking.plan import Difference
from varmatch_cli.support.arrays import Array, unit

MOST = 0.8  # of a column's cells: enough to give it a kind, with room for notes and typing errors
MOST_CODES = 12  # a column with more distinct values is no short list of codes
CELLS_PER_CODE = 3  # with fewer, two samples of one list may share no value by chance
SCALE_RATIO = 20  # growth seldom reaches it; minutes against seconds and percentages exceed it
UNLIKE_SHAPES = 0.3  # the cosine under which two columns are written quite differently
OTHER_KINDS = 1 / 3  # of a table's columns: more than a part of the same table would change
CERTAIN = 0.9


def kinds(sketches: Array) -> Array:
    """For each column: number, date, words, or nothing where it is mixed or empty."""
    numbers, dates = statistic(sketches, "numbers"), statistic(sketches, "dates")
    words = statistic(sketches, "present") - numbers - dates
    words -= statistic(sketches, "embedded_numbers")
    return np.select([numbers > MOST, dates > MOST, words > MOST], ["number", "date", "words"], "")


def differences(left: Array, right: Array) -> list[Difference | None]:
    """How each sketch plainly differs from the one at its place on the other side, if it does."""
    left_kinds, right_kinds = kinds(left), kinds(right)
    other_kind = (left_kinds != right_kinds) & (left_kinds != "") & (right_kinds != "")
    other_coding = _is_coded(left) & _is_coded(right) & ~_share_values(left, right)
    other_scale = (left_kinds == "number") & (right_kinds == "number")
    other_scale &= _is_far_below(left, right) | _is_far_below(right, left)
    found = np.select([other_kind, other_scale, other_coding], ["kind", "scale", "coding"], "")
    return [difference or None for difference in found.tolist()]


def contradicts_positions(first: Profile, second: Profile, matcher: Matcher) -> bool:
    """Whether two tables of one width are plainly not parts of one table, column by column."""
    found = differences(first.sketches, second.sketches)
    if found.count("kind") > OTHER_KINDS * len(found):
        return True
    shapes = (unit(first.sketches["shapes"]) * unit(second.sketches["shapes"])).sum(axis=1)
    present = statistic(first.sketches, "present") * statistic(second.sketches, "present") > 0
    misfits = np.array([each is not None for each in found]) | (present & (shapes < UNLIKE_SHAPES))
    if misfits.sum() < 2:
        return False
    # Sorted tables drift, so misfits count only if they fit each other's places instead.
    [comparison] = matcher.compare(first.unnamed(), [second.unnamed()])
    moved = [
        (row, column)
        for row, column in comparison.matched
        if row != column
        and misfits[row]
        and misfits[column]
        and comparison.probabilities[row, column] >= CERTAIN
    ]
    return len(moved) >= 2


def _is_coded(sketches: Array) -> Array:
    distinct = np.count_nonzero(sketches["shares"], axis=1)
    is_repeated = statistic(sketches, "distinct_share") * CELLS_PER_CODE <= 1
    return (distinct > 1) & (distinct <= MOST_CODES) & is_repeated


def _share_values(left: Array, right: Array) -> Array:
    equal = left["hashes"][:, :MOST_CODES, None] == right["hashes"][:, None, :MOST_CODES]
    return (equal & (left["shares"][:, :MOST_CODES, None] > 0)).any(axis=(1, 2))


def _is_far_below(low: Array, high: Array) -> Array:
    """Whether the upper quartile of one is a small fraction of the other's median, in size."""
    low_sizes = np.sort(np.abs(np.sinh(low["bands"].astype(np.float64))), axis=1)
    high_sizes = np.sort(np.abs(np.sinh(high["bands"].astype(np.float64))), axis=1)
    upper_quartile = low_sizes[:, BANDS * 3 // 4 - 1]
    return (upper_quartile > 0) & (upper_quartile * SCALE_RATIO < high_sizes[:, BANDS // 2])
