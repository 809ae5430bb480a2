"""Reading cells as what they are: missing, a number, a date or text.

Each gets one canonical spelling, so that `1.234,50` and `1234.5` are the same value.
"""

from enum import IntEnum

import polars as pl

from varmatch_cli.lexicon.spellings import MISSING, MONTHS

MAX_CHARACTERS = 300


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    DATE = 2
    TEXT_WITH_NUMBER = 3  # `7 mph`, or a code such as `0870`


_CURRENCY = r"[$€£¥₹₽₩]|US\$|R\$|USD|EUR|GBP|CHF"
_GROUPED = (
    r"[0-9]{1,3}(?:[ .'’][0-9]{3})+(?:,[0-9]+)?"
    r"|[0-9]{1,3}(?:,[0-9]{2})*(?:[ ,'’][0-9]{3})+(?:\.[0-9]+)?"
    r"|[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?"
)
_WRITTEN_NUMBER = (
    rf"^\(?[-+−]? ?(?:{_CURRENCY})? ?[-−(]?(?:{_GROUPED})\)? ?(?:{_CURRENCY}|%)?[-)]?$"
)
_DECIMAL_COMMA = (
    r"[0-9],(?:[0-9]{1,2}|[0-9]{4,})(?:[^0-9,]|$)|\.[0-9]{3}[,.]|(?:^-?0|[0-9]{4}),[0-9]"
)
_DECIMAL_POINT = r"\.(?:[0-9]{1,2}|[0-9]{4,})(?:[^0-9]|$)|,[0-9]{3}[,.]|(?:^-?0|[0-9]{4})\.[0-9]"
_CODE = r"^(?:0[0-9]+|\+[0-9]{7,}|[0-9]{16,}|0[0-9][0-9 .]*)$"

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_BETWEEN = r"(?:st|nd|rd|th)?(?: de |[-/., 年月]+)"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
    rf"(?<a>[0-9]{{4}}|[0-9]{{1,2}}|{_MONTH}){_BETWEEN}(?<b>[0-9]{{1,2}}|{_MONTH}){_BETWEEN}"
    r"(?<c>[0-9]{4}|[0-9]{1,2})日?"
    r"(?:[ t,]+(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:\.[0-9]+)?)?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt|[-+][0-9:]{2,5})?)?$"
)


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
        is_plain | ((lower.str.len_bytes() < 48) & lower.str.contains("[0-9]"))
    )
    typed = _numbers(has_digit, is_plain)
    others = has_digit.join(typed, on="place", how="anti")
    dates = _dates(others)
    others = others.join(dates, on="place", how="anti")
    typed = pl.concat([typed, dates, _embedded_numbers(others)])

    is_flag = lower.is_in(["true", "false"])
    spelled = pl.when(is_flag).then(lower).otherwise("clean")
    text = pl.when(~_is_missing(cells)).then(pl.coalesce("text", spelled))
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
    dates = suspects.filter(is_day & (is_day | plain.is_nan()).all().over("column"))
    if dates.is_empty():
        return cells
    spelled = dates["plain"].cast(pl.Int64).cast(pl.String).str.replace("(....)(..)", "$1-$2-")
    changes = {"clean": spelled, "lower": spelled, "plain": None}
    return cells.with_columns(
        cells[name].clone().scatter(dates["place"], new) for name, new in changes.items()
    )


def _is_missing(cells: pl.DataFrame) -> pl.Expr:
    """`NA` among two-letter codes is Namibia, North America or sodium's symbol: a value."""
    clean, is_missing = pl.col("clean"), pl.col("lower").is_in(list(MISSING))
    suspects = cells.filter(clean == "NA")["column"]
    if suspects.is_empty():
        return is_missing
    present = cells.filter(pl.col("column").is_in(suspects.implode()) & ~is_missing)
    shares = present.group_by("column").agg(share=clean.str.contains("^[A-Z]{2}$").mean())
    codes = shares.filter(pl.col("share") > 0.7)["column"]
    return is_missing & ~((clean == "NA") & pl.col("column").is_in(codes.implode()))


def _typed(
    cells: pl.DataFrame, kind: Kind, number: pl.Expr, text: pl.Expr, key: pl.Expr
) -> pl.DataFrame:
    return cells.select(
        "place", number=number, text=text, key=key, kind=pl.lit(kind.value, pl.Int8)
    ).filter(pl.col("number").is_finite())


def _numbers(cells: pl.DataFrame, is_plain: pl.Expr) -> pl.DataFrame:
    clean = pl.col("clean")
    cells = cells.filter(
        (is_plain | clean.str.contains(_WRITTEN_NUMBER)) & ~clean.str.contains(_CODE)
    )
    # `1.234` and `1,234` are ambiguous alone, so the rest of the column decides.
    doubtful = cells.filter(~is_plain & clean.str.contains(_DECIMAL_COMMA))["column"]
    votes = clean.str.contains(_DECIMAL_COMMA).sum() > clean.str.contains(_DECIMAL_POINT).sum()
    comma_columns = (
        cells.filter(pl.col("column").is_in(doubtful.implode())).group_by("column").agg(comma=votes)
    ).filter("comma")["column"]
    uses_comma = pl.col("column").is_in(comma_columns.implode())

    written: pl.Expr = pl.when(~is_plain | uses_comma).then(clean)
    digits = written.str.extract(r"[.,]?[0-9](?:[0-9 .,'’]*[0-9])?(?:[eE][-+]?[0-9]+)?", 0)
    cells = cells.with_columns(written=written, digits=digits.str.replace_all("[ '’]", ""))
    written, digits = pl.col("written"), pl.col("digits")
    from_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    from_point = digits.str.replace_all(",", "", literal=True)
    size = pl.when(uses_comma).then(from_comma).otherwise(from_point).cast(pl.Float64, strict=False)
    sign = pl.when(written.str.contains(r"^[^0-9]*[-−(]|-$")).then(-1.0).otherwise(1.0)
    number = pl.when(written.is_null()).then("plain").otherwise(sign * size)
    cells = cells.with_columns(number=number).with_columns(
        key=pl.col("number").cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    )
    mark = written.str.extract(f"{_CURRENCY}|%", 0).fill_null("")
    return _typed(cells, Kind.NUMBER, pl.col("number"), pl.col("key") + mark, pl.col("key"))


def _dates(cells: pl.DataFrame) -> pl.DataFrame:
    lower = pl.col("lower")
    cells = cells.filter(lower.str.contains(_DATE))
    if cells.is_empty():
        return _embedded_numbers(cells)
    cells = cells.select(
        "place", "column", "lower", lower.str.extract_groups(_DATE).struct.unnest()
    )

    def part(name: str) -> pl.Expr:
        month = pl.col(name).replace_strict(MONTHS, default=None, return_dtype=pl.Int32)
        return pl.coalesce(pl.col(name).cast(pl.Int32, strict=False), month)

    cells = cells.with_columns(
        *map(part, ["a", "b", "c"]),
        pl.col("hour", "minute", "second").cast(pl.Int32).fill_null(0),
        a_is_month=pl.col("a").str.contains("^[^0-9]"),
        b_is_month=pl.col("b").str.contains("^[^0-9]"),
    )
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year_first = a > 31
    # A day over 12 anywhere settles the column's order. Failing that, slashes mean month first.
    said_day_first = (a.is_between(13, 31)).any().over("column")
    said_month_first = (b > 12).any().over("column")
    habit = said_day_first | ~(said_month_first | lower.str.contains("/", literal=True))
    day_first = ~year_first & ~pl.col("a_is_month") & (pl.col("b_is_month") | habit)
    year = pl.when(year_first).then(a).otherwise(c)
    hour = pl.col("hour")
    cells = cells.with_columns(
        year=pl.when(year >= 100)
        .then(year)
        .when(year < 50)
        .then(year + 2000)
        .otherwise(year + 1900),
        month=pl.when(year_first | day_first).then(b).otherwise(a),
        day=pl.when(year_first).then(c).when(day_first).then(a).otherwise(b),
        hour=pl.when(pl.col("half").is_null())
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "pm")),
    )
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    is_valid = month.is_between(1, 12) & day.is_between(1, 31) & year.is_between(1000, 9999)
    # Scores and version numbers fit the pattern too, but many of them are no dates.
    cells = cells.filter(is_valid & (is_valid.mean().over("column") > 0.9))

    def two(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.String).str.zfill(2)

    stamp = pl.format(
        "{}-{}-{} {}:{}:{}", year, *map(two, ["month", "day", "hour", "minute", "second"])
    )
    cells = cells.with_columns(key=stamp.str.strip_suffix(" 00:00:00"))
    in_years = year + (month - 1 + (day - 1 + hour / 24) / 31) / 12
    return _typed(cells, Kind.DATE, in_years, pl.col("key"), pl.col("key"))


def _embedded_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("clean").str.extract(r"(?:^-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", 0)
    number = first.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    nothing = pl.lit(None, pl.String)
    return _typed(cells, Kind.TEXT_WITH_NUMBER, number, nothing, nothing)
