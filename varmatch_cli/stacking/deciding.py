"""Extending a mapping with the layouts that it has not seen, all of them decided together."""

from collections.abc import Sequence

import numpy as np

from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile, profile_tables
from varmatch_cli.stacking.belonging import Fits
from varmatch_cli.stacking.clustering import cluster
from varmatch_cli.stacking.consistency import made_consistent
from varmatch_cli.stacking.filling import LEFT_OUT, Given
from varmatch_cli.stacking.headers import namesake_keys, positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.links import Links, link_layouts
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.stacking.naming import output_columns
from varmatch_cli.stacking.plan import Difference, Verdict
from varmatch_cli.stacking.verdicts import judge, odd_ones_out
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample


def place_layouts(
    layouts: Sequence[Layout], mapping: Mapping, template: Sample | None, matcher: Matcher
) -> tuple[list[MappedColumn], dict[str, dict[str, Verdict]]]:
    """The mapping's columns, extended, and a verdict on each column of each new layout."""
    new = [layout for layout in layouts if layout.key not in mapping.layouts]
    # Neither spelling nor order may depend on which file came first, or a tie would.
    spellings = {layout.key: min(table.names for table in layout.tables) for layout in new}
    ordered = sorted(
        new, key=lambda each: (spellings[each.key], max(map(tuple, each.sample.rows), default=()))
    )
    samples = (
        each.sample_under(spellings[each.key]) for each in track(ordered, "Profiling layouts")
    )
    profiles = profile_tables(samples, matcher.model)
    links = made_consistent(link_layouts(profiles, matcher))
    given = None
    if mapping.columns or mapping.layouts:
        known = [layout for layout in layouts if layout.key in mapping.layouts]
        given = Given.of(mapping, template, known, matcher)
    groups, fits = _groups(profiles, links, given, matcher)
    odd = _differences(groups, profiles, given)

    orders = [positions_in(spellings[layout.key], layout.header) for layout in ordered]
    groups_of = {
        layout.key: groups[links.columns(number)][orders[number]]
        for number, layout in enumerate(ordered)
    }
    columns = output_columns(mapping, new, groups_of)
    names = {group: column.name for group, column in columns.items()}
    verdicts = {}
    for number, layout in enumerate(ordered):
        own = links.columns(number)
        judged = judge(groups[own], fits[number], names, odd[own])
        verdicts[layout.key] = {
            name: judged[position]
            for name, position in zip(layout.header, orders[number], strict=True)
        }
    return list(columns.values()), verdicts


def _groups(
    profiles: Sequence[Profile], links: Links, given: Given | None, matcher: Matcher
) -> tuple[Array, list[Fits]]:
    """Each column's group or LEFT_OUT, and each layout's fits. Given columns come first."""
    if given is None:
        return cluster(links)
    count = len(given.mapping.columns)
    scores = given.scores(profiles, links, matcher)
    fits = [Fits(np.arange(count), scores[links.columns(i)]) for i in range(len(profiles))]
    groups = np.full(len(scores), LEFT_OUT)
    for layout, fit in enumerate(fits):
        for position, group in fit.best().items():
            groups[links.starts[layout] + position] = group
    if given.mapping.fixed_columns:
        return groups, fits

    dropped = {key for key, places in given.places_by_name().items() if places == {LEFT_OUT}}
    keys = (key for profile in profiles for key in namesake_keys(profile.names))
    is_new = (groups == LEFT_OUT) & np.array([key not in dropped for key in keys])
    new_groups, new_fits = cluster(links.among(is_new))
    groups[is_new] = count + new_groups[is_new]
    return groups, [
        Fits(np.concatenate([old.groups, count + new.groups]), np.hstack([old.scores, new.scores]))
        for old, new in zip(fits, new_fits, strict=True)
    ]


def _differences(
    groups: Array, profiles: Sequence[Profile], given: Given | None
) -> list[Difference | None]:
    """How each new column's values differ from those that it is stacked with."""
    known = given.known if given else []
    sketches = [profile.sketches for profile in (*(each.profile for each in known), *profiles)]
    all_groups = np.concatenate([*(each.outputs for each in known), groups])
    return odd_ones_out(all_groups, np.concatenate(sketches))[-len(groups) :]
