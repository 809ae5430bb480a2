"""How likely each column of a layout is to be each column of the other layouts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from varmatch_cli.matching.columns import Columns
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.stacking.belonging import FAINT
from varmatch_cli.stacking.headers import namesake_keys
from varmatch_cli.stacking.pairs import NAMESAKE, pair_probabilities
from varmatch_cli.support.arrays import Array, scramble, unit
from varmatch_cli.support.progress import track

MOST_LINKS = 8  # from one column into one layout, which bounds the links of very wide ones

COLUMN_PAIRS = 600_000  # a few seconds of scoring, within which every layout meets every other
FEWEST_PARTNERS = 6
FAR_SHARE = 3  # one partner in so many is any layout, so that no family of layouts stays cut off


@dataclass(frozen=True)
class Links:
    """Columns are numbered through all layouts. Each link stands twice, sorted by `source`."""

    starts: Array  # of each layout's columns, and then their end
    source: Array
    target: Array
    probability: Array
    names: Array  # for each column, a number that its namesakes share, or -1
    compared: list[int]  # for each layout, a bit for each layout that it was compared with

    @cached_property
    def layout_of(self) -> Array:
        """The layout of each column."""
        return np.repeat(np.arange(len(self.compared)), np.diff(self.starts))

    def columns(self, layout: int) -> slice:
        return slice(self.starts[layout], self.starts[layout + 1])

    @property
    def joins_namesakes(self) -> Array:
        """For each link, whether it is of equal names that have no plainly better partners."""
        own = self.names[self.source]
        return (own >= 0) & (own == self.names[self.target]) & (self.probability >= NAMESAKE)

    def of_layout(self, layout: int) -> Links:
        """Only the links from one layout's columns."""
        return self._only(slice(*np.searchsorted(self.source, self.starts[layout : layout + 2])))

    def is_compared(self, layout: int) -> list[bool]:
        """For each layout, whether this one was compared with it."""
        return [bool(self.compared[layout] >> other & 1) for other in range(len(self.compared))]

    def sums(self, values: Array) -> Array:
        """Columns x n, as `values` is: the sum of each column's partners' rows, by probability."""
        totals = np.zeros_like(values)
        for layout in range(len(self.compared)):
            own = self.of_layout(layout)
            partners, places = np.unique(own.target, return_inverse=True)
            weights = np.zeros((len(totals[self.columns(layout)]), len(partners)), values.dtype)
            weights[own.source - self.starts[layout], places] = own.probability
            totals[self.columns(layout)] = weights @ values[partners]
        return totals

    def among(self, is_kept: Array) -> Links:
        """Only the links between these columns."""
        return self._only(is_kept[self.source] & is_kept[self.target])

    def _only(self, kept: Array | slice) -> Links:
        source, target = self.source[kept], self.target[kept]
        return replace(self, source=source, target=target, probability=self.probability[kept])


def link_layouts(profiles: Sequence[Profile], matcher: Matcher) -> Links:
    starts = np.cumsum([0, *(len(profile.names) for profile in profiles)])
    partners = _partners(profiles, matcher)
    compared = [0] * len(profiles)
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for layout in track(range(len(profiles)), "Comparing layouts"):
        later = [other for other in partners[layout] if other > layout]
        matrices = pair_probabilities(profiles[layout], [profiles[i] for i in later], matcher)
        for other, matrix in zip(later, matrices, strict=True):
            rows, columns = _strongest(matrix)
            found.append((rows + starts[layout], columns + starts[other], matrix[rows, columns]))
        compared[layout] = sum(1 << other for other in partners[layout])
    names = _name_numbers([matcher.visible(profile) for profile in profiles])
    found.append(_distant_namesakes(names, starts, compared))
    left, right, probability = map(np.concatenate, zip(*found, strict=True))
    source, target = np.concatenate([left, right]), np.concatenate([right, left])
    order = np.lexsort((target, source))
    probability = np.tile(probability, 2)
    return Links(starts, source[order], target[order], probability[order], names, compared)


def likeness(left: Sequence[Profile], right: Sequence[Profile], matcher: Matcher) -> Array:
    """Left x right: a quick guess at how much two tables share, from their names and values."""

    def directions(profiles: Sequence[Profile]) -> Array:
        rows = []
        for profile in profiles:
            columns = Columns.of([matcher.visible(profile)], matcher.model)
            by_values = unit(columns.sketches["implied_name"]).sum(axis=0)
            rows.append(np.concatenate([unit(columns.meanings.sum(axis=0)), unit(by_values)]))
        return np.array(rows)

    return directions(left) @ directions(right).T


def _partners(profiles: Sequence[Profile], matcher: Matcher) -> list[list[int]]:
    """For each layout, those to compare it with: all, or if they are too many, mostly near ones."""
    count = len(profiles)
    columns = sum(len(profile.names) for profile in profiles)
    affordable = max(COLUMN_PAIRS * count // columns**2, FEWEST_PARTNERS)
    if 2 * affordable >= count - 1:
        return [[other for other in range(count) if other != layout] for layout in range(count)]
    nearness = likeness(profiles, profiles, matcher)
    np.fill_diagonal(nearness, -np.inf)
    far = affordable // FAR_SHARE
    nearest = np.argsort(-nearness, axis=1, kind="stable")[:, : affordable - far]
    drawn = scramble(np.arange(count * far)).reshape(count, far) % np.uint64(count)
    partners: list[set[int]] = [set() for _ in profiles]
    for layout in range(count):
        for other in {*nearest[layout].tolist(), *drawn[layout].tolist()} - {layout}:
            partners[layout].add(other)
            partners[other].add(layout)
    return [sorted(others) for others in partners]


def _strongest(matrix: Array) -> tuple[Array, Array]:
    is_link = matrix >= FAINT
    if is_link.sum() > MOST_LINKS * len(matrix):
        best = np.argpartition(-matrix, MOST_LINKS, axis=1)[:, :MOST_LINKS]
        is_best = np.zeros_like(is_link)
        np.put_along_axis(is_best, best, True, axis=1)
        is_link &= is_best
    rows, columns = np.nonzero(is_link)
    return rows, columns


def _name_numbers(profiles: Sequence[Profile]) -> Array:
    numbers = {"": -1}
    keys = (key for profile in profiles for key in namesake_keys(profile.names))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _distant_namesakes(
    names: Array, starts: Array, compared: list[int]
) -> tuple[Array, Array, Array]:
    """A chain of links through the columns of one name, where their layouts were not compared."""
    order = np.argsort(names, kind="stable")
    is_pair = (names[order[:-1]] == names[order[1:]]) & (names[order[1:]] >= 0)
    left, right = order[:-1][is_pair], order[1:][is_pair]
    layouts = (np.searchsorted(starts, side, "right") - 1 for side in (left, right))
    pairs = zip(*(side.tolist() for side in layouts), strict=True)
    is_distant = np.array([not compared[one] >> other & 1 for one, other in pairs], bool)
    return left[is_distant], right[is_distant], np.full(is_distant.sum(), NAMESAKE)
