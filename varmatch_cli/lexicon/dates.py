"""The grammar of dates and times, for lower-case text.

Its patterns mean the same to polars and to Python's `re`.
"""

from functools import cache

import polars as pl

from varmatch_cli.lexicon.calendar_words import (
    COMMON_MONTHS,
    ENGLISH_WEEKDAY,
    is_weekday,
    month_numbers,
)

LAST_SHORT_YEAR = 2049  # unless a column shows otherwise, 49 is 2049 and 50 is 1950
MAX_DATE_BYTES = 80
MAX_MONTH_WORDS = 36  # twelve months, in three spellings

# Abbreviations that name one zone. CST, IST and BST each name several.
ZONES = {
    **dict.fromkeys(["z", "utc", "gmt"], "Z"),
    **{"est": "-05:00", "edt": "-04:00", "cdt": "-05:00", "mst": "-07:00", "mdt": "-06:00"},
    **{"pst": "-08:00", "pdt": "-07:00", "cet": "+01:00", "cest": "+02:00", "mez": "+01:00"},
    **{"mesz": "+02:00", "eet": "+02:00", "eest": "+03:00", "msk": "+03:00", "jst": "+09:00"},
    **{"kst": "+09:00", "aest": "+10:00", "aedt": "+11:00"},
}

_LETTER = r"[^ -@\[-`{-~’年月日년월일]"  # cheaper to compile than Unicode's class of letters
_BETWEEN = r"(?:st|nd|rd|th|er|º|°)?(?: del? | of | d['’]|[-/., '’年月년월]+)"
_OFFSET = r"[-+][0-9]{1,2}(?::?[0-9]{2})?"
TIME = (
    r"(?P<hour>[0-9]{1,2})[:.h](?P<minute>[0-9]{2})"
    r"(?:[:.](?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]+))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|uhr|h)?"
    rf" ?(?P<zone>(?:utc|gmt)?{_OFFSET}|{'|'.join(ZONES)})?"
)
DATE = (
    rf"^(?:(?P<weekday>{_LETTER}{{2,}}(?:-feira)?)[., ]+)?"
    rf"(?P<a>[0-9]{{4}}|[0-9]{{1,2}}|{_LETTER}{{3,}})(?P<mark>{_BETWEEN})"
    rf"(?P<b>[0-9]{{1,2}}|{_LETTER}{{3,}})(?P<next_mark>{_BETWEEN})"
    r"(?P<c>[0-9]{4}|[0-9]{1,2})(?:[日일.]| ?(?:г|р|r|года|року)\.?)?"
    rf"(?:(?:,? (?:at|um|à|às|a las|alle|om|kl\.?|klo|в|-) |[ t,:_]+){TIME})?$"
)
# Forms that programs write, and how the grammar would have them.
_REWRITES = {
    r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})$": "$1-$2-$3",
    r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})[ t_;]?([0-9]{2}):?([0-9]{2}):?([0-9]{2})(z?)$": (
        "$1-$2-$3 $4:$5:$6$7"
    ),
    r"^([0-9]{1,2})([a-z]{3})([0-9]{4}|[0-9]{2})\b": "$1 $2 $3",
    r"^([a-z]{3} [a-z]{3} +[0-9]{1,2}) ([0-9:]{8}(?: \S+)?) ([0-9]{4})$": "$1 $3 $2",
    r"^([0-9]{1,2} \S+ [0-9]{4}) (\p{Latin}{4,})$": "$2 $1",  # the weekday comes last in Turkish
    r"([日일]) ?\(?[月火水木金土日월화수목금토일](?:曜日|요일)?\)?": "$1",
    r"\. de ": " de ",
    r" ([0-9]{1,2}) ?([ap]m)$": " $1:00$2",
}


def spelled_out(lower: pl.Expr) -> pl.Expr:
    """20240131, 31JAN2024 and C's `Wed Jan 31 12:00:00 2024` as the grammar reads them."""
    for pattern, replacement in _REWRITES.items():
        lower = lower.str.replace(pattern, replacement)
    return lower


def read_date_parts(cells: pl.DataFrame, min_foreign_words: int = 1) -> pl.DataFrame:
    """Keep the (`column`, `lower`) cells that are written like dates, and add their parts.

    `a`, `b` and `c` are the three numbers as written, with `a_digits` and `c_digits` for their
    lengths. `month_at` is "a" or "b" where the month is a word. `mark` and `next_mark` stand
    between them, and `time_parts` describes the rest. Babel is asked only about columns with at
    least `min_foreign_words` words that are no common name of a month.
    """
    lower = pl.col("lower")
    cells = cells.filter(lower.str.contains(DATE))
    cells = cells.with_columns(lower.str.extract_groups(DATE).struct.unnest())
    a, b = pl.col("a"), pl.col("b")
    month_at = (
        pl.when(a.str.contains("^[^0-9]"))
        .then(pl.lit("a"))
        .when(b.str.contains("^[^0-9]"))
        .then(pl.lit("b"))
    )
    cells = cells.with_columns(
        *time_parts(),
        pl.col("a", "b", "c").cast(pl.Int32, strict=False),
        a_digits=a.str.len_bytes(),
        c_digits=pl.col("c").str.len_bytes(),
        month_at=month_at,
        word=pl.when(month_at == "a").then(a).when(month_at == "b").then(b),
    )
    if cells["word"].null_count() < cells.height:
        cells = _with_named_months(cells, min_foreign_words)
    if cells["weekday"].null_count() < cells.height:
        cells = _without_false_weekdays(cells, min_foreign_words)
    return cells.drop("word", "weekday")


def _with_named_months(cells: pl.DataFrame, min_foreign_words: int) -> pl.DataFrame:
    named = []
    by_column = cells.drop_nulls("word").group_by("column").agg(pl.col("word").unique())
    for column, words in by_column.iter_rows():
        foreign = [word for word in words if word not in COMMON_MONTHS]
        if not min_foreign_words <= len(foreign) <= MAX_MONTH_WORDS:
            words = [word for word in words if word in COMMON_MONTHS]
        named += [(column, word, month) for word, month in month_numbers(words).items()]
    schema = pl.Schema({"column": cells.schema["column"], "word": pl.String(), "named": pl.Int32()})
    months = pl.DataFrame(named, schema, orient="row")
    cells = cells.join(months, on=["column", "word"], how="left", maintain_order="left")
    cells = cells.with_columns(
        pl.when(pl.col("month_at") == part).then("named").otherwise(part).alias(part)
        for part in "ab"
    )
    return cells.drop("named").drop_nulls(["a", "b"])


def _without_false_weekdays(cells: pl.DataFrame, min_foreign_words: int) -> pl.DataFrame:
    """`Monday 1/2/2020` is a date, but `before 1/2/2020` is not."""
    weekday = pl.col("weekday")
    is_known = weekday.is_null() | weekday.str.contains(ENGLISH_WEEKDAY)
    foreign = cells.filter(~is_known)["weekday"].unique()
    if len(foreign) >= min_foreign_words:
        is_known |= weekday.is_in(list(filter(is_weekday, foreign)))
    return cells.filter(is_known)


def time_parts() -> list[pl.Expr]:
    """From the groups of `TIME`: `hour` of 24, `minute` and `second`, null without a time."""
    hour, half = pl.col("hour").cast(pl.Int32), pl.col("half")
    afternoon = pl.when(half == "p").then(12).otherwise(0)
    return [
        pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + afternoon),
        pl.col("minute", "second").cast(pl.Int32),
    ]


@cache
def stated_order() -> pl.Expr:
    """The order that a date's form gives away, such as "ymd"; null for the likes of 01/02/03."""
    month_at = pl.col("month_at")
    return (
        pl.when(month_at == "a")
        .then(pl.lit("mdy"))
        .when(pl.col("a") > 31)
        .then(pl.lit("ymd"))
        .when(month_at == "b")
        .then(pl.lit("dmy"))
    )


def year_month_day(
    order: pl.Expr, last_short_year: pl.Expr | int = LAST_SHORT_YEAR
) -> list[pl.Expr]:
    """`year`, `month` and `day`. A year of two digits is the latest that the limit allows."""
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year = pl.when(order == "ymd").then(a).otherwise(c)
    in_window = last_short_year - (last_short_year - year) % 100
    return [
        pl.when(year >= 100).then(year).otherwise(in_window).alias("year"),
        pl.when(order == "mdy").then(a).otherwise(b).alias("month"),
        pl.when(order == "ymd").then(c).when(order == "dmy").then(a).otherwise(b).alias("day"),
    ]


def is_real_day(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    is_leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    last_day = (
        pl.when(month == 2)
        .then(pl.when(is_leap).then(29).otherwise(28))
        .when(month.is_in([4, 6, 9, 11]))
        .then(30)
        .otherwise(31)
    )
    return year.is_between(1000, 9999) & month.is_between(1, 12) & day.is_between(1, last_day)


def two_digits(name: str) -> pl.Expr:
    return pl.col(name).fill_null(0).cast(pl.String).str.zfill(2)
