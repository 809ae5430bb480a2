"""Extending a mapping with the layouts that it has not seen, all of them decided together."""

from collections.abc import Sequence

import numpy as np

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.matching.alignment import assign
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile, profile_tables
from varmatch_cli.stacking.agreement import Difference
from varmatch_cli.stacking.clustering import Fits, cluster
from varmatch_cli.stacking.filling import FILLING, LEFT_OUT, Given
from varmatch_cli.stacking.headers import namesake_keys, positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.links import Links, link_layouts
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.stacking.plan import Verdict
from varmatch_cli.stacking.verdicts import judge, odd_ones_out
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample, unused_name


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
    links = link_layouts(profiles, matcher)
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
    columns = _output_columns(mapping, new, groups_of)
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
        rows, columns = assign(fit.scores, FILLING)
        groups[links.starts[layout] + rows] = columns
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


def _output_columns(
    mapping: Mapping, new: Sequence[Layout], groups_of: dict[str, Array]
) -> dict[int, MappedColumn]:
    """Each group's column, in the order in which the layouts bring them."""
    recipes = {group: dict(column.recipes) for group, column in enumerate(mapping.columns)}
    for layout in new:
        for name, group in zip(layout.header, groups_of[layout.key].tolist(), strict=True):
            if group != LEFT_OUT:
                recipes.setdefault(group, {})[layout.key] = Recipe(columns=[name])
    columns = {
        group: column.model_copy(update={"recipes": recipes.pop(group)})
        for group, column in enumerate(mapping.columns)
    }
    named = {layout.key for layout in new if layout.has_header}
    wanted = {group: _first_name(filled, named) for group, filled in recipes.items()}
    # Databases take `Date` and `date` for one name, so two files cannot bring both.
    owners: dict[str, str | None] = {column.name.casefold(): None for column in mapping.columns}
    used = {column.name for column in mapping.columns}
    reserved = {name.casefold() for _, name in wanted.values()} | owners.keys()
    for group, (layout_key, name) in wanted.items():
        if name in used or owners.setdefault(name.casefold(), layout_key) != layout_key:
            suffix = unused_name(name.casefold(), reserved).removeprefix(name.casefold())
            name += suffix
            reserved.add(name.casefold())
        used.add(name)
        columns[group] = MappedColumn(name=name, recipes=recipes[group])
    return columns


def _first_name(recipes: dict[str, Recipe], named: set[str]) -> tuple[str, str]:
    """The layout that names a column, and its name: the first, unless that one has no header."""
    key = next((key for key in recipes if key in named), next(iter(recipes)))
    return key, recipes[key].columns[0]
