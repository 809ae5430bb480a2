"""Grouping the columns of all layouts into variables, never two of one layout together."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from varmatch_cli.stacking.belonging import PASSES, PLAUSIBLE, Fits, with_namesake, with_popularity
from varmatch_cli.stacking.links import Links
from varmatch_cli.support.arrays import Array

KINSHIP = 0.4  # of the narrower one's columns, that two layouts on one subject share


def cluster(links: Links) -> tuple[Array, list[Fits]]:
    """Each column's group, and each layout's fits to the groups of the other layouts."""
    groups = _Groups(links, _average_linkage(links))
    layouts = range(len(links.compared))
    for _ in range(PASSES):
        moved = [groups.place_anew(layout) for layout in layouts]
        if not any(moved):
            break
    return groups.of_column, [groups.fits(layout) for layout in layouts]


def _average_linkage(links: Links) -> Array:
    """Join the two likeliest groups, again and again. A group goes by one of its columns."""
    layout_of = links.layout_of.tolist()
    members = {column: [column] for column in range(len(layout_of))}
    holders = {column: 1 << layout for column, layout in enumerate(layout_of)}
    group_of = list(members)
    sums: dict[int, dict[int, float]] = {column: {} for column in members}
    queue = []
    ends = links.source.tolist(), links.target.tolist()
    for a, b, probability in zip(*ends, links.probability.tolist(), strict=True):
        sums[a][b] = probability
        if a < b and probability >= PLAUSIBLE:
            queue.append((-probability, a, b))
    heapq.heapify(queue)
    deferred: dict[tuple[int, int], float] = {}

    # A mean never exceeds the best link in it, so means need only be taken as links come up.
    while queue:
        negative_bound, a, b = heapq.heappop(queue)
        small, large = sorted((group_of[a], group_of[b]), key=lambda g: (len(members[g]), g))
        if holders[small] & holders[large]:
            continue
        pairs = sum(
            (links.compared[layout_of[column]] & holders[large]).bit_count()
            for column in members[small]
        )
        mean = sums[small][large] / max(pairs, 1)
        if mean < -negative_bound:
            if mean >= PLAUSIBLE and deferred.get((small, large)) != mean:
                deferred[small, large] = mean
                heapq.heappush(queue, (-mean, a, b))
            continue
        for column in members[small]:
            group_of[column] = large
        members[large] += members.pop(small)
        holders[large] |= holders.pop(small)
        del sums[large][small], sums[small][large]
        for other, total in sums.pop(small).items():
            del sums[other][small]
            sums[other][large] = sums[large][other] = sums[large].get(other, 0) + total
    return np.array(group_of)


def _kin(links: Links, layout: int) -> int:
    """A bit for each layout on the same subject. What others have says nothing of a stray table."""
    own, widths = links.of_layout(layout), np.diff(links.starts)
    shared = np.bincount(links.layout_of[own.target], own.probability, len(widths))
    is_kin = shared >= KINSHIP * np.minimum(widths, widths[layout])
    return sum(1 << other for other in np.flatnonzero(is_kin).tolist())


class _Groups:
    """Linkage cannot undo an early mistake, so each layout is then placed again, as a whole."""

    def __init__(self, links: Links, of_column: Array) -> None:
        self.of_column = of_column
        self._links = links
        self._kin = [_kin(links, layout) for layout in range(len(links.compared))]
        self._unused = len(of_column)
        self._holders: dict[int, int] = defaultdict(int)  # a bit for each layout in the group
        for group, layout in zip(of_column.tolist(), links.layout_of.tolist(), strict=True):
            self._holders[group] |= 1 << layout

    def fits(self, layout: int) -> Fits:
        links = self._links.of_layout(layout)
        positions = links.source - links.starts[layout]
        groups, places = np.unique(self.of_column[links.target], return_inverse=True)
        sums = np.zeros((len(self._own(layout)), len(groups)), np.float32)
        np.add.at(sums, (positions, places), links.probability)
        compared = self._links.compared[layout]
        pairs = [max((self._holders[g] & compared).bit_count(), 1) for g in groups.tolist()]
        kin = [max((self._holders[g] & self._kin[layout]).bit_count(), 1) for g in groups.tolist()]
        scores = with_popularity(sums / np.array(pairs, np.float32), np.array(kin, np.float32))
        namesakes = positions[links.joins_namesakes], places[links.joins_namesakes]
        scores[namesakes] = with_namesake(scores[namesakes])
        return Fits(groups, scores)

    def place_anew(self, layout: int) -> bool:
        """Give the layout its best place among the others' groups, and say if that moved it."""
        bit = 1 << layout
        chosen = self.fits(layout).best()
        before = self._own(layout).tolist()
        for group in before:
            self._holders[group] &= ~bit
        after = list(self._groups_after(before, chosen))
        for group in after:
            self._holders[group] |= bit
        self._own(layout)[:] = after
        return after != before

    def _groups_after(self, before: list[int], chosen: dict[int, int]) -> Iterator[int]:
        for position, group in enumerate(before):
            if position in chosen:
                yield chosen[position]
            elif not self._holders[group]:  # it was alone already
                yield group
            else:
                self._unused += 1
                yield self._unused

    def _own(self, layout: int) -> Array:
        return self.of_column[self._links.columns(layout)]
