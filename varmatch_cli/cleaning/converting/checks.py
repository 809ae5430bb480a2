"""Holding converted cells to a column's constraints, and to what its real type can hold."""

import re
from collections.abc import Iterator

import polars as pl

from varmatch_cli.cleaning.converting.distinct_cells import NUMBER_TYPES
from varmatch_cli.cleaning.rules import Rule
from varmatch_cli.tables.as_text import FLOAT_DIGITS

DECIMAL_DIGITS = 38  # what Parquet and polars hold
MICROSECOND_PLACES = 6
NANOSECOND_PLACES = 9
ZONE = r"(?:Z|[-+][0-9]{2}:[0-9]{2})$"

type Check = tuple[pl.Expr, str]  # which values fail, and why


def dtype_of(rule: Rule) -> pl.DataType:
    if rule.type == "decimal":
        return pl.Float64() if rule.places is None else pl.Decimal(DECIMAL_DIGITS, rule.places)
    if rule.type == "datetime" and rule.zones != "some":
        is_fine = (rule.places or 0) > MICROSECOND_PLACES
        return pl.Datetime("ns" if is_fine else "us", "UTC" if rule.zones == "all" else None)
    simple = {"integer": pl.Int64, "date": pl.Date, "time": pl.Time, "boolean": pl.Boolean}
    return simple.get(str(rule.type), pl.String)()


def as_type(value: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """From clean text. Null where the type cannot hold the value, or would round it."""
    if dtype == pl.Boolean:
        return value == "true"
    if dtype == pl.Date:
        return value.str.to_date("%Y-%m-%d", strict=False)
    if dtype == pl.Time:
        return _up_to(value, NANOSECOND_PLACES).str.to_time("%H:%M:%S%.f", strict=False)
    if isinstance(dtype, pl.Datetime):
        places = NANOSECOND_PLACES if dtype.time_unit == "ns" else MICROSECOND_PLACES
        form = "%Y-%m-%dT%H:%M:%S%.f" + ("%#z" if dtype.time_zone else "")
        moments = _up_to(value, places).str
        return moments.to_datetime(form, time_unit=dtype.time_unit, strict=False, cache=False)
    if isinstance(dtype, pl.Decimal):
        return _up_to(value, dtype.scale).cast(dtype, strict=False)
    if dtype == pl.Float64:
        return pl.when(survives_float(value)).then(value.cast(dtype, strict=False))
    return value.cast(dtype, strict=False)


def _up_to(value: pl.Expr, places: int) -> pl.Expr:
    return pl.when(~value.str.contains(rf"\.[0-9]{{{places}}}0*[1-9]|e")).then(value)


def survives_float(value: pl.Expr) -> pl.Expr:
    def significant(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all(r"e.*|[-.]", "").str.strip_chars("0")

    long = pl.when(value.str.len_bytes() > FLOAT_DIGITS).then(value)
    number = long.cast(pl.Float64, strict=False)
    digits = significant(long)
    is_kept = (digits.str.len_bytes() <= FLOAT_DIGITS) | (
        digits == significant(number.cast(pl.String))
    )
    return is_kept.fill_null(True) & value.cast(pl.Float64, strict=False).is_finite()


def misfit_reason(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Datetime):
        return 'does not fit the column\'s "zones" or "places"'
    return 'has more digits than the column holds; see its "type" and "places"'


def constraint_checks(rule: Rule, value: pl.Expr, values: pl.Series) -> Iterator[Check]:
    """`value` stands for the clean text `values`. Whether a gap is allowed is checked apart."""
    is_number = rule.read_as in NUMBER_TYPES
    comparable = value.cast(pl.Float64, strict=False) if is_number else value

    def bound(written: str) -> pl.Expr:
        if is_number:
            return pl.lit(written).cast(pl.Float64, strict=False)
        return pl.lit(written.replace(" ", "T") if rule.read_as == "datetime" else written)

    if rule.permitted:
        permitted = pl.Series(rule.permitted)
        if is_number:
            permitted = permitted.cast(pl.Float64, strict=False)
        elif rule.read_as == "boolean":
            permitted = permitted.str.to_lowercase()
        yield ~comparable.is_in(permitted.implode()), "is not one of the permitted values"
    if rule.minimum is not None:
        yield comparable < bound(rule.minimum), f"is below the minimum, {rule.minimum}"
    if rule.maximum is not None:
        # A latest day takes in all of its hours.
        head = comparable.str.head(len(rule.maximum)) if rule.read_as == "datetime" else comparable
        yield head > bound(rule.maximum), f"is above the maximum, {rule.maximum}"
    if rule.pattern is not None:
        # Schemas use look-arounds, which polars' engine lacks.
        pattern = re.compile(rule.pattern)
        failing = [text for text in values.drop_nulls().unique() if not pattern.fullmatch(text)]
        yield value.is_in(failing), f"does not match the pattern {rule.pattern}"
