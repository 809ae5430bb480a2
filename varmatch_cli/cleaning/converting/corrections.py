"""Reading a file that is spelled against its mapping, by the evidence of its own cells."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from varmatch_cli.cleaning.choosing.day_orders import shown_orders
from varmatch_cli.cleaning.choosing.decimal_marks import shown_marks
from varmatch_cli.cleaning.choosing.strands import Strand
from varmatch_cli.cleaning.choosing.survey import survey_columns
from varmatch_cli.cleaning.converting.columnwise import feed_text
from varmatch_cli.cleaning.converting.distinct_cells import DATE_TYPES, NUMBER_TYPES
from varmatch_cli.cleaning.converting.moments import SEPARATORS, order_for
from varmatch_cli.cleaning.doubts import CleaningDoubt, Topic
from varmatch_cli.cleaning.rules import Feed
from varmatch_cli.tables.table import SAMPLE_ROWS


def corrected_feeds(
    layout: str, label: str, frame: pl.DataFrame, feeds: Mapping[str, Feed]
) -> tuple[dict[str, Feed], list[CleaningDoubt]]:
    """Only evidence without an exception overrules a recipe, and that needs a look."""
    sample = frame.gather_every(1 + frame.height // SAMPLE_ROWS)
    names = [name for name, feed in feeds.items() if feed.rule.read_as in DATE_TYPES + NUMBER_TYPES]
    surveys, _ = survey_columns([feed_text(sample, feeds[name]) for name in names])
    strands = [
        Strand(number, name, layout, label, feeds[name].recipe, survey)
        for number, (name, survey) in enumerate(zip(names, surveys, strict=True))
    ]
    numbers = [s for s in strands if feeds[str(s.output)].rule.read_as in NUMBER_TYPES]
    days = [strand for strand in strands if strand not in numbers]
    corrected = dict(feeds)
    doubts = []
    for name, strand in zip(names, strands, strict=True):
        topic: Topic = "decimal" if strand in numbers else "day_order"
        shown = _decimal(strand, numbers) if strand in numbers else _day_order(strand, days)
        if shown is None:
            continue
        corrected[name] = replace(
            feeds[name], recipe=strand.recipe.model_copy(update={topic: shown})
        )
        if getattr(strand.recipe, topic):
            message = f'{label} is spelled against its "{topic}", and was read as its cells show'
            doubts.append(CleaningDoubt(name, layout, topic, message))
    return corrected, doubts


def _only(votes: Collection[str]) -> str | None:
    return next(iter(votes)) if len(votes) == 1 else None


def _decimal(strand: Strand, file: list[Strand]) -> str | None:
    mark = _only(shown_marks(file, strand))
    return None if mark == (strand.recipe.decimal or ".") else mark


def _day_order(strand: Strand, file: list[Strand]) -> dict[str, str] | None:
    given = {mark: order_for(strand.recipe, mark) for mark in SEPARATORS}
    used = {form.separator for form in strand.survey.dates if form.stated is None}
    shown = {
        mark: order
        for mark in used
        if (order := _only(shown_orders(file, strand, mark)))
        and given.get(mark) not in (order, "ymd")
    }
    return {mark: order for mark, order in given.items() if order} | shown if shown else None
