"""Reading cells as what they are: missing, a number, a date or text.

Each gets one canonical spelling, so that `1.234,50` and `1234.5` are the same value.
"""

from enum import IntEnum

import numpy as np
import polars as pl

from varmatch_cli.lexicon import dates, numbers
from varmatch_cli.lexicon.spellings import is_missing

MAX_CHARACTERS = 300
MAX_TYPED_BYTES = 48  # a longer cell is text, whatever digits it has
# Scores and version numbers are written like dates too, but many of them are no days.
MIN_REAL_DAYS = 0.9
# One or two unknown words in a date's place, as in `Week 3 2024`, are not worth loading Babel for.
MIN_FOREIGN_WORDS = 3

_IS_PLAIN = pl.col("plain").is_finite().fill_null(False)  # a number as programs write it


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    DATE = 2
    TEXT_WITH_NUMBER = 3  # `7 mph`, or a code such as `0870`


def read_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Add `text`, `key`, `number` and `kind` to distinct (`column`, `raw`) cells, in order.

    `text` is the canonical spelling, or null for a missing value. Equal values share a `key`.
    """
    cells = cells.select("column", clean=_cleaned(cells["raw"])).with_row_index("place")
    cells = cells.with_columns(
        lower=pl.col("clean").str.to_lowercase(),
        plain=pl.col("clean").cast(pl.Float64, strict=False),
    )
    cells = _with_compact_dates_spelled_out(cells)
    lower = pl.col("lower")
    # Each grammar sees only the cells that the ones before it have left.
    others = cells.filter(
        _IS_PLAIN | ((lower.str.len_bytes() < MAX_TYPED_BYTES) & lower.str.contains("[0-9]"))
    )
    kind = np.full(cells.height, Kind.TEXT, np.int8)
    number = np.full(cells.height, np.nan)
    is_flag = lower.is_in(["true", "false"])
    text, key = cells.select(
        text=pl.when(is_flag).then(lower).otherwise("clean"),
        key=lower.str.replace_all(" ", "", literal=True),
    )
    for its_kind, read in _GRAMMARS:
        if others.is_empty() or (typed := read(others)).is_empty():
            continue
        typed = typed.filter(pl.col("number").is_finite())
        places = typed["place"].to_numpy()
        kind[places] = its_kind
        number[places] = typed["number"]
        if its_kind != Kind.TEXT_WITH_NUMBER:
            text.scatter(places, typed["text"])
            key.scatter(places, typed["key"])
            others = others.filter(kind[others["place"]] == Kind.TEXT)
    present = pl.when(~is_missing(cells)).then(text)
    return cells.select("column", number=number, text=present, key=key, kind=kind)


def _cleaned(raw: pl.Series) -> pl.Series:
    text = raw.str.slice(0, MAX_CHARACTERS)
    # Normalising is slow, and leaves ASCII as it is.
    foreign = (text.str.len_bytes() != text.str.len_chars()).arg_true()
    if len(foreign):
        text.scatter(foreign, text.gather(foreign).str.normalize("NFKC"))
    return text.str.strip_chars(' \t\r\n"')


def _with_compact_dates_spelled_out(cells: pl.DataFrame) -> pl.DataFrame:
    """20240131 is a date in a column where every number is one."""
    plain = pl.col("plain")
    in_range = plain.is_between(19000101, 20991231)
    columns = cells.filter(in_range)["column"]
    if columns.is_empty():
        return cells
    is_day = (
        in_range
        & (plain % 100).is_in([*map(float, range(1, 32))])
        & (plain // 100 % 100).is_between(1, 12)
    )
    suspects = cells.filter(pl.col("column").is_in(columns.implode()))
    days = suspects.filter(is_day & (is_day | plain.is_nan()).all().over("column"))
    if days.is_empty():
        return cells
    spelled = days["plain"].cast(pl.Int64).cast(pl.String).str.replace("(....)(..)", "$1-$2-")
    changes = {"clean": spelled, "lower": spelled, "plain": None}
    return cells.with_columns(
        cells[name].clone().scatter(days["place"], new) for name, new in changes.items()
    )


def _numbers(cells: pl.DataFrame) -> pl.DataFrame:
    clean = pl.col("clean")
    cells = cells.filter(~clean.str.contains(numbers.CODE))
    plain, others = cells.filter(_IS_PLAIN), cells.filter(~_IS_PLAIN)
    written = others.filter(clean.str.contains(numbers.number_pattern(*numbers.DECIMAL_MARKS)))
    found = plain.select("place", number="plain", affix=pl.lit(""))
    if not written.is_empty():
        uses_comma = pl.col("column").is_in(_comma_columns(plain, written).implode())
        written = pl.concat([written, plain.filter(uses_comma)])
        digits = numbers.plain_digits(clean.str.extract(numbers.DIGIT_RUN, 0), uses_comma)
        sign = pl.when(clean.str.contains(numbers.NEGATIVE)).then(-1.0).otherwise(1.0)
        written = written.select(
            "place",
            number=sign * digits.cast(pl.Float64, strict=False),
            affix=clean.str.extract(numbers.COMMON_AFFIXES, 0).fill_null(""),
        )
        found = pl.concat([found.filter(plain.select(~uses_comma).to_series()), written])
    found = found.with_columns(
        key=pl.col("number").cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    )
    return found.with_columns(text=pl.col("key") + pl.col("affix"))


def _comma_columns(plain: pl.DataFrame, written: pl.DataFrame) -> pl.Series:
    """`1.234` and `1,234` are ambiguous alone, so the rest of the column decides."""
    clean = pl.col("clean")
    suspects = written.filter(pl.col("plain").is_null() & clean.str.contains(r",|\..*\."))["column"]
    if suspects.is_empty():
        return suspects
    voters = pl.concat([plain, written]).filter(pl.col("column").is_in(suspects.implode()))
    votes = voters.select(
        "column", comma=numbers.needs_mark(clean, ","), point=numbers.needs_mark(clean, ".")
    )
    return votes.group_by("column").sum().filter(pl.col("comma") > pl.col("point"))["column"]


def _dates(cells: pl.DataFrame) -> pl.DataFrame:
    cells = cells.select("place", "column", "lower").filter(
        pl.col("lower").str.contains(dates.DATE)
    )
    if cells.is_empty():
        return cells
    parts = dates.read_date_parts(cells, MIN_FOREIGN_WORDS)
    # A day over 12 anywhere settles the column's order. Failing that, slashes mean month first.
    said_day_first = pl.col("a").is_between(13, 31).any().over("column")
    said_month_first = (pl.col("b") > 12).any().over("column")
    has_slash = pl.col("lower").str.contains("/", literal=True)
    is_day_first = said_day_first | ~(said_month_first | has_slash)
    habit = pl.when(is_day_first).then(pl.lit("dmy")).otherwise(pl.lit("mdy"))
    parts = parts.with_columns(order=dates.stated_order().fill_null(habit))
    parts = parts.with_columns(dates.year_month_day(pl.col("order")))
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    is_real = dates.is_real_day(year, month, day)
    parts = parts.filter(is_real & (is_real.mean().over("column") > MIN_REAL_DAYS))

    padded = map(dates.two_digits, ["month", "day", "hour", "minute", "second"])
    stamp = pl.format("{}-{}-{} {}:{}:{}", year, *padded)
    parts = parts.with_columns(key=stamp.str.strip_suffix(" 00:00:00"))
    in_years = year + (month - 1 + (day - 1 + pl.col("hour").fill_null(0) / 24) / 31) / 12
    return parts.select("place", "key", text="key", number=in_years)


def _embedded_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("clean").str.extract(r"(?:^-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", 0)
    number = first.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    return cells.select("place", number=number)


# Each gives the `place` and `number` of the cells that it reads, and any new `text` and `key`.
_GRAMMARS = (
    (Kind.NUMBER, _numbers),
    (Kind.DATE, _dates),
    (Kind.TEXT_WITH_NUMBER, _embedded_numbers),
)
