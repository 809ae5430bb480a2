"""Reading cells as what they are: missing, a number, a date or text.

Each gets one canonical spelling, so that `1.234,50` and `1234.5` are the same value.
"""

from enum import IntEnum

import polars as pl

from varmatch_cli.lexicon import dates, numbers
from varmatch_cli.lexicon.spellings import is_missing

MAX_CHARACTERS = 300
MAX_TYPED_BYTES = 48  # a longer cell is text, whatever digits it has
# Scores and version numbers are written like dates too, but many of them are no days.
MIN_REAL_DAYS = 0.9
# One or two unknown words in a date's place, as in `Week 3 2024`, are not worth loading Babel for.
MIN_FOREIGN_WORDS = 3


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    DATE = 2
    TEXT_WITH_NUMBER = 3  # `7 mph`, or a code such as `0870`


def read_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Add `text`, `key`, `number` and `kind` to distinct (`column`, `raw`) cells, in order.

    `text` is the canonical spelling, or null for a missing value. Equal values share a `key`.
    """
    clean = pl.col("raw").str.slice(0, MAX_CHARACTERS).str.normalize("NFKC")
    clean = clean.str.strip_chars(' \t\r\n"')
    cells = cells.with_columns(clean=clean).with_row_index("place")
    cells = cells.with_columns(
        lower=pl.col("clean").str.to_lowercase(),
        plain=pl.col("clean").cast(pl.Float64, strict=False),
    )
    cells = _with_compact_dates_spelled_out(cells)
    lower, plain = pl.col("lower"), pl.col("plain")
    is_plain = plain.is_finite().fill_null(False)
    # Only the few cells that need it go through the slower patterns.
    has_digit = cells.filter(
        is_plain | ((lower.str.len_bytes() < MAX_TYPED_BYTES) & lower.str.contains("[0-9]"))
    )
    typed = _numbers(has_digit, is_plain)
    others = has_digit.join(typed, on="place", how="anti")
    days = _dates(others)
    others = others.join(days, on="place", how="anti")
    typed = pl.concat([typed, days, _embedded_numbers(others)])

    is_flag = lower.is_in(["true", "false"])
    spelled = pl.when(is_flag).then(lower).otherwise("clean")
    text = pl.when(~is_missing(cells)).then(pl.coalesce("text", spelled))
    return cells.join(typed, on="place", how="left", maintain_order="left").select(
        "column",
        "number",
        text=text,
        key=pl.coalesce("key", lower.str.replace_all(" ", "", literal=True)),
        kind=pl.col("kind").fill_null(Kind.TEXT.value),
    )


def _with_compact_dates_spelled_out(cells: pl.DataFrame) -> pl.DataFrame:
    """20240131 is a date in a column where every number is one."""
    plain = pl.col("plain")
    in_range = plain.is_between(19000101, 20991231)
    is_day = (
        in_range
        & (plain % 100).is_in([*map(float, range(1, 32))])
        & (plain // 100 % 100).is_between(1, 12)
    )
    suspects = cells.filter(pl.col("column").is_in(cells.filter(in_range)["column"].implode()))
    days = suspects.filter(is_day & (is_day | plain.is_nan()).all().over("column"))
    if days.is_empty():
        return cells
    spelled = days["plain"].cast(pl.Int64).cast(pl.String).str.replace("(....)(..)", "$1-$2-")
    changes = {"clean": spelled, "lower": spelled, "plain": None}
    return cells.with_columns(
        cells[name].clone().scatter(days["place"], new) for name, new in changes.items()
    )


def _typed(
    cells: pl.DataFrame, kind: Kind, number: pl.Expr, text: pl.Expr, key: pl.Expr
) -> pl.DataFrame:
    return cells.select(
        "place", number=number, text=text, key=key, kind=pl.lit(kind.value, pl.Int8)
    ).filter(pl.col("number").is_finite())


def _numbers(cells: pl.DataFrame, is_plain: pl.Expr) -> pl.DataFrame:
    clean = pl.col("clean")
    is_written = clean.str.contains(numbers.number_pattern(*numbers.DECIMAL_MARKS))
    cells = cells.filter((is_plain | is_written) & ~clean.str.contains(numbers.CODE))
    uses_comma = pl.col("column").is_in(_comma_columns(cells).implode())
    cells = cells.with_columns(written=pl.when(~is_plain | uses_comma).then(clean))
    written = pl.col("written")
    digits = numbers.plain_digits(written.str.extract(numbers.DIGIT_RUN, 0), uses_comma)
    size = digits.cast(pl.Float64, strict=False)
    sign = pl.when(written.str.contains(numbers.NEGATIVE)).then(-1.0).otherwise(1.0)
    number = pl.when(written.is_null()).then("plain").otherwise(sign * size)
    cells = cells.with_columns(number=number).with_columns(
        key=pl.col("number").cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    )
    affix = written.str.extract(numbers.COMMON_AFFIXES, 0).fill_null("")
    return _typed(cells, Kind.NUMBER, pl.col("number"), pl.col("key") + affix, pl.col("key"))


def _comma_columns(cells: pl.DataFrame) -> pl.Series:
    """`1.234` and `1,234` are ambiguous alone, so the rest of the column decides."""
    clean = pl.col("clean")
    suspects = cells.filter(pl.col("plain").is_null() & clean.str.contains(r",|\..*\."))["column"]
    if suspects.is_empty():
        return suspects
    votes = cells.filter(pl.col("column").is_in(suspects.implode())).select(
        "column", comma=numbers.needs_mark(clean, ","), point=numbers.needs_mark(clean, ".")
    )
    return votes.group_by("column").sum().filter(pl.col("comma") > pl.col("point"))["column"]


def _dates(cells: pl.DataFrame) -> pl.DataFrame:
    parts = dates.read_date_parts(cells.select("place", "column", "lower"), MIN_FOREIGN_WORDS)
    if parts.is_empty():
        return _embedded_numbers(cells.clear())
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
    return _typed(parts, Kind.DATE, in_years, pl.col("key"), pl.col("key"))


def _embedded_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("clean").str.extract(r"(?:^-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", 0)
    number = first.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    nothing = pl.lit(None, pl.String)
    return _typed(cells, Kind.TEXT_WITH_NUMBER, number, nothing, nothing)
