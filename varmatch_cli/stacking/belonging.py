"""From how well columns fit groups to the probability that they belong to them."""

from dataclasses import dataclass

import numpy as np

from varmatch_cli.matching.alignment import assign
from varmatch_cli.support.arrays import Array

JOINING = 0.55  # a little over a half, because a wrong merge costs more than a missed one
CONTESTED = 0.4  # unless rivals leave it less than this: of two equal ones, neither joins
PLAUSIBLE = 0.1  # groups start from this mean probability, and must then earn their members
PASSES = 3  # of placing each layout anew; later ones move almost nothing
MOST_WITNESSES = 6  # they err alike, so more would let a large group draw in anything
NAMESAKE_FLOOR = 0.5  # the least fit of a column to a group in which it has a namesake
FAINT = 0.01  # weaker links and fits change nothing that matters
CERTAINTY = 0.999  # the most that a fit is believed, which keeps its odds finite
MESSAGE_ROUNDS = 10


@dataclass(frozen=True)
class Fits:
    """How well each column of one layout fits the groups that it could join, each by itself."""

    groups: Array
    scores: Array  # columns x groups

    def chances(self) -> list[dict[int, float]]:
        """Each column's probability for each group, given that each has at most one partner.

        This is belief propagation for an assignment problem.
        """
        rows, places = np.nonzero(self.scores >= FAINT)
        scores = np.minimum(self.scores[rows, places].astype(np.float64), CERTAINTY)
        odds = scores / (1 - scores)
        offered = odds  # each pair's odds, less for other columns' claims on its group
        for _ in range(MESSAGE_ROUNDS):
            claims = odds / (1 + np.bincount(rows, offered)[rows] - offered)
            offered = odds / (1 + np.bincount(places, claims)[places] - claims)
        marginals = offered / (1 + np.bincount(rows, offered)[rows])
        chances: list[dict[int, float]] = [{} for _ in self.scores]
        found = rows.tolist(), self.groups[places].tolist(), marginals.tolist()
        for row, group, chance in zip(*found, strict=True):
            chances[row][group] = chance
        return chances

    def best(self) -> dict[int, int]:
        """The group of each column that joins one."""
        rows, places = assign(self.scores, JOINING)
        chances = self.chances()
        assigned = zip(rows.tolist(), self.groups[places].tolist(), strict=True)
        return {row: group for row, group in assigned if chances[row][group] >= CONTESTED}


def with_odds(scores: Array, factor: Array) -> Array:
    """Probabilities whose odds are multiplied by the factor."""
    raised = scores * factor
    return raised / (raised + 1 - scores)


def with_popularity(means: Array, witnesses: Array) -> Array:
    """Columns x groups, from the mean probability with so many columns of each group.

    A variable that many layouts have is likelier in one more, which no single pair can know. As in
    a Chinese restaurant process, its prior odds grow with their number.
    """
    return with_odds(np.minimum(means, 1), np.minimum(witnesses, MOST_WITNESSES))


def with_namesake(scores: Array) -> Array:
    """A namesake in a group is enough to join it, whatever the group's other names."""
    return NAMESAKE_FLOOR + (1 - NAMESAKE_FLOOR) * scores
