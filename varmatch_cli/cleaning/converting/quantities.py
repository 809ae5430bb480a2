"""Reading cells as numbers with their currencies and units, and writing them in one spelling.

Numbers stay text throughout, so that no digit is lost to a float.
"""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import polars as pl

from varmatch_cli.cleaning.rules import MAX_PLACES, Feed
from varmatch_cli.lexicon import numbers
from varmatch_cli.lexicon.currencies import currency_spelled, distinct_currencies
from varmatch_cli.lexicon.units import in_dimension, units_spelled
from varmatch_cli.tables.as_text import FLOAT_DIGITS

CONVERTED_PLACES = 6  # of a number in another unit, which seldom ends by itself

_PARTS = rf"^(?P<before>[^0-9]{{0,12}})(?P<digits>{numbers.DIGIT_RUN})(?P<after>[^0-9].{{0,16}})?$"
_AFFIX_SCHEMA = {"is_negative": pl.Boolean, "currency": pl.String, "unit": pl.String}


@dataclass(frozen=True)
class Affixes:
    is_negative: bool
    currency: str | None
    unit: str | None  # as it is spelled


@lru_cache(maxsize=1 << 12)
def read_affixes(before: str, after: str) -> Affixes | None:
    """What the text around a number's digits says; nothing if any of it is not understood."""
    around = numbers.read_surroundings(before, after)
    if around is None:
        return None
    prefix, suffix = around.prefix, around.suffix
    if prefix == "%" and not suffix:  # as Turkish has it
        prefix, suffix = suffix, prefix
    if not prefix and not (suffix.islower() and units_spelled(suffix)):
        scale, _, last_word = suffix.rpartition(" ")
        if currency_spelled(last_word):
            prefix, suffix = last_word, scale
    elif prefix == "$" and currency_spelled(suffix):
        prefix, suffix = suffix, ""
    currency = currency_spelled(prefix) if prefix else None
    units = units_spelled(suffix) if suffix else []
    if (prefix and not currency) or (suffix and not units):
        return None
    if currency and suffix:  # $5m is millions, and not metres
        scale_unit = in_dimension(units, "scale")
        return Affixes(around.is_negative, currency, scale_unit.symbol) if scale_unit else None
    return Affixes(around.is_negative, currency, suffix or None)


def read_quantities(cells: pl.DataFrame) -> pl.DataFrame:
    """Keep the cells whose `clean` text is a number, and add its parts.

    They are `digits`, the `Affixes`, and whether it `fits_point` and `fits_comma` as its decimal
    mark. `before` and `after` are the text around the digits.
    """
    text = pl.col("clean").str.replace(r"^([-+−($€£ ]*)([.,][0-9]+)", "${1}0$2")
    text = text.str.replace(r"([0-9])[.,]--?( |$)", "$1$2")  # 12.- is a round sum
    parts = text.str.extract_groups(_PARTS).struct.unnest()
    cells = cells.filter(pl.col("clean").str.contains("^[^0-9]{0,12}[0-9]")).with_columns(parts)
    digits = pl.col("digits")
    cells = cells.with_columns(
        pl.col("after").fill_null(""),
        fits_point=digits.str.contains(f"^(?:{numbers.DIGITS['.']})$"),
        fits_comma=digits.str.contains(f"^(?:{numbers.DIGITS[',']})$"),
    ).filter(pl.col("fits_point") | pl.col("fits_comma"))
    understood = [
        (before, after, *astuple(affixes))
        for before, after in cells.select("before", "after").unique().iter_rows()
        if (affixes := read_affixes(before, after))
    ]
    schema = {"before": pl.String, "after": pl.String, **_AFFIX_SCHEMA}
    return cells.join(pl.DataFrame(understood, schema, orient="row"), on=["before", "after"])


def is_code() -> pl.Expr:
    """Whether a number's digits may mean more than their value, as in 007 and +4420794600."""
    return pl.col("digits").str.contains("^0[0-9]") | (
        (pl.col("before") == "+") & pl.col("digits").str.contains("^[0-9 ]{7,}$")
    )


def write_quantities(parts: pl.DataFrame, feeds: Mapping[int, Feed]) -> pl.DataFrame:
    """`column`, `text`, `value`, `reason` and `is_contrary`, from `read_quantities`."""
    keys = ["column", "currency", "unit"]
    treatments = [
        (column, currency, unit, *astuple(_treatment(feeds[column], currency, unit)))
        for column, currency, unit in parts.select(keys).unique().iter_rows()
    ]
    schema = pl.Schema(parts.select(keys).schema | _TREATMENT_SCHEMA)
    parts = parts.join(pl.DataFrame(treatments, schema, orient="row"), on=keys, nulls_equal=True)
    uses_comma = pl.col("fits_comma") & (pl.col("comma") | ~pl.col("fits_point"))
    size = numbers.plain_digits(pl.col("digits"), uses_comma).str.replace("^0+([0-9])", "$1")
    parts = parts.with_columns(
        value=pl.when("is_negative").then("-" + size).otherwise(size),
        is_contrary=pl.when("comma").then(~pl.col("fits_comma")).otherwise(~pl.col("fits_point")),
    )
    value = pl.col("value")
    is_exact = pl.col("shift").eq_missing(0) & ~value.str.contains("[eE]")
    if not parts.select(is_exact.all()).item():
        parts = pl.concat([parts.filter(is_exact), _scaled(parts.filter(~is_exact))])
    whole = value.str.replace(r"\.0*$", "")
    reason = (
        pl.when(is_code() & ~pl.col("leading_zeros"))
        .then(pl.lit("looks like a code, which a number would change"))
        .when(value.is_null())
        .then(pl.lit("is too large a number"))
        .when(pl.col("whole") & whole.str.contains("[.e]"))
        .then(pl.lit("is not a whole number"))
    )
    return parts.select(
        "column",
        "text",
        value=pl.when("whole").then(whole).otherwise(value),
        reason=pl.coalesce("refusal", reason),
        is_contrary="is_contrary",
    )


@dataclass(frozen=True)
class _Treatment:
    """What is done to the numbers of one column that state one currency and unit."""

    comma: bool
    whole: bool
    leading_zeros: bool
    refusal: str | None
    shift: int | None  # the factor, where it is a power of ten
    factor: float
    offset: float


_TREATMENT_SCHEMA: dict[str, pl.DataType] = {
    **dict.fromkeys(["comma", "whole", "leading_zeros"], pl.Boolean()),
    "refusal": pl.String(),
    "shift": pl.Int32(),
    **dict.fromkeys(["factor", "offset"], pl.Float64()),
}


def _treatment(feed: Feed, currency: str | None, unit: str | None) -> _Treatment:
    scaling = unit_scaling(feed, unit)
    factor, offset = scaling or (Fraction(1), Fraction(0))
    refusal = None
    if scaling is None:
        refusal = f"is in {unit or feed.recipe.unit}, which the column is not"
    elif not accepts_currency(feed, currency):
        refusal = f"is in {currency}, but the column is in {feed.rule.currency}"
    power = round(math.log10(factor))
    return _Treatment(
        comma=feed.recipe.decimal == ",",
        whole=feed.rule.read_as == "integer",
        leading_zeros=feed.recipe.leading_zeros,
        refusal=refusal,
        shift=power if factor == Fraction(10) ** power and not offset else None,
        factor=float(factor),
        offset=float(offset),
    )


def accepts_currency(feed: Feed, currency: str | None) -> bool:
    wanted = feed.rule.currency
    return not (currency and wanted) or len(distinct_currencies({currency, wanted})) == 1


def unit_scaling(feed: Feed, stated: str | None) -> tuple[Fraction, Fraction] | None:
    """The factor and offset for numbers that state this unit, or none; nothing if there is none."""
    own_factor = Fraction(feed.recipe.factor or 1)
    spelling = stated or feed.recipe.unit
    if spelling is None:
        return own_factor, Fraction(0)
    if feed.rule.unit is None:
        return None
    wanted = units_spelled(feed.rule.unit)[0]
    found = in_dimension(units_spelled(spelling), wanted.dimension)
    if found is None:
        return None
    factor, offset = found.to(wanted)
    return factor * own_factor, offset


def _scaled(parts: pl.DataFrame) -> pl.DataFrame:
    """Apply factors, and write exponents out. Moving the point keeps every digit."""
    value, factor = pl.col("value"), pl.col("factor")
    places = CONVERTED_PLACES + (-factor.log10().ceil()).clip(lower_bound=0)
    step = pl.lit(10.0) ** places
    multiplied = ((value.cast(pl.Float64) * factor + pl.col("offset")) * step).round() / step
    moved = pl.format("{}e{}", value, "shift").cast(pl.Float64, strict=False)
    number = pl.when(pl.col("shift").is_null()).then(multiplied).otherwise(moved)
    written = pl.when(number.is_finite()).then(number.cast(pl.String).str.strip_suffix(".0"))
    parts = parts.with_columns(written=written)
    is_long = value.str.len_bytes() > FLOAT_DIGITS
    needs_decimal = pl.col("shift").is_not_null() & (is_long | value.str.contains("[eE]"))
    needs_decimal |= pl.col("written").str.contains("e").fill_null(False)
    rest = parts.filter(needs_decimal)
    exact = [
        _without_exponent(written if shift is None else text, shift or 0)
        for text, written, shift in rest.select("value", "written", "shift").iter_rows()
    ]
    rest = rest.with_columns(written=pl.Series(exact, dtype=pl.String))
    scaled = pl.concat([parts.filter(~needs_decimal), rest])
    return scaled.with_columns(value="written").drop("written")


def _without_exponent(text: str, shift: int) -> str:
    sign, digits, exponent = Decimal(text).as_tuple()
    number = Decimal((sign, digits, int(exponent) + shift))
    return format(number, "f" if abs(number.adjusted()) <= MAX_PLACES else "e")
