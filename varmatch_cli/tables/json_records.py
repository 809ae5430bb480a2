"""JSON Lines, and JSON arrays of objects."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.as_text import (
    FLOAT_DIGITS,
    INTEGER_DIGITS,
    Digits,
    json_text,
    without_surrogates,
)
from varmatch_cli.tables.table import Chunk, Remarks, Table, check_width, distinct_names
from varmatch_cli.tables.text import NumberedText, TextFile, record_chunks

MAX_ARRAY_BYTES = 256_000_000  # an array is loaded whole

_BETWEEN_MEMBERS = re.compile(r"\s*(?:(\])\s*\Z|,?\s*)")


class _Fraction(Digits):
    __slots__ = ()


class _Inexact(Digits):
    """A number that no numeric type would keep whole."""

    __slots__ = ()


def _integer(digits: str) -> Digits:
    fits = len(digits) <= INTEGER_DIGITS or -(2**63) <= Decimal(digits) < 2**63
    return Digits(digits) if fits else _Inexact(digits)


def _fraction(digits: str) -> Digits:
    if len(digits) <= FLOAT_DIGITS and "e" not in digits.lower():
        return _Fraction(digits)
    with suppress(InvalidOperation):  # an exponent beyond even Decimal
        if Decimal(repr(float(digits))) == Decimal(digits):
            return _Fraction(digits)
    return _Inexact(digits)


_DTYPES: dict[frozenset[type], pl.DataType] = {
    frozenset(): pl.Null(),
    frozenset([bool]): pl.Boolean(),
    frozenset([Digits]): pl.Int64(),
    frozenset([_Fraction]): pl.Float64(),
    frozenset([Digits, _Fraction]): pl.Float64(),
}
_AS_WRITTEN = json.JSONDecoder(parse_float=Digits, parse_int=Digits, parse_constant=Digits)


def read_json(text: TextFile) -> Table:
    is_array = next(text.blocks(max_line=MAX_ARRAY_BYTES), b"").lstrip().startswith(b"[")
    objects = partial(_array_members, text) if is_array else text.numbered_lines
    remarks = Remarks(text.notes)
    kinds = _survey(text.label, objects(), remarks)
    keys = list(kinds)

    def cells(part: Sequence[NumberedText]) -> list[list[str | None]]:
        records = (_decode(text.label, _AS_WRITTEN, *entry) for entry in part)
        return [[_cell_text(record.get(key)) for key in keys] for record in records]

    def chunks() -> Iterator[Chunk]:
        return record_chunks(objects(), len(keys), cells)

    names = distinct_names([without_surrogates(key) for key in keys])
    dtypes = [_DTYPES.get(frozenset(kinds[key] - {type(None)}), pl.String()) for key in keys]
    return Table(text.label, names, chunks, True, dtypes, remarks)


def _survey(label: str, objects: Iterator[NumberedText], remarks: Remarks) -> dict[str, set[type]]:
    """Every key, in order of appearance, with the kinds of its values."""

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(pairs)
        if len(record) < len(pairs):
            remarks.note("an object repeats a key, whose last value counts")
        return record

    decoder = json.JSONDecoder(
        parse_float=_fraction,
        parse_int=_integer,
        parse_constant=_Fraction,
        object_pairs_hook=members,
    )
    kinds: defaultdict[str, set[type]] = defaultdict(set)
    long_integers = set()
    for line, written in objects:
        for key, value in _decode(label, decoder, line, written).items():
            kinds[key].add(type(value))
            if type(value) is Digits and len(value) > FLOAT_DIGITS:
                long_integers.add(key)
        check_width(label, max(len(kinds), 1))
    for key in long_integers:
        if _Fraction in kinds[key]:
            kinds[key].add(_Inexact)
    return kinds


def _decode(label: str, decoder: json.JSONDecoder, line: int, written: str) -> dict[str, Any]:
    try:
        value = decoder.decode(written)
    except (ValueError, RecursionError) as error:
        raise _not_json(label, line, error) from error
    if not isinstance(value, dict):
        raise VarmatchError(f"{label}, line {line}: is not a JSON object")
    return value


def _not_json(label: str, line: int, error: Exception) -> VarmatchError:
    cause = getattr(error, "msg", "nested too deeply")
    return VarmatchError(
        f"{label}, line {line}: is not JSON of one object a line, or an array of objects ({cause})"
    )


def _array_members(text: TextFile) -> Iterator[NumberedText]:
    whole = bytearray()
    for block in text.blocks(max_line=MAX_ARRAY_BYTES):
        whole += block
        if len(whole) > MAX_ARRAY_BYTES:
            cause = f"is over the limit of {MAX_ARRAY_BYTES:,} bytes for an array; use JSON Lines"
            raise VarmatchError(f"{text.label}: {cause}")
    array = text.decode(bytes(whole), 1)
    whole.clear()
    end = array.index("[") + 1
    line = 1
    counted = 0
    while (gap := _BETWEEN_MEMBERS.match(array, end)) and not gap[1]:
        start = gap.end()
        line += array.count("\n", counted, start)
        counted = start
        try:
            _, end = _AS_WRITTEN.raw_decode(array, start)
        except (ValueError, RecursionError) as error:
            raise _not_json(text.label, getattr(error, "lineno", line), error) from error
        yield line, array[start:end]


def _cell_text(value: object) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json_text(value)
    return text if text.isascii() else without_surrogates(text)
