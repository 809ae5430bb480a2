"""A few cells of each column for the review page, as they are written and as they are cleaned."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import itemgetter
from typing import Any

import polars as pl

from varmatch_cli.cleaning.converting.columnwise import clean_frame
from varmatch_cli.cleaning.converting.distinct_cells import (
    DATE_TYPES,
    GAPS,
    NUMBER_TYPES,
    DistinctCells,
)
from varmatch_cli.cleaning.converting.memory import Memory
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import Feed, OutputColumn, Recipe, Rule
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.support.printing import shortened
from varmatch_cli.tables.table import Row

SHOWN_CELLS = 4
MOST_LABELS = 15  # a column with no more different cells lists them all, to be changed one by one
CELL_LENGTH = 80
WIDEST_FRAME = 500  # polars slows down on many more columns
DAY_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
DECIMAL_MARKS = {".": "Decimal point", ",": "Decimal comma"}
_THREE_DIGITS = re.compile(r"[.,]\d{3}")  # after a mark, which may then stand between thousands

type Cell = list[str]  # as written; then as cleaned, if that differs; then why, if it is rejected


@dataclass(frozen=True)
class Piece:
    """What a person can move: a layout's column, or a join or a part of its columns."""

    layout: Layout
    recipe: Recipe
    output: OutputColumn | None = None
    doubts: Sequence[CleaningDoubt] = ()


def is_whole(recipe: Recipe) -> bool:
    """Whether it takes one column, and all of it."""
    return len(recipe.columns) == 1 and recipe.part is None


@dataclass
class _Trial:
    """Some rows of a recipe's columns, and what it makes of them."""

    feed: Feed
    rows: list[Row]
    cells: list[Cell]

    @property
    def rejected(self) -> int:
        return sum(len(cell) == 3 for cell in self.cells)


@dataclass(frozen=True)
class _Setting:
    """A key of a recipe that a person may choose, with a label and a trial for each value."""

    key: str
    labels: dict[str, str]
    trials: dict[str, _Trial]


def previews(pieces: Sequence[Piece]) -> list[dict[str, Any]]:
    """Each piece's `cells`, whether it `has_labels`, and any `setting` that would change them."""
    trials = list(map(_trial, pieces))
    settings = list(map(_setting, pieces, trials, strict=False))
    _clean([*trials, *(trial for setting in settings for trial in setting.trials.values())])
    return list(map(_preview, trials, settings, strict=False))


def _trial(piece: Piece) -> _Trial:
    recipe = piece.recipe
    files = piece.layout.rows_by_file
    usual = [rows for label, rows in files.items() if label not in recipe.files]
    if not usual:  # a preview can show only one spelling
        label = next(iter(files))
        usual = [files[label]]
        recipe = recipe.for_file(label)
    rows = _different_rows(piece, usual)
    cells = [[recipe.constant or " | ".join(row)] for row in rows]
    return _Trial(Feed(piece.output or Rule(), recipe), rows, cells)


def _different_rows(piece: Piece, files: Iterable[list[Row]]) -> list[Row]:
    """The unsure labels, and then enough others to tell whether there are too many to list."""
    recipe = piece.recipe
    getters = [itemgetter(piece.layout.header.index(name)) for name in recipe.columns]
    if not getters:
        return [()]
    found: dict[Row, None] = {(label,): None for label in recipe.unsure if is_whole(recipe)}
    # The few cells that a doubt is about may stand anywhere.
    is_doubted = any(doubt.topic in ("day_order", "decimal") for doubt in piece.doubts)
    wanted = None if is_doubted else len(found) + MOST_LABELS + 1
    for rows in files:
        for cells in dict.fromkeys(zip(*(map(get, rows) for get in getters), strict=True)):
            trimmed = tuple(map(str.strip, cells))
            if not GAPS.issuperset(map(str.lower, trimmed)):
                found[trimmed] = None
            if len(found) == wanted:
                return list(found)
    return list(found)


def _setting(piece: Piece, trial: _Trial) -> _Setting:
    key, labels = _choices(piece, trial)

    def chosen(value: str) -> _Trial:
        recipe = trial.feed.recipe.model_copy(
            update={key: Decimal(value) if key == "factor" else value}
        )
        return replace(trial, feed=Feed(trial.feed.rule, recipe))

    return _Setting(key, labels, {value: chosen(value) for value in labels})


def _choices(piece: Piece, trial: _Trial) -> tuple[str, dict[str, str]]:
    for doubt in piece.doubts:
        if doubt.topic == "unit" and doubt.choices:
            return "unit", {unit: f"In {unit}" for unit in doubt.choices}
        if doubt.topic == "factor" and doubt.choices:
            return "factor", {factor: f"Times {factor}" for factor in ["1", *doubt.choices]}
    read_as = trial.feed.rule.read_as
    if read_as in DATE_TYPES or trial.feed.recipe.part == "time":
        return "day_order", DAY_ORDERS
    if read_as in NUMBER_TYPES and any(_THREE_DIGITS.search(cell[0]) for cell in trial.cells):
        return "decimal", DECIMAL_MARKS
    return "", {}


def _clean(trials: Iterable[_Trial]) -> None:
    """Fill in the trials' cells. One long frame serves most, and is far quicker than a wide one."""
    simple = []
    intricate = []
    for trial in trials:
        rule, recipe = trial.feed.rule, trial.feed.recipe
        if not trial.rows or recipe.conversion:  # one of format 1 would stop at a bad cell
            continue
        if rule.has_constraints or not is_whole(recipe):
            intricate.append(trial)
        elif rule.read_as not in (None, "text") or recipe.values:
            simple.append(trial)
    if simple:
        _clean_in_a_long_frame(simple)
    for start in range(0, len(intricate), WIDEST_FRAME):
        _clean_in_a_wide_frame(intricate[start : start + WIDEST_FRAME])


def _clean_in_a_long_frame(trials: Sequence[_Trial]) -> None:
    texts = [(number, text) for number, trial in enumerate(trials) for [text] in trial.rows]
    cells = pl.DataFrame(texts, {"column": pl.UInt32, "text": pl.String}, orient="row")
    converted = DistinctCells(cells).convert(dict(enumerate(trial.feed for trial in trials)))
    outcomes = converted.select("column", "text", "value", "reason").iter_rows()
    found = {(number, text): (value, reason) for number, text, value, reason in outcomes}
    for number, trial in enumerate(trials):
        trial.cells = [_cell(trial, text, *found[number, text]) for [text] in trial.rows]


def _clean_in_a_wide_frame(trials: Sequence[_Trial]) -> None:
    height = max(len(trial.rows) for trial in trials)
    inputs = {"": [""] * height}  # a constant reads no column, but needs the rows
    feeds = {}
    for number, trial in enumerate(trials):
        padded = trial.rows + trial.rows[:1] * (height - len(trial.rows))
        names = [f"{number} {place}" for place in range(len(trial.feed.recipe.columns))]
        inputs.update(zip(names, map(list, zip(*padded, strict=True)), strict=True))
        recipe = trial.feed.recipe.model_copy(update={"columns": names})
        feeds[str(number)] = Feed(trial.feed.rule, recipe)
    rows = pl.int_range(height, eager=True)
    dtypes = dict.fromkeys(feeds, pl.String())
    cleaned = clean_frame("", pl.DataFrame(inputs), rows, feeds, dtypes, Memory())
    rejects = cleaned.rejects.select("output", "row", "reason")
    reasons = {(name, row): reason for name, row, reason in rejects.iter_rows()}
    for name, trial in zip(feeds, trials, strict=True):
        values = cleaned.columns[name].to_list()
        trial.cells = [
            _cell(trial, written, values[row], reasons.get((name, row)))
            for row, [written] in enumerate(trial.cells)
        ]


def _cell(trial: _Trial, written: str, cleaned: str | None, reason: str | None) -> Cell:
    if reason and not cleaned:
        is_kept = trial.feed.rule.type == "text" and not trial.feed.rule.has_constraints
        return [written] if is_kept else [written, "", reason]
    return [written] if cleaned == written else [written, cleaned or ""]


def _has_labels(trial: _Trial) -> bool:
    """Whether its cells are few and short enough to be changed one by one."""
    recipe = trial.feed.recipe
    is_text = trial.feed.rule.read_as in (None, "text", "category", "boolean")
    is_few = 0 < len(trial.cells) <= MOST_LABELS
    are_short = all(len(cell[0]) <= CELL_LENGTH for cell in trial.cells)
    return is_whole(recipe) and (bool(recipe.unsure) or (is_text and is_few and are_short))


def _preview(trial: _Trial, setting: _Setting) -> dict[str, Any]:
    if _has_labels(trial):
        return {"cells": trial.cells, "has_labels": True}
    fewest = min((each.rejected for each in setting.trials.values()), default=0)
    possible = {value: each for value, each in setting.trials.items() if each.rejected == fewest}

    def is_open(row: int) -> bool:
        return len({tuple(each.cells[row]) for each in possible.values()}) > 1

    def interest(row: int) -> tuple[bool, bool, bool]:
        """Whether the cell is rejected, depends on the setting, and is respelled."""
        return len(trial.cells[row]) == 3, is_open(row), len(trial.cells[row]) == 2

    rows = sorted(range(len(trial.cells)), key=interest, reverse=True)[:SHOWN_CELLS]

    def shown(each: _Trial) -> list[Cell]:
        return [[shortened(text, CELL_LENGTH) for text in each.cells[row]] for row in rows]

    if not any(map(is_open, rows)):
        return {"cells": shown(trial)}
    choices = [
        {"value": value, "label": setting.labels[value], "cells": shown(each)}
        for value, each in possible.items()
    ]
    return {"cells": shown(trial), "setting": {"key": setting.key, "choices": choices}}
