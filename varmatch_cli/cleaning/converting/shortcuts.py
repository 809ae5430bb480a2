"""Quicker ways through the commonest cells, for columns in which nearly every cell is distinct.

Each gives exactly what the grammars would, and leaves them whatever it is not sure of.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

import polars as pl

from varmatch_cli.cleaning.converting.distinct_cells import NUMBER_TYPES
from varmatch_cli.cleaning.converting.quantities import accepts_currency, read_affixes, unit_scaling
from varmatch_cli.cleaning.rules import Feed
from varmatch_cli.lexicon.numbers import GROUP_MARKS, OTHER_MARK

_AROUND_DIGITS = re.compile(r"-?([^-+−(0-9.,]*)[0-9](?:.*[0-9])?([^-)0-9.,]*)")
_CLOCK = re.compile(r"[ T]\d\d:\d\d(:\d\d(?:\.(\d+))?)?(Z|\+00:00|[-+]\d\d:\d\d)?$")


def quick_number(text: pl.Expr, example: str, feed: Feed) -> pl.Expr | None:
    """The value of each cell that is an unscaled number dressed like the example; else null."""
    around = _AROUND_DIGITS.fullmatch(example)
    if feed.rule.read_as not in NUMBER_TYPES or feed.recipe.values or not around:
        return None
    before, after = around.groups()
    affixes = read_affixes(before, after)
    if not affixes or not accepts_currency(feed, affixes.currency):
        return None
    if unit_scaling(feed, affixes.unit) != (Fraction(1), Fraction(0)):
        return None
    mark = feed.recipe.decimal or "."
    groups = OTHER_MARK[mark] + GROUP_MARKS
    fraction = "" if feed.rule.read_as == "integer" else f"(?:[{mark}][0-9]+)?"
    if set(example) <= set(f"-0123456789{mark}"):
        is_bare = text.str.contains(f"^-?(?:0|[1-9][0-9]*){fraction}$")
        pointed = text.str.replace(",", ".", literal=True) if mark == "," and fraction else text
        return pl.when(is_bare).then(pointed)
    digits = f"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+){fraction}"
    fits = text.str.contains(f"^-?{pl.escape_regex(before)}{digits}{pl.escape_regex(after)}$")
    changes = dict.fromkeys(groups + before + after, "") | ({",": "."} if mark == "," else {})
    return pl.when(fits).then(text.str.replace_many(list(changes), list(changes.values())))


@dataclass(frozen=True)
class SplitTimestamps:
    """Days repeat where timestamps do not, so only the day need go through the grammar."""

    day: pl.Expr  # the whole cell, where it has no clock
    clock: pl.Expr  # in its final spelling, or null


def split_timestamps(text: pl.Expr, example: str, feed: Feed) -> SplitTimestamps | None:
    found = _CLOCK.search(example)
    if feed.rule.read_as != "datetime" or feed.recipe.values or not found:
        return None
    seconds, fraction, zone = found.groups("")
    pattern = "^[^:]+[0-9][ T](?:[01][0-9]|2[0-3]):[0-5][0-9]"
    pattern += ":[0-5][0-9]" if seconds else ""
    pattern += rf"\.[0-9]{{{len(fraction)}}}" if fraction else ""
    fits = text.str.contains(f"{pattern}{pl.escape_regex(zone)}$")
    if fraction:
        fits &= ~text.str.ends_with(f".{'0' * len(fraction)}{zone}")
    length = len(found[0])
    clock = text.str.slice(1 - length, length - 1 - len(zone))
    ending = ("" if seconds else ":00") + ("Z" if zone.endswith("00:00") else zone)
    return SplitTimestamps(
        day=pl.when(fits).then(text.str.head(-length)).otherwise(text),
        clock=pl.when(fits).then(clock + ending),
    )
