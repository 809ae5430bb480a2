"""Remembering converted cells, since days and labels come again in later rows and other files."""

from collections.abc import Mapping

import polars as pl

from varmatch_cli.cleaning.converting.distinct_cells import OUTCOME_SCHEMA, DistinctCells
from varmatch_cli.cleaning.rules import Feed

# A century of days. A column with more seldom repeats a cell, and must not crowd out the others.
CELLS_OF_A_FEED = 40_000
CELLS_IN_ALL = 200_000  # every batch looks through them


class Memory:
    """Serves one mapping, and converts each cell once for each way to read it."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._known = pl.DataFrame(schema=OUTCOME_SCHEMA)

    def number(self, output: str, feed: Feed) -> int:
        """The same for feeds that convert alike, whatever their files call the column."""
        settings = vars(feed.recipe) | {"files": None}
        if feed.rule.type != "category":  # a label is judged among those of its own column
            settings["columns"] = None
        return self._numbers.setdefault((output, repr(settings)), len(self._numbers))

    def convert(self, cells: pl.DataFrame, feeds: Mapping[int, Feed]) -> pl.DataFrame:
        """As `DistinctCells.convert`, where each `column` is a feed's `number`."""
        keys = ["column", "text"]
        outcomes = self._known.join(cells, on=keys, how="semi")
        if outcomes.height == cells.height:
            return outcomes
        fresh = DistinctCells(cells.join(outcomes, on=keys, how="anti")).convert(feeds)
        fresh = fresh.select(OUTCOME_SCHEMA.keys())
        has_room = pl.int_range(pl.len()).over("column") < CELLS_OF_A_FEED
        self._known = pl.concat([self._known, fresh]).filter(has_room).tail(CELLS_IN_ALL).rechunk()
        return pl.concat([outcomes, fresh])
