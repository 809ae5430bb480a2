"""Adding types and recipes to a plan whose columns are placed, or a hint that they would help."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from varmatch_cli.cleaning.planning import GLANCE_ROWS, plan_cleaning, would_gain
from varmatch_cli.stacking.headers import positions_in
from varmatch_cli.stacking.layouts import Layout, arranged
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.tables.table import SAMPLE_ROWS, keyed_schema

SAMPLE_CELLS = 2_000_000  # in all, which bounds the time and memory of planning
FEWEST_ROWS = 50  # of a file: among so many dates, one nearly always settles the day order
GLANCED_LAYOUTS = 30  # a hint is not worth opening more files for


def with_cleaning(plan: StackPlan, settled: Collection[str]) -> StackPlan:
    """`settled` are the layouts whose recipes a saved mapping gives."""
    samples = _samples(plan.layouts)
    cleaning = plan_cleaning(
        plan.mapping.columns, samples, settled=settled, fixed=plan.mapping.fixed_columns
    )
    mapping = plan.mapping.model_copy(update={"columns": cleaning.columns})
    # A verdict was about a place, which a column no longer has once it is split or joined.
    verdicts = {}
    for key, judged in plan.verdicts.items():
        before, after = plan.mapping.outputs_of(key), mapping.outputs_of(key)
        verdicts[key] = {n: v for n, v in judged.items() if before.get(n) == after.get(n)}
    return replace(plan, mapping=mapping, verdicts=verdicts, cleaning_doubts=cleaning.doubts)


def with_cleaning_hint(plan: StackPlan) -> StackPlan:
    heads = {layout.key: _head(layout) for layout in plan.layouts[:GLANCED_LAYOUTS]}
    return replace(plan, would_gain=would_gain(plan.mapping.columns, heads))


def _samples(layouts: Sequence[Layout]) -> dict[str, dict[str, pl.DataFrame]]:
    """Files of one header may be spelled differently, so each has a sample of its own.

    Of very many files only some have. The others are checked against their cells when written.
    """
    columns = sum(len(layout.header) * len(layout.opened) for layout in layouts)
    rows = max(SAMPLE_CELLS // max(columns, 1), FEWEST_ROWS)
    step = math.ceil(rows * columns / SAMPLE_CELLS)
    samples: dict[str, dict[str, pl.DataFrame]] = {layout.key: {} for layout in layouts}
    for layout in layouts:
        schema = dict.fromkeys(layout.header, pl.String)
        for table in layout.tables[::step]:
            sample = arranged(table.sample(min(rows, SAMPLE_ROWS)), layout.header)
            samples[layout.key][table.label] = pl.DataFrame(sample.rows, schema, orient="row")
    return samples


def _head(layout: Layout) -> dict[str, pl.DataFrame]:
    """The first rows of its first table, which unlike a sample cost no pass over a large file."""
    table = layout.tables[0]
    for frame in table.frames(keyed_schema([pl.String()] * len(table.names))):
        columns = frame.head(GLANCE_ROWS).fill_null("").get_columns()
        positions = positions_in(table.names, layout.header)
        named = {name: columns[i] for name, i in zip(layout.header, positions, strict=True)}
        return {table.label: pl.DataFrame(named)}
    return {}
