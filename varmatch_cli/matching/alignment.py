"""One-to-one alignment: the exact answer on pair scores, then two-opt on dependencies."""

import lap
import numpy as np

from varmatch_cli.profiling.dependencies import dependency_matrix
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import cell_counts
from varmatch_cli.support.arrays import Array

DEPENDENCY_WEIGHT = 10.0  # log-odds for a unit of disagreement between two links
HALF_WEIGHT_ROWS = 500  # mutual information is mostly noise on short tables
LEAST_GAIN = 1e-4  # of a swap; less is rounding
MIN_LINKED = 3  # two columns have one link, which a swap leaves as it is


def assign(probabilities: Array, min_probability: float) -> tuple[Array, Array]:
    """The rows and columns of the pairs that together exceed the threshold by most.

    `probabilities` is left x right, here and below.
    """
    allowed = (probabilities >= min_probability) & (probabilities > 0)
    rows, columns = np.flatnonzero(allowed.any(axis=1)), np.flatnonzero(allowed.any(axis=0))
    if not len(rows):
        return rows, columns
    # A pair right at the threshold still gains a little, and so is kept.
    margins = np.where(allowed, probabilities.astype(np.float64) - min_probability + 1e-9, 0)
    gains = margins[np.ix_(rows, columns)]
    partner = lap.lapjv(-gains, extend_cost=True)[1]
    kept = (partner >= 0) & (gains[np.arange(len(rows)), partner] > 0)
    return rows[kept], columns[partner[kept]]


def align_columns(
    left: Profile, right: Profile, probabilities: Array, min_probability: float
) -> tuple[Array, Array]:
    rows, columns = assign(probabilities, min_probability)
    linked = np.flatnonzero(
        (left.sketches["slot"][rows] >= 0) & (right.sketches["slot"][columns] >= 0)
    )
    if len(linked) >= MIN_LINKED:
        first, second = left.sketches[rows[linked]], right.sketches[columns[linked]]
        length = min(cell_counts(side).max() for side in (first, second))
        pairs = probabilities[np.ix_(rows[linked], columns[linked])].astype(np.float64)
        bounded = pairs.clip(1e-9, 1 - 1e-6)
        logits = np.where(pairs >= min_probability, np.log(bounded / (1 - bounded)), -np.inf)
        weight = DEPENDENCY_WEIGHT * length / (length + HALF_WEIGHT_ROWS)
        order = two_opt(
            logits, weight * dependency_matrix(first), weight * dependency_matrix(second)
        )
        columns[linked] = columns[linked][order]
    return rows, columns


def two_opt(logits: Array, left: Array, right: Array) -> Array:
    """From the diagonal, swap partners while that raises Σ logit - Σ |left link - right link|.

    All three are matches x matches. The answer is the new partner of each row.
    """
    order = np.arange(len(logits))
    for _ in range(len(logits) ** 2):
        scores, links = logits[:, order], right[np.ix_(order, order)]
        a, b = np.nonzero(np.triu(np.isfinite(scores + scores.T), 1))
        before = np.abs(left[a] - links[a]) + np.abs(left[b] - links[b])
        change = before - np.abs(left[a] - links[b]) - np.abs(left[b] - links[a])
        # The link between the two swapped columns stays as it was.
        change[np.arange(len(a)), a] = change[np.arange(len(a)), b] = 0
        gains = change.sum(axis=1) + scores[a, b] + scores[b, a] - scores[a, a] - scores[b, b]
        if not len(gains) or gains.max() < LEAST_GAIN:
            break
        i, k = a[gains.argmax()], b[gains.argmax()]
        order[[i, k]] = order[[k, i]]
    return order
