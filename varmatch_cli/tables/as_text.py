"""Typed values as the text that a person would write for them, and back."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import polars as pl

FLOAT_DIGITS = 15  # a double gives back any decimal of this many
INTEGER_DIGITS = 18  # what 64 bits always hold
TICKS_A_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}

# The days since 1970 that polars can write, which is some 262,000 years either way. Databases keep
# their infinite dates beyond.
_LAST_DAY = 95_000_000
_DATE_AND_TIME = "%Y-%m-%d %H:%M:%S%.f"
_TIME = "%H:%M:%S%.f"


class Digits(str):
    """A JSON number, as written."""

    __slots__ = ()


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with every column as text. Null stays null."""
    if all(dtype == pl.String for dtype in frame.dtypes):
        return frame
    return pl.DataFrame([column_as_text(column) for column in frame])


def column_as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column
    return _text_of(column.alias("")).alias(column.name)  # polars takes some names for patterns


def _text_of(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        return column_as_text(column.ext.storage())
    if dtype == pl.Time:
        return column.dt.to_string(_TIME)
    if dtype in (pl.Date, pl.Datetime):
        return _dates_as_text(column)
    if isinstance(dtype, pl.Duration):
        per_second = TICKS_A_SECOND[dtype.time_unit]
        cells = [_unless_null(duration_text, ticks, per_second) for ticks in column.to_physical()]
    elif dtype.is_nested():
        cells = [_unless_null(json_text, value) for value in _json_values(column)]
    elif dtype == pl.Binary:
        cells = [_unless_null(_bytes_text, value) for value in column]
    elif dtype == pl.Object:
        cells = [_unless_null(str, value) for value in column]
    else:
        return column.cast(pl.String)
    return pl.Series(column.name, cells, pl.String)


def frame_from_text(columns: Iterable[Sequence[str | None]], schema: pl.Schema) -> pl.DataFrame:
    """Each column in its type, from the text that the readers write for that type."""
    return pl.DataFrame(
        [
            _from_text(pl.Series(key, cells, pl.String), dtype)
            for (key, dtype), cells in zip(schema.items(), columns, strict=True)
        ]
    )


def duration_text(ticks: int, ticks_a_second: int) -> str:
    """Hours go on past a day, as in a spreadsheet: `30:05:00`."""
    seconds, fraction = divmod(abs(ticks), ticks_a_second)
    places = len(str(ticks_a_second)) - 1
    decimals = f".{fraction:0{places}}".rstrip(".0")
    sign = "-" if ticks < 0 else ""
    return f"{sign}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimals}"


def without_surrogates(text: str) -> str:
    """JSON and file names can hold half a surrogate pair, which polars cannot."""
    return text.encode(errors="backslashreplace").decode()


def json_text(value: Any) -> str:
    if isinstance(value, Digits):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, dict):
        members = (f"{json_text(key)}: {json_text(member)}" for key, member in value.items())
        return f"{{{', '.join(members)}}}"
    return _encode_json(value)


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def _unless_null(write: Any, value: object, *arguments: object) -> str | None:
    return None if value is None else write(value, *arguments)


def _bytes_text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()


def _dates_as_text(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    last = _LAST_DAY
    form = "%Y-%m-%d"
    if isinstance(dtype, pl.Datetime):
        last = min(_LAST_DAY * 86_400 * TICKS_A_SECOND[dtype.time_unit], 2**63 - 1)
        form = _DATE_AND_TIME + ("%:z" if dtype.time_zone else "")
    ticks = pl.first().to_physical()
    text = pl.when(ticks.is_between(-last, last)).then(pl.first()).dt.to_string(form)
    infinite = (
        pl.when(ticks > last).then(pl.lit("infinity")).when(ticks < -last).then(pl.lit("-infinity"))
    )
    return column.to_frame("dates").select(infinite.otherwise(text)).to_series()


def _json_values(column: pl.Series) -> list[Any]:
    """Lists, dicts and scalars. Python's own dates would lose nanoseconds, and end in 9999."""
    dtype = column.dtype
    values: list[Any]
    if isinstance(dtype, pl.Map):
        entries = _json_values(column.map.entries())
        values = [
            {_key_text(entry["key"]): entry["value"] for entry in cell or ()} for cell in entries
        ]
    elif isinstance(dtype, pl.Array):
        return _json_values(column.arr.to_list())
    elif isinstance(dtype, pl.List):
        members = iter(_json_values(column.explode(empty_as_null=False, keep_nulls=False)))
        values = [list(islice(members, length or 0)) for length in column.list.len()]
    elif isinstance(dtype, pl.Struct):
        fields = {field.name: _json_values(field.alias("")) for field in column.struct.unnest()}
        values = [{name: cells[i] for name, cells in fields.items()} for i in range(len(column))]
    elif dtype.is_numeric():
        return [_unless_null(Digits, text) for text in column.cast(pl.String)]
    else:
        return (column if dtype == pl.Boolean else column_as_text(column)).to_list()
    return [
        None if is_null else value for value, is_null in zip(values, column.is_null(), strict=True)
    ]


def _key_text(key: object) -> str:
    return "".join(key) if isinstance(key, str) else json_text(key)


def _from_text(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    if dtype == pl.String:
        return text
    if dtype == pl.Null:
        return pl.Series(text.name, [None] * len(text))
    if dtype == pl.Boolean:
        return text.str.to_lowercase() == "true"
    if dtype == pl.Time:
        return text.str.to_time(_TIME)
    if dtype == pl.Datetime:
        return text.str.replace("^.{10}$", "$0 00:00:00").str.to_datetime(
            _DATE_AND_TIME, time_unit="us"
        )
    if dtype == pl.Duration:
        return pl.Series(text.name, [_unless_null(_microseconds, cell) for cell in text], dtype)
    return text.str.to_date("%Y-%m-%d") if dtype == pl.Date else text.cast(dtype)


def _microseconds(duration: str) -> int:
    hours, minutes, seconds = map(float, duration.lstrip("-").split(":"))
    microseconds = round((hours * 3600 + minutes * 60 + seconds) * 10**6)
    return -microseconds if duration.startswith("-") else microseconds
