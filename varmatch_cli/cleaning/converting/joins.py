"""The text that a recipe takes from a file's columns: one, several joined, or a part of one."""

import re
from decimal import Decimal

import polars as pl

from varmatch_cli.cleaning.converting.distinct_cells import GAPS, DistinctCells, plain_text
from varmatch_cli.cleaning.converting.pair_conversions import EXACT
from varmatch_cli.cleaning.converting.quantities import read_quantities
from varmatch_cli.cleaning.rules import Feed, Recipe, Rule
from varmatch_cli.lexicon import compound_cells as forms
from varmatch_cli.lexicon.numbers import NEGATIVE


def recipe_text(recipe: Recipe, inputs: list[pl.Series], rows: int) -> pl.Series:
    """From the text of the recipe's columns. Parts that only a typed value has are cut later."""
    if recipe.constant is not None:
        return pl.repeat(recipe.constant, rows, dtype=pl.String, eager=True)
    text = _joined(recipe, inputs) if recipe.join else inputs[0]
    if recipe.part == "currency":
        return _currencies(text)
    if recipe.part in (None, "date", "time"):
        return text
    return pl.DataFrame({"text": text}).select(_part(pl.col("text"), recipe)).to_series()


def present(text: pl.Expr) -> pl.Expr:
    """The cell, trimmed; null if it stands for no value."""
    trimmed = text.str.strip_chars()
    return pl.when(~trimmed.str.to_lowercase().is_in(list(GAPS))).then(trimmed)


def _joined(recipe: Recipe, inputs: list[pl.Series]) -> pl.Series:
    frame = pl.DataFrame({str(i): column for i, column in enumerate(inputs)})
    cells = [present(pl.col(name)) for name in frame.columns]
    if recipe.join in ("difference", "sum"):
        return _signed_total(frame.select(cells), recipe)
    if recipe.join == "first":
        joined = pl.coalesce(cells)
    elif recipe.join == "timestamp":
        day = cells[0].str.replace(r"[ T]0?0:00(:00)?$", "")
        joined = pl.concat_str(day, cells[1], separator=" ", ignore_nulls=True)
    elif recipe.join == "point":
        degrees = [cell.str.replace(",", ".", literal=True) for cell in cells]
        joined = _templated(degrees, recipe.template or "{}, {}")
    else:
        # Nan and Null are people's names, so here only a blank is a gap.
        words = [pl.col(name).str.strip_chars().replace("", None) for name in frame.columns]
        joined = _templated(words, recipe.template or " ".join(["{}"] * len(words)))
    return frame.select(joined).to_series()


def _templated(cells: list[pl.Expr], template: str) -> pl.Expr:
    """A gap takes the text before it along, so that no separator dangles."""
    opening, *between, closing = template.split("{}")
    joined = cells[0]
    for separator, cell in zip(between, cells[1:], strict=True):
        joined = pl.concat_str(joined, cell, separator=separator, ignore_nulls=True)
        joined = joined.replace("", None)
    return opening + joined + closing


def _signed_total(frame: pl.DataFrame, recipe: Recipe) -> pl.Series:
    """Most rows fill one side alone, and then its digits and currency stay as they are written."""
    first, second = pl.col("0"), pl.col("1")
    turned = second
    if recipe.join == "difference":
        unsigned = second.str.replace_many(["-", "−", "(", ")", "+"], [""]).str.strip_chars()
        is_zero = ~second.str.contains("[1-9]")
        turned = pl.when(second.str.contains(NEGATIVE) | is_zero).then(unsigned)
        turned = turned.otherwise("-" + second.str.strip_prefix("+"))

    def is_nought(cell: pl.Expr) -> pl.Expr:
        return cell.is_null() | cell.str.contains("^[^1-9]*0[^1-9]*$")

    alone = (
        pl.when(is_nought(second) & first.is_not_null())
        .then(first)
        .when(is_nought(first))
        .then(turned)
    )
    frame = frame.select(first, total=alone, turned=turned).with_row_index("row")
    both = frame.filter(pl.col("total").is_null() & first.is_not_null())
    if both.is_empty():
        return frame["total"]
    return frame["total"].scatter(both["row"], _sums(both["0"], both["turned"], recipe))


def _sums(first: pl.Series, second: pl.Series, recipe: Recipe) -> list[str]:
    """Where a side is no number both are shown, and fail together when they are converted."""
    cells = pl.DataFrame({"text": pl.concat([first.alias(""), second.alias("")]).unique()})
    distinct = DistinctCells(cells.with_columns(column=pl.lit(0, pl.UInt32)))
    plain = Recipe(columns=[""], decimal=recipe.decimal)
    read = distinct.convert({0: Feed(Rule(type="decimal"), plain)}).drop_nulls("value")
    value = dict(zip(read["text"], map(Decimal, read["value"]), strict=True))
    return [
        format(EXACT.add(value[a], value[b]), "f").replace(".", recipe.decimal or ".")
        if a in value and b in value
        else f"{a} and {b}"
        for a, b in zip(first, second, strict=True)
    ]


def _currencies(text: pl.Series) -> pl.Series:
    """Amounts seldom repeat, but the text around their digits does."""
    shapes = text.str.replace(r"[0-9](?:[0-9.,]*[0-9])?", "1")
    cells = pl.DataFrame({"form": shapes.unique()}).with_columns(clean=plain_text(pl.col("form")))
    cells = cells.with_columns(pl.col("clean").str.replace(r"1[ '’0-9.,]*[0-9]", "1"))
    read = read_quantities(cells)
    return shapes.replace_strict(
        read["form"], read["currency"], default=None, return_dtype=pl.String
    )


def _part(text: pl.Expr, recipe: Recipe) -> pl.Expr:
    """A cell that cannot be taken apart stays whole in the first part, so none of it is lost."""
    part = recipe.part
    text = text.str.strip_chars().replace("", None)
    if part in ("debit", "credit"):
        is_debit = text.str.contains(NEGATIVE)
        unsigned = text.str.replace_many(["-", "−", "(", ")"], [""]).str.strip_chars()
        return (
            pl.when(is_debit).then(unsigned) if part == "debit" else pl.when(~is_debit).then(text)
        )
    if part in ("latitude", "longitude"):
        is_first = (part == "longitude") == recipe.longitude_first
        degrees = text.str.extract(forms.POINT, 1 if is_first else 2)
        return degrees.fill_null(text) if part == "latitude" else degrees
    patterns = forms.ADDRESSES if part in forms.ADDRESS_PARTS else forms.PERSON_NAMES
    found = text if part in ("street", "first_name") else pl.lit(None, pl.String)
    for pattern in reversed(patterns):
        group = re.compile(pattern).groupindex.get(str(part))
        piece = text.str.extract(pattern, group) if group else None
        found = pl.when(text.str.contains(pattern)).then(piece).otherwise(found)
    return found
