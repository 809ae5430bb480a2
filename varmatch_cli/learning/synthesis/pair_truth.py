"""Which columns of two training tables match: 1, 0, or UNKNOWN where names cannot say."""

from collections.abc import Callable, Sequence

import numpy as np

from varmatch_cli.learning.corpus.tables import Column
from varmatch_cli.learning.synthesis.generated import KIN
from varmatch_cli.lexicon.vocabulary import informative_name, variables
from varmatch_cli.support.arrays import Array

UNKNOWN = -1


def truth_by_name(left: Sequence[Column], right: Sequence[Column]) -> Array:
    """Equal names match. So does one variable under two names, unless there are rivals for it."""
    same_name = equal(left, right, lambda column: informative_name(column.name))
    same_variable = equal(left, right, lambda column: column.variable)
    same_kind = equal(left, right, lambda column: column.kind)
    matched = same_name & (same_variable | (same_kind & (same_name.sum() > 2)))
    free = ~matched.any(axis=1, keepdims=True) & ~matched.any(axis=0)
    possible = same_variable & free
    matched |= possible & (possible.sum(axis=0) == 1) & (possible.sum(axis=1, keepdims=True) == 1)
    doubtful = possible | (same_name & same_kind)
    if matched.sum() > 1:  # related tables often hold one thing under names that nothing links
        both_known = np.logical_and.outer(*([_is_known(c) for c in side] for side in (left, right)))
        doubtful |= free & same_kind & ~both_known
    truth = with_kin(matched, left, right)
    return np.where(doubtful & (truth == 0), UNKNOWN, truth).astype(np.int8)


def _is_known(column: Column) -> bool:
    return column.is_reviewed or column.variable in variables()


def with_kin(matched: Array, left: Sequence[Column], right: Sequence[Column]) -> Array:
    if not matched.any():
        return matched.astype(np.int8)
    free = ~matched.any(axis=1, keepdims=True) & ~matched.any(axis=0)
    kin = equal(left, right, lambda column: KIN.get(column.variable, "")) & free
    is_only = (kin.sum(axis=0) == 1) & (kin.sum(axis=1, keepdims=True) == 1)
    return np.where(kin, np.where(is_only, 1, UNKNOWN), matched).astype(np.int8)


def equal(left: Sequence[Column], right: Sequence[Column], key: Callable[[Column], str]) -> Array:
    first, second = (np.array([key(column) for column in side]) for side in (left, right))
    return np.equal.outer(first, second) & (second != "")
