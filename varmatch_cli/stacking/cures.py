"""Doubts about unlike values, which cleaning may have put to rest."""

from dataclasses import replace

from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.mapping import MappedColumn
from varmatch_cli.stacking.plan import DIFFERENCES, StackPlan

_ONE_SPELLING = ("boolean", "date", "datetime", "time")  # any other cell is rejected, and so seen


def without_cured_doubts(plan: StackPlan) -> StackPlan:
    layouts = {layout.key: layout for layout in plan.layouts}
    verdicts = {key: dict(judged) for key, judged in plan.verdicts.items()}
    for column in plan.mapping.columns:
        names = {
            key: recipe.columns[0]
            for key, recipe in column.recipes.items()
            if key in layouts and recipe.columns
        }
        doubts = {key: plan.verdict(key, name).doubt for key, name in names.items()}
        odd = [key for key, doubt in doubts.items() if doubt in DIFFERENCES]
        usual = [layouts[key] for key in names if key not in odd] if odd else []
        usual_values = set[str]().union(*(_cleaned_values(each, column) for each in usual))
        for key in odd:
            if column.type in _ONE_SPELLING:
                is_cured = True
            elif doubts[key] == "scale":
                is_cured = bool(column.unit or any(r.factor for r in column.recipes.values()))
            else:
                is_cured = not usual_values.isdisjoint(_cleaned_values(layouts[key], column))
            if is_cured:
                verdicts[key][names[key]] = replace(verdicts[key][names[key]], doubt=None)
    return replace(plan, verdicts=verdicts)


def _cleaned_values(layout: Layout, column: MappedColumn) -> set[str]:
    recipe = column.recipes[layout.key]
    cells = {cell.strip() for cell in layout.sample.column(layout.header.index(recipe.columns[0]))}
    return set(filter(None, (recipe.values.get(cell, cell) for cell in cells)))
