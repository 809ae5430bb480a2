"""The grammar of numbers. Its patterns mean the same to polars and to Python's `re`."""

import re
from dataclasses import dataclass

import polars as pl

DECIMAL_MARKS = (".", ",")
OTHER_MARK = {".": ",", ",": "."}
GROUP_MARKS = " '’\xa0\u202f\u2009"  # besides the point or comma that is not the decimal mark

# What may stand beside digits in any column. Cleaning knows many more, and checks each.
COMMON_AFFIXES = r"[$€£¥₹₽₩%]|US\$|R\$|USD|EUR|GBP|CHF"
# Digits that are no quantity: a leading zero, a telephone number, or more than a float holds.
CODE = r"^(?:0[0-9]+|\+[0-9]{7,}|[0-9]{16,}|0[0-9][0-9 .]*)$"

_EXPONENT = r"(?:[eE][-+]?[0-9]{1,3})?"
_LAKHS = r"(?:,[0-9]{2})*"  # India groups by twos above the first thousand
DIGITS = {
    ".": rf"[1-9][0-9]{{0,2}}{_LAKHS}(?:[,{GROUP_MARKS}][0-9]{{3}})+(?:\.[0-9]+)?"
    rf"|[0-9]*\.?[0-9]+{_EXPONENT}",
    ",": rf"[1-9][0-9]{{0,2}}(?:[.{GROUP_MARKS}][0-9]{{3}})+(?:,[0-9]+)?"
    rf"|[0-9]*,?[0-9]+{_EXPONENT}",
}
# From the first digit of a number to its last, whether or not the marks between make sense.
DIGIT_RUN = rf"[.,]?[0-9](?:[0-9.,{GROUP_MARKS}]*[0-9])?{_EXPONENT}"
NEGATIVE = r"^[^0-9]*[-−(]|-$"


def _surrounded(digits: str, affix: str) -> str:
    return rf"^\(?[-+−]? ?({affix})? ?[-−(]?(?:{digits})\)? ?({affix})?[-)]?$"


def number_pattern(*marks: str) -> str:
    """A whole cell that is a number with one of these decimal marks."""
    return _surrounded("|".join(DIGITS[mark] for mark in marks), COMMON_AFFIXES)


_ANY_SURROUNDINGS = re.compile(_surrounded("0", r"[^-+−() 0][^-+−()0]*?"))


@dataclass(frozen=True)
class Surroundings:
    is_negative: bool
    prefix: str
    suffix: str


def read_surroundings(before: str, after: str) -> Surroundings | None:
    """The sign and the affixes in what stands around a number's digits."""
    cell = f"{before}0{after}"
    match = _ANY_SURROUNDINGS.match(cell)
    signs = sum(map(cell.count, "-+−("))
    if not match or signs > 1 or cell.count("(") != cell.count(")"):
        return None
    prefix, suffix = (affix.strip() for affix in match.groups(""))
    return Surroundings(bool(re.search(NEGATIVE, cell)), prefix, suffix)


def needs_mark(text: pl.Expr, mark: str) -> pl.Expr:
    """Whether only this decimal mark makes a number of it: true of `1,5`, but not of `1,500`."""
    fits_other = text.str.contains(number_pattern(OTHER_MARK[mark]))
    return text.str.contains(number_pattern(mark)) & ~fits_other


def plain_digits(digits: pl.Expr, uses_comma: pl.Expr) -> pl.Expr:
    """A run of digits without grouping, and with a point for its decimal mark."""
    joined = digits.str.replace_many(list(GROUP_MARKS), [""])
    from_comma = joined.str.replace_many([".", ","], ["", "."])
    from_point = joined.str.replace_all(",", "", literal=True)
    return pl.when(uses_comma).then(from_comma).otherwise(from_point)
