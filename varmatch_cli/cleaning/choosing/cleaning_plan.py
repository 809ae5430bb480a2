"""Deciding how to clean: from placed columns and samples to a type for each, and its recipes."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import polars as pl

from varmatch_cli.cleaning.choosing import kinds
from varmatch_cli.cleaning.choosing.currency_columns import keep_currencies
from varmatch_cli.cleaning.choosing.day_orders import choose_day_orders
from varmatch_cli.cleaning.choosing.decimal_marks import choose_decimal_marks
from varmatch_cli.cleaning.choosing.drafts import Draft
from varmatch_cli.cleaning.choosing.reshaping import reshape
from varmatch_cli.cleaning.choosing.strands import Strand, grouped
from varmatch_cli.cleaning.choosing.survey import survey_columns, total
from varmatch_cli.cleaning.converting.columnwise import feed_text
from varmatch_cli.cleaning.converting.distinct_cells import NUMBER_TYPES, DistinctCells
from varmatch_cli.cleaning.converting.margins import find_margins
from varmatch_cli.cleaning.converting.pair_conversions import convert_or_stop
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import Feed, OutputColumn, Recipe, Rule
from varmatch_cli.errors import VarmatchError

# By layout and file. The frames are text, under the layout's names.
Samples = Mapping[str, Mapping[str, pl.DataFrame]]


@dataclass(frozen=True)
class CleaningPlan[Column: OutputColumn]:
    columns: list[Column]
    doubts: list[CleaningDoubt]


def plan_cleaning[Column: OutputColumn](
    columns: Sequence[Column],
    samples: Samples,
    *,
    settled: Collection[str] = (),
    fixed: bool = False,
) -> CleaningPlan[Column]:
    """Give each column a type, and each recipe what it needs to reach that type.

    What a column or a recipe says already stands. The `settled` layouts' recipes stay as they are
    in columns that have a type. If the columns are `fixed`, as a target's are, none comes or goes.
    """
    samples, unit_rows = _without_margins(samples)
    is_cleaned = any(column.type for column in columns)
    open_layouts = [layout for layout in samples if layout not in settled or not is_cleaned]
    first_samples = {
        layout: next(iter(files.values())) for layout, files in samples.items() if files
    }
    columns, doubts = reshape(columns, first_samples, open_layouts, fixed=fixed)
    strands, cells = _strands(columns, samples, unit_rows)
    by_output = grouped(strands, lambda strand: strand.output)
    drafts = [Draft(column, by_output.get(column.name, []), settled) for column in columns]
    _choose_spellings(drafts, by_output.get(None, []))
    for draft in drafts:
        draft.choose_conversions()
    feeds = {number: feed for draft in drafts for number, feed in draft.feeds().items()}
    trials = kinds.summarise_trials(cells.convert(feeds)) if feeds else {}
    planned = [draft.finish(trials) for draft in drafts]
    doubts += [doubt for draft in drafts for doubt in draft.doubts]
    mixed = {draft.column.name: draft.strands for draft in drafts if draft.mixes_currencies}
    planned, currency_doubts = keep_currencies(planned, mixed, fixed=fixed)
    return CleaningPlan(planned, doubts + currency_doubts)


def _without_margins(samples: Samples) -> tuple[Samples, dict[tuple[str, str], str]]:
    """Also returns what rows of units say, by file and column."""
    data: dict[str, dict[str, pl.DataFrame]] = {layout: {} for layout in samples}
    units: dict[tuple[str, str], str] = {}
    for layout, files in samples.items():
        for label, frame in files.items():
            margins = find_margins(frame, is_top=True, is_bottom=True)
            units |= {(label, n): u for n, u in zip(frame.columns, margins.units, strict=False)}
            is_data = [row not in margins.reasons for row in range(frame.height)]
            data[layout][label] = frame.filter(is_data) if margins.reasons else frame
    return data, units


def _strands(
    columns: Sequence[OutputColumn], samples: Samples, unit_rows: Mapping[tuple[str, str], str]
) -> tuple[list[Strand], DistinctCells]:
    places: list[tuple[str | None, str, str, Recipe]] = []
    texts = []
    for layout, files in samples.items():
        recipes: list[tuple[str | None, Recipe]] = [
            (column.name, column.recipes[layout]) for column in columns if layout in column.recipes
        ]
        used = {name for _, recipe in recipes for name in recipe.columns}
        for label, frame in files.items():
            left_out = [(None, Recipe(columns=[n])) for n in frame.columns if n not in used]
            for output, recipe in recipes + left_out:
                places.append((output, layout, label, recipe))
                texts.append(_sample_text(frame, recipe))
    surveys, cells = survey_columns(texts)
    strands = [
        Strand(number, *place, survey)
        for number, (place, survey) in enumerate(zip(places, surveys, strict=True))
    ]
    for strand in strands:
        strand.stated_unit = unit_rows.get((strand.file, strand.name), "")
    return strands, cells


def _sample_text(frame: pl.DataFrame, recipe: Recipe) -> pl.Series:
    text = feed_text(frame, Feed(Rule(), recipe))
    if recipe.conversion:
        with suppress(VarmatchError):  # writing reports it, with the right row
            return convert_or_stop(text, recipe.conversion, "", "", text.is_null().cum_count())
    return text


def _choose_spellings(drafts: Sequence[Draft[Any]], left_out: Sequence[Strand]) -> None:
    """These go by whole files, so all columns of a kind are judged together."""
    days = [s for draft in drafts for s in draft.strands if draft.reads_dates(s)]
    numbers = [s for draft in drafts if draft.kind in NUMBER_TYPES for s in draft.strands]
    for strand in left_out:
        if total(strand.survey.dates) >= kinds.READABLE * strand.survey.cells:
            days.append(strand)
        elif total(strand.survey.numbers) == strand.survey.cells:
            numbers.append(strand)
    choose_day_orders(days)
    choose_decimal_marks(numbers)
