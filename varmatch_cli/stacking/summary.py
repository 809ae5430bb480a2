"""A plan and its rows, as the result that `stack` returns."""

from collections.abc import Sequence

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.results import (
    Match,
    PlacedColumn,
    Stacked,
    StackedColumn,
    StackedLayout,
    StackedSource,
)
from varmatch_cli.stacking.concerns import list_concerns
from varmatch_cli.stacking.headers import positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.stacking.rows import StackedRows
from varmatch_cli.stacking.sources import Intake


def summarise(plan: StackPlan, intake: Intake, rows: StackedRows) -> Stacked:
    """Call it once the rows have been read."""
    outputs = {layout.key: plan.mapping.outputs_of(layout.key) for layout in plan.layouts}
    return Stacked(
        output=None,
        columns=[*(column.name for column in plan.mapping.columns), plan.source_column],
        source_column=plan.source_column,
        sources=_sources(plan, outputs, rows.counts),
        fillings=_fillings(plan),
        layouts=[_layout(plan, layout, outputs[layout.key]) for layout in plan.layouts],
        concerns=list_concerns(plan, intake, rows),
        skipped=intake.skipped,
        without_rows=intake.without_rows,
        would_gain=plan.would_gain,
        rejected=rows.rejected,
        rejects=None,
        mapping=plan.mapping,
    )


def _sources(
    plan: StackPlan, outputs: dict[str, dict[str, str]], counts: Sequence[int]
) -> list[StackedSource]:
    recipes = {layout.key: plan.mapping.recipes_of(layout.key) for layout in plan.layouts}
    converted = {
        key: {output for output, recipe in filled.items() if not recipe.is_plain}
        for key, filled in recipes.items()
    }
    brought: set[str] = set()  # the output columns of the tables so far
    sources = []
    for (table, layout), rows in zip(plan.tables, counts, strict=True):
        source = StackedSource(table.label, rows, [], [], [], {}, [], layout.key)
        in_header = positions_in(layout.header, table.names)
        for position, (name, place) in enumerate(zip(table.names, in_header, strict=True), 1):
            output = outputs[layout.key].get(layout.header[place])
            verdict = plan.verdict(layout.key, layout.header[place])
            is_doubtful = verdict.doubt is not None
            source.columns.append(
                PlacedColumn(position, name, output, verdict.probability, is_doubtful)
            )
            if verdict.doubt == "apart":
                likeliest, probability = next(iter(verdict.alternatives.items()))
                source.doubtful.append(Match(likeliest, name, probability))
            if output is None:
                continue
            if output in brought or plan.mapping.fixed_columns:
                source.merged.append(Match(output, name, verdict.probability))
            else:
                source.kept_apart[name] = output
            if output in converted[layout.key]:
                source.converted.append(name)
        brought.update(recipes[layout.key])
        sources.append(source)
    return sources


def _fillings(plan: StackPlan) -> list[StackedColumn]:
    files = {layout.key: len(layout.opened) for layout in plan.layouts}
    named = {layout.key for layout in plan.layouts if layout.has_header}
    fillings = []
    for column in plan.mapping.columns:
        present = {key: recipe for key, recipe in column.recipes.items() if key in files}
        names = (origin_of(recipe) for key, recipe in present.items() if key in named)
        other_names = [name for name in dict.fromkeys(names) if name and name != column.name]
        filled = sum(files[key] for key in present)
        unit = column.unit or column.currency
        fillings.append(StackedColumn(column.name, other_names, filled, column.type, unit))
    return fillings


def origin_of(recipe: Recipe) -> str:
    """What it reads, in words. Empty for a constant."""
    names = " + ".join(recipe.columns)
    return f"{recipe.part.replace('_', ' ')} of {names}" if recipe.part else names


def _layout(plan: StackPlan, layout: Layout, outputs: dict[str, str]) -> StackedLayout:
    return StackedLayout(
        name=layout.key,
        files=len(layout.opened),
        is_new=layout.key in plan.unseen,
        left_empty=[each.name for each in plan.mapping.columns if layout.key not in each.recipes],
        left_out=[name for name in layout.header if name not in outputs],
    )
