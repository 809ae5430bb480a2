"""Reading cells as dates and times, and writing them as ISO 8601 has them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache

import polars as pl

from varmatch_cli.cleaning.rules import DayOrder, Epoch, Feed, Spelling
from varmatch_cli.lexicon import dates

SEPARATORS = ("/", "-", ".")
MIDNIGHT = "T00:00:00"
DAY_LENGTH = len("2000-01-01")
CLOCK_START = len("2000-01-01T")
DAY_SECONDS = 86_400
# The second since 1970 at which each count starts, and the seconds in one of its steps. A
# spreadsheet's starts two days early, because it counts from 1 and has a 29 February 1900.
EPOCHS: dict[Epoch, tuple[float, float]] = {
    "1900": (datetime(1899, 12, 30, tzinfo=UTC).timestamp(), DAY_SECONDS),
    "1904": (datetime(1904, 1, 1, tzinfo=UTC).timestamp(), DAY_SECONDS),
    "seconds": (0, 1),
    "milliseconds": (0, 1e-3),
    "microseconds": (0, 1e-6),
}
# Outside these a number is more likely a year, or a 0 that stands for no date.
_COUNT_RANGES: dict[Epoch, tuple[float, float]] = {
    "1900": (3e3, 1e5),
    "1904": (3e3, 1e5),
    "seconds": (1e7, 1e10),
    "milliseconds": (1e10, 1e13),
    "microseconds": (1e13, 1e16),
}


def read_moments(cells: pl.DataFrame) -> pl.DataFrame:
    """Keep the cells whose `clean` text is written like a date, and add its parts.

    Besides the grammar's, they are the `separator`, the order that its form has `stated`, and
    whether it is a real day in each order: `is_dmy`, `is_mdy` and `is_ymd`.
    """
    clean = pl.col("clean")
    is_short = clean.str.len_bytes().is_between(6, dates.MAX_DATE_BYTES)
    cells = cells.filter(is_short & clean.str.contains("[0-9]{2}"))
    cells = cells.filter(~clean.str.contains(r"^-?[0-9]*[.,][0-9]+$|^[0-9]{1,7}$"))
    lower = dates.spelled_out(clean.str.to_lowercase().str.replace_all(r"\s+", " "))
    parts = dates.read_date_parts(cells.with_columns(lower=lower))
    mark, next_mark = pl.col("mark").str.strip_chars(), pl.col("next_mark").str.strip_chars()
    is_asian = mark.is_in(["年", "년"])
    has_word = pl.col("month_at").is_not_null()
    is_even = (mark == next_mark) & (mark.is_in(SEPARATORS) | (pl.col("a_digits") == 4))
    stated = pl.when(is_asian).then(pl.lit("ymd")).otherwise(dates.stated_order())
    # `Apr 15 - 18` is four days, and not one in 2018.
    is_range = (pl.col("c_digits") < 4) & (next_mark != mark) & next_mark.is_in(["-", "/"])
    return parts.filter((has_word & ~is_range) | is_asian | is_even).with_columns(
        *(_is_day(order).alias(f"is_{order}") for order in ("dmy", "mdy", "ymd")),
        separator=mark,
        stated=stated,
    )


@cache
def _is_day(order: str) -> pl.Expr:
    year_digits = pl.col("a_digits" if order == "ymd" else "c_digits")
    day_digits = pl.col("c_digits" if order == "ymd" else "a_digits")
    has_year = (year_digits == 2) | (pl.col("a" if order == "ymd" else "c") >= 1000)
    is_real = dates.is_real_day(*dates.year_month_day(pl.lit(order)))
    return is_real & has_year & ((day_digits < 4) | (pl.col("month_at") == "a").fill_null(False))


def order_for(spelling: Spelling, separator: str) -> DayOrder | None:
    if isinstance(spelling.day_order, dict):
        return next((o for mark, o in spelling.day_order.items() if mark == separator), None)
    return spelling.day_order


def write_moments(parts: pl.DataFrame, feeds: Mapping[int, Feed]) -> pl.DataFrame:
    """`column`, `text`, `value`, `reason` and `is_contrary`, from `read_moments`."""
    keys = ["column", "separator"]
    settings = [
        (column, mark, order_for(recipe, mark), recipe.last_year or dates.LAST_SHORT_YEAR)
        for column, mark in parts.select(keys).unique().iter_rows()
        for recipe in [feeds[column].recipe]
    ]
    schema = [*parts.select(keys).schema.items(), ("given", pl.String()), ("last_year", pl.Int32())]
    parts = parts.join(pl.DataFrame(settings, schema, orient="row"), on=keys)
    given, is_dmy, is_mdy = pl.col("given"), pl.col("is_dmy"), pl.col("is_mdy")
    chosen = (
        pl.when((given == "ymd") & pl.col("is_ymd") & (pl.col("stated").ne_missing("mdy")))
        .then(given)
        .when(pl.col("stated").is_not_null())
        .then("stated")
        .when(~is_mdy | (pl.col("a") == pl.col("b")))
        .then(pl.lit("dmy"))
        .when(~is_dmy)
        .then(pl.lit("mdy"))
        .when(given != "ymd")
        .then(given)
    )
    parts = parts.with_columns(order=chosen)
    order = pl.col("order")
    parts = parts.with_columns(dates.year_month_day(order, pl.col("last_year")))
    fits = pl.when(order == "dmy").then(is_dmy).when(order == "mdy").then(is_mdy)
    is_real = dates.is_real_day(pl.col("year"), pl.col("month"), pl.col("day"))
    reason = (
        pl.when(order.is_null())
        .then(pl.lit("could have the day or the month first"))
        .when(~(fits.otherwise("is_ymd") & is_real))
        .then(pl.lit("is no day of the calendar"))
        .when(~_is_real_time())
        .then(pl.lit("is no time of day"))
    )
    day = pl.format("{}-{}-{}", "year", dates.two_digits("month"), dates.two_digits("day"))
    is_open = pl.col("stated").is_null() & (is_dmy | is_mdy)
    is_contrary = is_open & (is_dmy != is_mdy) & order.ne_missing(given)
    return parts.select(
        "column",
        "text",
        value=day + "T" + _clock() + _zone(),
        reason=reason,
        is_contrary=is_contrary,
    )


def _is_real_time() -> pl.Expr:
    limits = (pl.col("hour") < 24, pl.col("minute") < 60, pl.col("second") < 60)
    return pl.all_horizontal(within.fill_null(True) for within in limits)


@cache
def _clock() -> pl.Expr:
    fraction = pl.col("fraction")
    shown = pl.when(fraction.str.contains("[1-9]")).then("." + fraction).otherwise(pl.lit(""))
    return pl.format("{}:{}:{}", *map(dates.two_digits, ["hour", "minute", "second"])) + shown


@cache
def _zone() -> pl.Expr:
    zone = pl.col("zone").replace(dates.ZONES).str.strip_chars_start("utcgm")
    zone = zone.str.replace(r"^([-+])([0-9])(:|$|[0-9]{2}$)", "${1}0$2$3")
    zone = zone.str.replace(r"^(.[0-9]{2})$", "${1}00").str.replace(r"^(...)([0-9]{2})$", "$1:$2")
    return zone.replace({"+00:00": "Z", "-00:00": "Z"}).fill_null("")


def write_times(cells: pl.DataFrame) -> pl.DataFrame:
    """`column`, `text` and `value` of the cells that are a time of day without a zone."""
    lower = dates.spelled_out(" " + pl.col("clean").str.to_lowercase())
    groups = lower.str.extract_groups(f"^ {dates.TIME}$").struct.unnest()
    parts = cells.with_columns(groups).drop_nulls("hour").with_columns(dates.time_parts())
    times = parts.filter(_is_real_time() & pl.col("zone").is_null())
    return times.select("column", "text", value=_clock())


def counted_seconds(count: float, epoch: Epoch) -> float | None:
    """Seconds since 1970, if a count of this size can be a date."""
    low, high = _COUNT_RANGES[epoch]
    start, step = EPOCHS[epoch]
    return start + count * step if low <= abs(count) < high else None


def write_counts(cells: pl.DataFrame, epoch: Epoch, zone: str) -> pl.DataFrame:
    """`column`, `text` and `value` of the cells that are spreadsheet serials or epoch times."""
    count = pl.col("clean").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    start, step = EPOCHS[epoch]
    is_serial = step == DAY_SECONDS
    size = count if is_serial else count.abs()
    cells = cells.filter(size.is_between(*_COUNT_RANGES[epoch], closed="left"))
    if is_serial:  # its fraction is a time that has been rounded
        microseconds = (start + count * step).round() * 1e6
    else:
        microseconds = (count * round(step * 1e6)).round()
    moment = microseconds.cast(pl.Int64).cast(pl.Datetime("us"))
    written = moment.dt.to_string("%Y-%m-%dT%H:%M:%S%.f") + ("" if is_serial else zone)
    return cells.select("column", "text", value=written)
