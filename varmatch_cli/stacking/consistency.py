"""Links made consistent: two columns that are each like a third are like each other."""

from dataclasses import replace

import numpy as np

from varmatch_cli.stacking.belonging import FAINT
from varmatch_cli.stacking.links import Links
from varmatch_cli.support.arrays import Array, ranges

DIRECT_WEIGHT = 3  # a pair's own link counts as so many paths, which only repeat other links


def made_consistent(links: Links) -> Links:
    """Average each link with the paths through third layouts, as ProbCons does for sequences."""
    first_links = np.searchsorted(links.source, np.arange(links.starts[-1] + 1))
    totals = np.bincount(links.source, links.probability, links.starts[-1])
    parts = [
        _of_layout(links, layout, first_links, totals) for layout in range(len(links.compared))
    ]
    source, target, probability = map(np.concatenate, zip(*parts, strict=True))
    return replace(links, source=source, target=target, probability=probability)


def _of_layout(
    links: Links, layout: int, first_links: Array, totals: Array
) -> tuple[Array, Array, Array]:
    """The sources, targets and probabilities of one layout's new links.

    For each column, `first_links` has the place of its first link and `totals` their sum.
    """
    own, layout_of = links.of_layout(layout), links.layout_of
    onward_counts = np.diff(first_links)[own.target]
    onward = ranges(first_links[own.target], onward_counts)
    is_path = np.array(links.is_compared(layout))[layout_of[links.target[onward]]]
    path_sources = np.repeat(own.source, onward_counts)[is_path]
    path_targets = links.target[onward][is_path]
    path_weights = (np.repeat(own.probability, onward_counts) * links.probability[onward])[is_path]

    columns = len(totals)
    keys = np.concatenate(
        [own.source * columns + own.target, path_sources * columns + path_targets]
    )
    pairs, places = np.unique(keys, return_inverse=True)
    source, target = np.divmod(pairs, columns)
    direct_places, path_places = np.split(places, [len(own.source)])
    direct = np.bincount(direct_places, own.probability, len(pairs))
    by_paths = np.bincount(path_places, path_weights, len(pairs))

    # How many partners each end has in third layouts, and so how many paths there could be.
    to_layouts = np.zeros((links.starts[layout + 1] - links.starts[layout], len(links.compared)))
    np.add.at(
        to_layouts, (own.source - links.starts[layout], layout_of[own.target]), own.probability
    )
    source_thirds = totals[source] - to_layouts[source - links.starts[layout], layout_of[target]]
    target_thirds = totals[target] - np.bincount(own.target, own.probability, columns)[target]
    possible = np.sqrt(np.maximum(source_thirds * target_thirds, 0))
    probability = np.minimum((DIRECT_WEIGHT * direct + by_paths) / (DIRECT_WEIGHT + possible), 1)

    is_settled = np.zeros(len(pairs), bool)
    is_settled[direct_places] = own.joins_namesakes
    probability[is_settled] = direct[is_settled]
    kept = probability >= FAINT
    return source[kept], target[kept], probability[kept]
