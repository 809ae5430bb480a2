"""From groups of columns to the output's columns, with their order and names."""

from collections.abc import Sequence

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.stacking.filling import LEFT_OUT
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.table import unused_name


def output_columns(
    mapping: Mapping, new: Sequence[Layout], groups_of: dict[str, Array]
) -> dict[int, MappedColumn]:
    """Each group's column: the mapping's, and then the others as the new layouts bring them.

    `groups_of` holds, for each new layout, the group of each column of its header.
    """
    recipes = {group: dict(column.recipes) for group, column in enumerate(mapping.columns)}
    for layout in new:
        for name, group in zip(layout.header, groups_of[layout.key].tolist(), strict=True):
            if group != LEFT_OUT:
                recipes.setdefault(group, {})[layout.key] = Recipe(columns=[name])
    columns = {}
    for group, column in enumerate(mapping.columns):
        columns[group] = column.model_copy(update={"recipes": recipes.pop(group)})
    with_header = {layout.key for layout in new if layout.has_header}
    wanted = [_first_name(filled, with_header) for filled in recipes.values()]
    names = _distinct(wanted, [column.name for column in mapping.columns])
    for (group, filled), name in zip(recipes.items(), names, strict=True):
        columns[group] = MappedColumn(name=name, recipes=filled)
    return columns


def _first_name(recipes: dict[str, Recipe], with_header: set[str]) -> tuple[str, str]:
    """The layout that names a column, and its name: the first, unless that one has no header."""
    key = next((key for key in recipes if key in with_header), next(iter(recipes)))
    return key, recipes[key].columns[0]


def _distinct(wanted: Sequence[tuple[str, str]], given: Sequence[str]) -> list[str]:
    """Each layout's wanted name, numbered if another layout came first with it.

    Case is ignored, because databases take `Date` and `date` for one name.
    """
    owners: dict[str, str | None] = dict.fromkeys(map(str.casefold, given))
    reserved = {name.casefold() for _, name in wanted} | owners.keys()
    names = []
    for layout, name in wanted:
        folded = name.casefold()
        if owners.setdefault(folded, layout) != layout:
            name += unused_name(folded, reserved).removeprefix(folded)
            reserved.add(name.casefold())
        names.append(name)
    return names
