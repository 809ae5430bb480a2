"""How likely each column of a layout is to be each column of the other layouts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.matching.columns import Columns
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.stacking.agreement import contradicts_positions, differences
from varmatch_cli.stacking.headers import namesake_keys
from varmatch_cli.support.arrays import Array, scramble, unit
from varmatch_cli.support.progress import track

NAMESAKE = 0.95  # the least probability of two columns with one name
NAMESAKE_FLOOR = 0.5  # and of a column and a group in which it has a namesake
PLAINLY_BETTER = 0.8  # a rival this likely can take a column from its namesake,
PLAINLY_WORSE = 0.2  # if the model gives the namesake less than this
FALSE_LABELS = 0.2  # the share of equal labels whose values may disagree, as when recoded
FAINT = 0.01  # weaker links change no average that matters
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

    @property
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

    def of_layout(self, layout: int) -> "Links":
        """Only the links from one layout's columns."""
        return self._only(slice(*np.searchsorted(self.source, self.starts[layout : layout + 2])))

    def among(self, is_kept: Array) -> "Links":
        """Only the links between these columns."""
        return self._only(is_kept[self.source] & is_kept[self.target])

    def _only(self, kept: Array | slice) -> "Links":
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


def pair_probabilities(left: Profile, others: Sequence[Profile], matcher: Matcher) -> list[Array]:
    """For each other table, left columns x its columns: the model's view, and the headers'."""
    matrices = [each.probabilities for each in matcher.compare(left, others)] if others else []
    for right, matrix in zip(others, matrices, strict=True):
        if not matcher.values_only:
            _trust_namesakes(left, right, matrix)
        if _is_part_without_header(left, right, matrix, matcher):
            matrix[:] = np.minimum(matrix, 1 - NAMESAKE)
            np.fill_diagonal(matrix, NAMESAKE)
    return matrices


def with_namesake(scores: Array) -> Array:
    """The scores of columns for groups in which they have a namesake: enough to join them."""
    return NAMESAKE_FLOOR + (1 - NAMESAKE_FLOOR) * scores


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


def _is_part_without_header(left: Profile, right: Profile, matrix: Array, matcher: Matcher) -> bool:
    """Whether these are parts of a table that was cut up, of which only one kept the header."""
    if len(left.names) != len(right.names):
        return False
    if any(namesake_keys(left.names)) == any(namesake_keys(right.names)):
        return False
    is_in_place = np.diag(matrix) >= matcher.threshold
    return bool(is_in_place.mean() > 0.5) and not contradicts_positions(left, right, matcher)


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
