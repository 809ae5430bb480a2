"""Two tables compared: every pair's probability, the alignment, and the doubt in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varmatch_cli.errors import VarmatchError
from varmatch_cli.matching.alignment import align_columns, assign
from varmatch_cli.matching.scoring import score_pairs
from varmatch_cli.model.model import Model
from varmatch_cli.options import Method
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.results import Pair
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.blas import one_blas_thread

DIGITS = 6
MAYBE = 0.2  # a less likely pair is not worth a person's look
RIVAL_SHARE = 0.5  # of a match's probability, from which another pairing is a runner-up


@dataclass(frozen=True)
class Comparison:
    """Positions are those of the files."""

    left: Profile
    right: Profile
    probabilities: Array  # left x right
    matched: list[tuple[int, int]]

    def pair(self, row: int, column: int) -> Pair:
        probability = float(self.probabilities[row, column])
        return Pair(self.left.names[row], self.right.names[column], probability)

    def candidates(self) -> list[Pair]:
        order = np.argsort(-self.probabilities, axis=None, kind="stable")
        rows, columns = (axis.tolist() for axis in np.divmod(order, len(self.right.names)))
        found = zip(rows, columns, self.probabilities.ravel()[order].tolist(), strict=True)
        return [Pair(self.left.names[i], self.right.names[j], p) for i, j, p in found]

    def maybe(self) -> list[tuple[int, int]]:
        """The likeliest pairing of the columns that are left over."""
        left_over = self.probabilities.copy()
        for row, column in self.matched:
            left_over[row] = 0
            left_over[:, column] = 0
        rows, columns = self.left.canonical_order(), self.right.canonical_order()
        some_rows, some_columns = assign(left_over[np.ix_(rows, columns)], MAYBE)
        return sorted(zip(rows[some_rows].tolist(), columns[some_columns].tolist(), strict=True))

    def runner_up(self, row: int, column: int) -> Pair | None:
        bar = RIVAL_SHARE * self.probabilities[row, column]
        rivals = [
            *(
                (row, j)
                for j in np.flatnonzero(self.probabilities[row] > bar).tolist()
                if j != column
            ),
            *(
                (i, column)
                for i in np.flatnonzero(self.probabilities[:, column] > bar).tolist()
                if i != row
            ),
        ]
        pairs = (self.pair(*rival) for rival in rivals)
        return min(pairs, key=lambda p: (-p.probability, p.left, p.right), default=None)


@dataclass(frozen=True)
class Matcher:
    model: Model
    method: Method = "fused"
    values_only: bool = False
    min_probability: float | None = None

    def __post_init__(self) -> None:
        if self.method not in self.model.config.min_probability:
            raise VarmatchError(f"method is fused or embedding, not {self.method}")
        if not 0 <= self.threshold <= 1:
            raise VarmatchError(f"a probability lies between 0 and 1; {self.threshold} does not")

    @property
    def threshold(self) -> float:
        default = self.model.config.min_probability[self.method]
        return default if self.min_probability is None else self.min_probability

    def visible(self, profile: Profile) -> Profile:
        """What this matcher may know of a table."""
        return profile.unnamed() if self.values_only or self.method == "embedding" else profile

    @one_blas_thread()
    def compare(self, left: Profile, others: Sequence[Profile]) -> list[Comparison]:
        rows, *orders = (profile.canonical_order() for profile in (left, *others))
        query = self.visible(left).take(rows)
        tables = [
            self.visible(other).take(order) for other, order in zip(others, orders, strict=True)
        ]
        matrices = score_pairs(query, tables, self.model, self.method)
        comparisons = []
        for other, table, columns, matrix in zip(others, tables, orders, matrices, strict=True):
            matrix = matrix.astype(np.float64).round(DIGITS)
            some_rows, some_columns = align_columns(query, table, matrix, self.threshold)
            matched = zip(rows[some_rows].tolist(), columns[some_columns].tolist(), strict=True)
            in_file_order = matrix[np.argsort(rows)][:, np.argsort(columns)]
            comparisons.append(Comparison(left, other, in_file_order, sorted(matched)))
        return comparisons
