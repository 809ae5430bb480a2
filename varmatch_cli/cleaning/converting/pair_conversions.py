"""The conversions of a format-1 mapping, which rewrite one table's cells as another spells them.

A cell that a conversion cannot handle raises ValueError.
"""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Context, Decimal
from typing import Any

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.lexicon.numbers import DIGITS
from varmatch_cli.lexicon.spellings import MISSING

type Converter = Callable[[str], str]

EXACT = Context(prec=200)  # the default rounds to 28 digits
NUMBER_PATTERNS = {mark: re.compile(f"[-+]?(?:{digits})") for mark, digits in DIGITS.items()}


def _read_number(cell: str, mark: str) -> Decimal:
    if len(cell) > 100 or not NUMBER_PATTERNS[mark].fullmatch(cell):
        raise ValueError(f'it is not a number with the decimal mark "{mark}"')
    return Decimal(re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", "."))


def converter(kind: str, settings: Mapping[str, Any]) -> Converter:
    """Raises KeyError, TypeError or ValueError for settings that make no sense."""
    convert = {"date": _date, "number": _number, "values": _values}[kind](settings)
    listed = settings["map"] if kind == "values" else {}

    def keeping_gaps(cell: str) -> str:
        value = cell.strip()
        return cell if value.lower() in MISSING and value not in listed else convert(value)

    return keeping_gaps


def convert_or_stop(
    cells: pl.Series, conversion: Mapping[str, Any], label: str, column: str, rows: pl.Series
) -> pl.Series:
    """Convert a column of the file `label`, whose `rows` are numbered for the error."""
    convert = converter(conversion["kind"], conversion)
    converted = {}
    for cell in cells.drop_nulls().unique(maintain_order=True):
        try:
            converted[cell] = convert(cell)
        except ValueError as error:
            where = f'{label}, data row {rows.filter(cells == cell)[0]}, column "{column}"'
            raise VarmatchError(f'{where}: cannot convert "{cell[:80]}": {error}') from error
    return cells.replace(converted) if converted else cells


def _date(settings: Mapping[str, Any]) -> Converter:
    source, target = settings["from"], settings["to"]
    if not ("%" in source and "%" in target):
        raise ValueError("a date format is written like %d.%m.%Y")

    def convert(cell: str) -> str:
        try:
            return datetime.strptime(cell, source).strftime(target)
        except ValueError, re.error:
            raise ValueError(f"it is not a date of the form {source}") from None

    return convert


def _number(settings: Mapping[str, Any]) -> Converter:
    source, target = (settings.get(key, ".") for key in ("from_decimal", "to_decimal"))
    if not {source, target} <= NUMBER_PATTERNS.keys():
        raise ValueError('a decimal mark is "." or ","')
    factor, offset = (
        Decimal(repr(float(settings.get(key, usual)))).normalize()
        for key, usual in (("factor", 1), ("offset", 0))
    )
    places = settings.get("decimals")
    from_suffix, to_suffix = (str(settings.get(key, "")) for key in ("from_suffix", "to_suffix"))
    form = "f" if places is None else f".{abs(int(places))}f"

    def convert(cell: str) -> str:
        number = EXACT.fma(_read_number(cell.removesuffix(from_suffix), source), factor, offset)
        return format(number, form).replace(".", target) + to_suffix

    return convert


def _values(settings: Mapping[str, Any]) -> Converter:
    mapping = dict(settings["map"])

    def convert(cell: str) -> str:
        value = mapping.get(cell)
        if not (isinstance(value, str) and value):
            raise ValueError("the value map gives no text for it")
        return value

    return convert
