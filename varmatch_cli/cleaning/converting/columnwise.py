"""Cleaning one frame: its distinct cells are converted together, and then put back in place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import polars as pl

from varmatch_cli.cleaning.converting.checks import ZONE, as_type, constraint_checks, misfit_reason
from varmatch_cli.cleaning.converting.joins import present, recipe_text
from varmatch_cli.cleaning.converting.memory import Memory
from varmatch_cli.cleaning.converting.moments import CLOCK_START, DAY_LENGTH, MIDNIGHT
from varmatch_cli.cleaning.converting.pair_conversions import convert_or_stop
from varmatch_cli.cleaning.converting.shortcuts import quick_number, split_timestamps
from varmatch_cli.cleaning.rules import Feed, Rule
from varmatch_cli.tables.as_text import column_as_text

EXAMPLE_ROWS = 20  # among which a shortcut looks for a cell to model itself on


@dataclass(frozen=True)
class CleanFrame:
    REJECTS_SCHEMA: ClassVar = {
        "row": pl.Int64,
        **dict.fromkeys(["column", "text", "reason", "output"], pl.String),
    }

    columns: dict[str, pl.Series]
    rejects: pl.DataFrame
    contrary_rows: pl.Series  # where a cell could be read only against its recipe's spelling

    def cut(self, pieces: Sequence[pl.Series]) -> Iterator[CleanFrame]:
        """From rows that are numbered from 0, pieces whose rows have these numbers."""
        start = 0
        for rows in pieces:
            stop = start + len(rows)
            columns = {name: cells.slice(start, len(rows)) for name, cells in self.columns.items()}
            rejects, contrary = self.rejects, self.contrary_rows
            if not rejects.is_empty():
                rejects = rejects.filter(pl.col("row").is_between(start, stop, closed="left"))
                rejects = rejects.with_columns(row=rows.gather(rejects["row"] - start))
            if not contrary.is_empty():
                contrary = contrary.filter(contrary.is_between(start, stop, closed="left"))
            yield CleanFrame(columns, rejects, contrary)
            start = stop


def feed_text(frame: pl.DataFrame, feed: Feed) -> pl.Series:
    inputs = [_text_of(frame, name) for name in feed.recipe.columns]
    return recipe_text(feed.recipe, inputs, frame.height)


def _text_of(frame: pl.DataFrame, name: str) -> pl.Series:
    """Without its name, which polars would take for a pattern if it is `*` or `^a$`."""
    return column_as_text(frame.get_column(name).alias(""))


def clean_frame(
    label: str,
    frame: pl.DataFrame,
    rows: pl.Series,
    feeds: Mapping[str, Feed],
    dtypes: Mapping[str, pl.DataType],
    memory: Memory,
) -> CleanFrame:
    """`feeds` and `dtypes` are by output column; `rows` numbers the frame's rows in their file."""
    texts = {}
    for name, feed in feeds.items():
        texts[name] = feed_text(frame, feed)
        if feed.recipe.conversion:
            place = label, feed.recipe.columns[0], rows
            texts[name] = convert_or_stop(texts[name], feed.recipe.conversion, *place)
    converted, is_contrary = _converted(texts, feeds, memory)
    columns = {}
    rejects = [pl.DataFrame(schema=CleanFrame.REJECTS_SCHEMA)]
    for name, feed in feeds.items():
        value, reason = converted.get(name) or (texts[name], None)
        value, reason = _checked(feed, value, reason)
        columns[name] = value
        if reason is not None:
            rejects.append(_rejects(name, feed, rows, texts[name], reason))
        if feed.recipe.join == "first":
            rejects += _outranked(name, feed, frame, rows, texts[name])
    for name, typed in _typed(columns, dtypes).items():
        if typed.null_count() > columns[name].null_count():
            is_misfit = typed.is_null() & columns[name].is_not_null()
            why = pl.select(pl.when(is_misfit).then(pl.lit(misfit_reason(typed.dtype))))
            rejects.append(_rejects(name, feeds[name], rows, texts[name], why.to_series()))
        columns[name] = typed
    return CleanFrame(columns, pl.concat(rejects), rows.filter(is_contrary))


type Converted = tuple[pl.Series, pl.Series | None]  # values, and the reasons if there are any


def _converted(
    texts: Mapping[str, pl.Series], feeds: Mapping[str, Feed], memory: Memory
) -> tuple[dict[str, Converted], pl.Series]:
    """Also returns whether each row has a cell that is spelled against its recipe."""
    names = {memory.number(name, feed): name for name, feed in feeds.items() if _is_converted(feed)}
    if not names:
        return {}, pl.Series([False])
    whole_feeds = {i: whole_feed(feeds[name]) for i, name in names.items()}
    frame = pl.DataFrame({f"text{i}": texts[name] for i, name in names.items()})
    frame = frame.with_columns(
        step for i, name in names.items() for step in _shortcut(i, texts[name], whole_feeds[i])
    )
    keys = {i: pl.col(f"key{i}" if f"key{i}" in frame else f"text{i}") for i in names}
    frame = frame.with_columns(
        (pl.when(pl.col(f"quick{i}").is_null()).then(key) if f"quick{i}" in frame else key).alias(
            f"key{i}"
        )
        for i, key in keys.items()
    )
    distinct = frame.select(pl.col(f"key{i}").drop_nulls().unique().implode() for i in whole_feeds)
    numbers = pl.Series(list(names), dtype=pl.UInt32)
    cells = pl.DataFrame({"column": numbers, "text": pl.concat(distinct.get_columns())})
    outcomes = memory.convert(cells.explode("text").drop_nulls(), whole_feeds)
    by_column = outcomes.partition_by("column", as_dict=True)
    steps = [
        step
        for i, name in names.items()
        for step in _put_back(i, frame, by_column.get((i,), outcomes.clear()), feeds[name])
    ]
    result = frame.select(steps)
    converted = {
        name: (result[f"value{i}"], result.get_column(f"reason{i}", default=None))
        for i, name in names.items()
    }
    contrary = outcomes.filter("is_contrary").group_by("column").agg("text")
    checks = [pl.col(f"key{i}").is_in(keys) for i, keys in contrary.iter_rows()]
    return converted, frame.select(pl.any_horizontal(False, *checks)).to_series()


def _is_converted(feed: Feed) -> bool:
    is_cut = feed.recipe.part in ("date", "time")
    return feed.rule.read_as not in (None, "text") or bool(feed.recipe.values) or is_cut


def whole_feed(feed: Feed) -> Feed:
    """A date or a time is cut from a timestamp only once that has been read."""
    if feed.recipe.part in ("date", "time"):
        return replace(feed, rule=Rule(type="datetime", zones=feed.rule.zones))
    return feed


def _shortcut(i: int, texts: pl.Series, feed: Feed) -> Iterator[pl.Expr]:
    """`quick` values, or else the `key` to convert with the `clock` to add to it."""
    text = pl.col(f"text{i}")
    example = max(texts.head(EXAMPLE_ROWS).drop_nulls(), key=len, default="")
    if (quick := quick_number(text, example, feed)) is not None:
        yield quick.alias(f"quick{i}")
    elif split := split_timestamps(text, example, feed):
        yield split.day.alias(f"key{i}")
        yield split.clock.alias(f"clock{i}")


def _put_back(i: int, frame: pl.DataFrame, outcomes: pl.DataFrame, feed: Feed) -> list[pl.Expr]:
    """Each row's `value`, and its `reason` if any has one."""
    key = pl.col(f"key{i}")
    failures = outcomes.drop_nulls("reason")
    if f"quick{i}" in frame and outcomes["value"].null_count() == outcomes.height:
        value = pl.col(f"quick{i}")
    else:
        value = _looked_up(i, frame, outcomes)
    if feed.recipe.part == "date":
        midnight = MIDNIGHT if feed.rule.read_as == "datetime" else ""
        value = value.str.head(DAY_LENGTH) + midnight
    elif feed.recipe.part == "time":
        value = value.str.slice(CLOCK_START).str.replace(ZONE, "")
    if failures.is_empty():
        return [value.alias(f"value{i}")]
    if feed.rule.type == "text":
        has_failed = key.is_in(failures["text"].implode())
        return [pl.when(has_failed).then(f"text{i}").otherwise(value).alias(f"value{i}")]
    reason = key.replace_strict(failures["text"], failures["reason"], default=None)
    return [value.alias(f"value{i}"), reason.alias(f"reason{i}")]


def _looked_up(i: int, frame: pl.DataFrame, outcomes: pl.DataFrame) -> pl.Expr:
    value = pl.col(f"key{i}")
    if not outcomes["text"].equals(outcomes["value"]):
        value = value.replace_strict(outcomes["text"], outcomes["value"], default=None)
    if f"quick{i}" in frame:
        return pl.coalesce(f"quick{i}", value)
    if f"clock{i}" in frame:
        return pl.coalesce(value.str.head(CLOCK_START) + pl.col(f"clock{i}"), value)
    return value


def _checked(feed: Feed, values: pl.Series, reasons: pl.Series | None) -> Converted:
    """Empty the cells that break a constraint. An unsure label is reported, but stays."""
    if not feed.rule.has_constraints:
        return values, reasons
    frame = pl.DataFrame({"value": values}).with_columns(
        pl.col("value").replace("", None), reason=pl.lit(reasons, pl.String)
    )
    value = pl.col("value")
    checks = list(constraint_checks(feed.rule, value, values))
    if feed.rule.required:
        checks.append((value.is_null(), "is required"))
    found = [pl.when(fails).then(pl.lit(why)) for fails, why in checks]
    frame = frame.with_columns(reason=pl.coalesce("reason", *found))
    stays = pl.col("reason").is_null() | value.is_in(list(feed.recipe.unsure))
    return frame.select(pl.when(stays).then(value)).to_series(), frame["reason"]


def _typed(
    columns: Mapping[str, pl.Series], dtypes: Mapping[str, pl.DataType]
) -> dict[str, pl.Series]:
    names = [name for name in columns if dtypes[name] != pl.String]
    frame = pl.DataFrame({str(i): columns[name] for i, name in enumerate(names)})
    typed = frame.select(
        as_type(pl.col(str(i)), dtypes[name]).alias(str(i)) for i, name in enumerate(names)
    )
    return dict(zip(names, typed.get_columns(), strict=True))


def _rejects(
    output: str, feed: Feed, rows: pl.Series, texts: pl.Series, reasons: pl.Series
) -> pl.DataFrame:
    cells = pl.DataFrame({"row": rows, "text": texts, "reason": reasons}).drop_nulls("reason")
    column = pl.lit(" + ".join(feed.recipe.columns) or output)
    return cells.select("row", column.alias("column"), "text", "reason", output=pl.lit(output))


def _outranked(
    output: str, feed: Feed, frame: pl.DataFrame, rows: pl.Series, chosen: pl.Series
) -> Iterator[pl.DataFrame]:
    """Of columns that fill each other's gaps, the cells that disagree with the one taken."""
    for name in feed.recipe.columns[1:]:
        text = _text_of(frame, name)
        differs = present(pl.lit(text)) != chosen
        reason = pl.when(differs).then(pl.lit("differs from the cell that was taken"))
        rejects = _rejects(output, feed, rows, text, pl.select(reason).to_series())
        yield rejects.with_columns(column=pl.lit(name))
