"""The probabilities of two tables' pairs of columns, with what their headers settle."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.stacking.agreement import contradicts_positions, differences
from varmatch_cli.stacking.headers import namesake_keys
from varmatch_cli.support.arrays import Array

NAMESAKE = 0.95  # the least probability of two columns with one name
PLAINLY_BETTER = 0.8  # a rival this likely can take a column from its namesake,
PLAINLY_WORSE = 0.2  # if the model gives the namesake less than this
FALSE_LABELS = 0.2  # the share of equal labels whose values may disagree, as when recoded

_NUMBER = re.compile(r"\d+")


def pair_probabilities(left: Profile, others: Sequence[Profile], matcher: Matcher) -> list[Array]:
    """For each other table, left columns x its columns: the model's view, and the headers'."""
    matrices = [each.probabilities for each in matcher.compare(left, others)] if others else []
    for right, matrix in zip(others, matrices, strict=True):
        if not matcher.values_only:
            _trust_namesakes(left, right, matrix)
            _separate_series(left, right, matrix)
        if _is_part_without_header(left, right, matrix, matcher):
            matrix[:] = np.minimum(matrix, 1 - NAMESAKE)
            np.fill_diagonal(matrix, NAMESAKE)
    return matrices


def _trust_namesakes(left: Profile, right: Profile, matrix: Array) -> None:
    """Equal names are one variable, unless either column has a plainly better partner."""
    place = {key: column for column, key in enumerate(namesake_keys(right.names)) if key}
    pairs = [(i, place[key]) for i, key in enumerate(namesake_keys(left.names)) if key in place]
    if not pairs:
        return
    rows, columns = np.array(pairs).T
    disagree = np.array(
        [bool(d) for d in differences(left.sketches[rows], right.sketches[columns])]
    )
    is_telling = np.array([bool(informative_name(left.names[row])) for row in rows])
    # Columns with agreeing namesakes are spoken for, however well Q1 fits last year's Q2.
    left_free = np.isin(np.arange(len(left.names)), rows[~disagree], invert=True)
    right_free = np.isin(np.arange(len(right.names)), columns[~disagree], invert=True)
    best_rival = np.maximum(
        (matrix[rows] * right_free).max(axis=1), (matrix[:, columns].T * left_free).max(axis=1)
    )
    is_outbid = (best_rival >= PLAINLY_BETTER) & (matrix[rows, columns] < PLAINLY_WORSE)
    # Labels such as Q1 or V1 are believed all together, or else they are only numbering.
    are_labels_true = disagree[~is_telling].sum() <= FALSE_LABELS * np.count_nonzero(~is_telling)
    is_trusted = np.where(is_telling, ~is_outbid, are_labels_true)
    rows, columns = rows[is_trusted], columns[is_trusted]
    trusted = np.maximum(matrix[rows, columns], NAMESAKE)
    matrix[rows] = np.minimum(matrix[rows], 1 - NAMESAKE)
    matrix[:, columns] = np.minimum(matrix[:, columns], 1 - NAMESAKE)
    matrix[rows, columns] = trusted


def _separate_series(left: Profile, right: Profile, matrix: Array) -> None:
    """Where two tables agree on 2022 and 2023, the 2021 of one is not the 2024 of the other."""
    left_keys, right_keys = namesake_keys(left.names), namesake_keys(right.names)
    shared = set(left_keys) & set(right_keys)
    rows, columns = _by_series(left_keys), _by_series(right_keys)
    for series in _by_series(list(shared)):
        unshared_rows = [row for row in rows[series] if left_keys[row] not in shared]
        unshared_columns = [i for i in columns[series] if right_keys[i] not in shared]
        matrix[np.ix_(unshared_rows, unshared_columns)] = 0


def _by_series(keys: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the names that hold numbers, by what is left of them without."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        if (series := _NUMBER.sub("#", key)) != key:
            positions[series].append(position)
    return positions


def _is_part_without_header(left: Profile, right: Profile, matrix: Array, matcher: Matcher) -> bool:
    """Whether these are parts of a table that was cut up, of which only one kept the header."""
    if len(left.names) != len(right.names):
        return False
    if any(namesake_keys(left.names)) == any(namesake_keys(right.names)):
        return False
    is_in_place = np.diag(matrix) >= matcher.threshold
    return bool(is_in_place.mean() > 0.5) and not contradicts_positions(left, right, matcher)
