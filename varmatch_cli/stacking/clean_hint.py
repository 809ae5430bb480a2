"""Telling a run that does not clean which of its columns would gain from it."""

from dataclasses import replace

import polars as pl

from varmatch_cli.cleaning.comparing.gains import GLANCE_ROWS, would_gain
from varmatch_cli.stacking.headers import positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.tables.table import Table, keyed_schema

GLANCED_LAYOUTS = 30  # a hint is not worth opening more files for


def with_cleaning_hint(plan: StackPlan) -> StackPlan:
    heads = {
        layout.key: [_head(table, layout) for table in (layout.tables[:1] + layout.tables[1:][-1:])]
        for layout in plan.layouts[:GLANCED_LAYOUTS]
    }
    gaining = []
    for column in plan.mapping.columns:
        files = [
            head.get(name, [])
            for key, recipe in column.recipes.items()
            for head in heads.get(key, [])
            for name in recipe.columns[:1]
        ]
        if would_gain(column.name, files):
            gaining.append(column.name)
    return replace(plan, would_gain=gaining)


def _head(table: Table, layout: Layout) -> dict[str, list[str]]:
    """The first rows, which unlike a sample cost no pass over a large file."""
    for frame in table.frames(keyed_schema([pl.String()] * len(table.names))):
        rows = frame.head(GLANCE_ROWS).rows()
        positions = zip(layout.header, positions_in(table.names, layout.header), strict=True)
        return {name: [row[i] or "" for row in rows] for name, i in positions}
    return {}
