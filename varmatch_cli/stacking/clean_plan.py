"""Adding types and recipes to a plan whose columns are placed."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from varmatch_cli.cleaning.choosing.cleaning_plan import plan_cleaning
from varmatch_cli.stacking.layouts import Layout, arranged
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.tables.table import SAMPLE_ROWS

SAMPLE_CELLS = 300_000  # in all, which bounds the time and memory of planning
FEWEST_ROWS = 50  # of a file: among so many dates, one nearly always settles the day order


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


def _samples(layouts: Sequence[Layout]) -> dict[str, dict[str, pl.DataFrame]]:
    """Files of one header may be spelled differently, so each has a sample of its own.

    Of very many files only some have. The others are checked against their cells when written.
    """
    columns = sum(len(layout.header) * len(layout.opened) for layout in layouts)
    step = math.ceil(FEWEST_ROWS * columns / SAMPLE_CELLS)
    rows = max(SAMPLE_CELLS // max(columns, 1), FEWEST_ROWS)
    samples: dict[str, dict[str, pl.DataFrame]] = {layout.key: {} for layout in layouts}
    for layout in layouts:
        schema = dict.fromkeys(layout.header, pl.String)
        for table in layout.tables[::step]:
            sample = arranged(table.sample(min(rows, SAMPLE_ROWS)), layout.header)
            samples[layout.key][table.label] = pl.DataFrame(sample.rows, schema, orient="row")
    return samples
