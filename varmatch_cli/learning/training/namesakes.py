"""Drawing two columns of different families that hold the same variable."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from random import Random

type ColumnPair = tuple[int, int]

GENERATED_FAMILY = "generated "  # how the name of a generated table's family starts
# A variable is drawn more often the more families hold it, but `id` and `date` must not drown
# the rest, and generated columns, which are endless, must not drown real ones.
MOST_REAL_FAMILIES = 60
MOST_GENERATED_FAMILIES = 8
POPULARITY_POWER = 0.9
REAL_CANDIDATES = 3
GENERATED_CANDIDATES = 2


class Namesakes:
    def __init__(self, columns: Iterable[tuple[int, str, str]]) -> None:
        """Each column is given by its number, its variable and its family."""
        holders: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for column, variable, family in columns:
            if variable:
                holders[variable][family].append(column)
        self._variables = [_by_origin(found) for found in holders.values() if len(found) > 1]
        rivals = (
            min(len(real), MOST_REAL_FAMILIES) + min(len(made), MOST_GENERATED_FAMILIES) - 1
            for real, made in self._variables
        )
        self._cumulative_weights = list(accumulate(count**POPULARITY_POWER for count in rivals))

    def draw(self, count: int, rng: Random) -> list[ColumnPair]:
        """So many pairs, or none if no two families share a variable."""
        if not self._variables:
            return []
        pairs = []
        drawn = rng.choices(self._variables, cum_weights=self._cumulative_weights, k=count)
        for real, made in drawn:
            families = rng.sample(real, min(len(real), REAL_CANDIDATES))
            families += rng.sample(made, min(len(made), GENERATED_CANDIDATES))
            first, second = rng.sample(families, 2)
            pairs.append((rng.choice(first), rng.choice(second)))
        return pairs


def _by_origin(families: dict[str, list[int]]) -> tuple[list[list[int]], list[list[int]]]:
    real = [own for family, own in families.items() if not family.startswith(GENERATED_FAMILY)]
    made = [own for family, own in families.items() if family.startswith(GENERATED_FAMILY)]
    return real, made
