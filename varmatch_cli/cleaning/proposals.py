"""Noticing that two matched columns are spelled differently, and proposing a conversion."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from statistics import quantiles

from varmatch_cli.cleaning.conversions import NUMBER_PATTERNS
from varmatch_cli.lexicon.code_lists import code_lookup
from varmatch_cli.lexicon.units import Unit, in_dimension, shared_dimension, units_in_name
from varmatch_cli.results import Conversion
from varmatch_cli.tables.table import Sample

VALUES_JUDGED = 200
MAX_CODES = 300
MOST = 0.9

_DAYS = (
    *(
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%m/%d/%Y",
        "%d/%m/%Y",
        "%d.%m.%Y",
        "%d-%m-%Y",
        "%m-%d-%Y",
    ),
    *(
        "%m/%d/%y",
        "%d/%m/%y",
        "%d.%m.%y",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%d %b %Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%Y%m%d",
    ),
)
_TIMES = (
    "",
    " %H:%M:%S",
    "T%H:%M:%S",
    "T%H:%M:%SZ",
    " %H:%M",
    " %I:%M %p",
    " %I:%M:%S %p",
    " %H:%M:%S.%f",
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_LIKE = re.compile(r"(\w{1,9}[-/. ]\w{1,9}[-/., ]+\d{2,4}|(?:19|20)\d{6})([ T]\d\d?:.*)?")
# No two samples of one variable differ by chance as evenly as this, in all three quartiles.
THOUSANDFOLD = (500, 2000)


def propose(left: Sample, row: int, right: Sample, column: int) -> Conversion | None:
    target, source = left.distinct(row, VALUES_JUDGED), right.distinct(column, VALUES_JUDGED)
    if not (target and source):
        return None
    if all(_DATE_LIKE.fullmatch(side[len(side) // 2]) for side in (target, source)):
        return (
            None
            if _ISO.fullmatch(target[0]) and _ISO.fullmatch(source[0])
            else _date_conversion(target, source)
        )
    marks = _decimal_marks(target), _decimal_marks(source)
    if all(marks):
        units = units_in_name(left.names[row]), units_in_name(right.names[column])
        return _number_conversion(target, source, marks[0], marks[1], units)
    if len(set(target) & set(source)) * 2 >= min(len(target), len(source)):
        return None
    return _value_map(left.distinct(row, MAX_CODES), right.distinct(column, MAX_CODES))


def _date_formats(values: Sequence[str]) -> list[str]:
    """Those that fit most values, and nearly all: two where day and month cannot be told apart."""

    def fits(value: str, form: str) -> bool:
        try:
            return datetime.strptime(value, form).year > 999
        except ValueError:
            return False

    example = _DATE_LIKE.fullmatch(values[len(values) // 2])
    assert example
    marks = _marks(example[1])  # which spares strptime compiling formats that cannot fit
    days = [day for day in _DAYS if _marks(day) == marks and fits(example[1], day)]
    forms = [
        day + time
        for day in days
        for time in _TIMES
        if bool(time) == bool(example[2]) and fits(example[0], day + time)
    ]
    judged = values if len(forms) > 1 else values[:10]
    counts = {form: sum(fits(value, form) for value in judged) for form in forms}
    return [form for form in forms if counts[form] >= max(MOST * len(judged), *counts.values())]


def _marks(text: str) -> str:
    return re.sub(r"[%\w]", "", text)


def _date_conversion(target: Sequence[str], source: Sequence[str]) -> Conversion | None:
    wanted, found = _date_formats(target), _date_formats(source)
    if not (wanted and found) or set(wanted) & set(found):
        return None
    description = f"another date format: {source[0]} against {target[0]}"
    if any(
        len({form.index("%d") for form in forms[:2]}) > 1 and "%m" in forms[0]
        for forms in (wanted, found)
    ):
        description += "; check which is the day and which the month"
    if "%y" in found[0]:
        description += "; years 69 to 99 would become 1969 to 1999, and the rest 2000 to 2068"
    if "%M" in found[0] and "%M" not in wanted[0]:
        wanted = [wanted[0] + " %H:%M:%S"]  # the time of day is not thrown away
    return Conversion("date", description, {"from": found[0], "to": wanted[0]})


def _decimal_marks(values: Sequence[str]) -> list[str]:
    """The marks with which nearly all the values are numbers."""
    return [
        mark
        for mark, pattern in NUMBER_PATTERNS.items()
        if any(map(pattern.fullmatch, values[:3])) and _fit_most(pattern, values, mark)
    ]


def _fit_most(pattern: re.Pattern[str], values: Sequence[str], mark: str) -> bool:
    """A stray word is allowed; a number that needs the other mark is not."""
    misfits = [value for value in values if not pattern.fullmatch(value)]
    other = NUMBER_PATTERNS["," if mark == "." else "."]
    return len(misfits) <= (1 - MOST) * len(values) and not any(map(other.fullmatch, misfits))


def _number_conversion(
    target: Sequence[str],
    source: Sequence[str],
    wanted: list[str],
    found: list[str],
    units: tuple[list[Unit], list[Unit]],
) -> Conversion | None:
    shared = [mark for mark in wanted if mark in found]
    to_mark, from_mark = (shared[0], shared[0]) if shared else (wanted[0], found[0])
    settings: dict[str, object] = {"from_decimal": from_mark, "to_decimal": to_mark}
    notes = [] if shared else [f"another decimal mark: {source[0]} against {target[0]}"]
    spreads = _spread(target, to_mark), _spread(source, from_mark)
    if scale := _stated_scale(*units) if all(units) else _thousandfold(*spreads):
        note, factor, offset = scale
        notes.append(note)
        settings |= {"factor": factor, "offset": offset}
        if not math.log10(factor).is_integer():
            settings["decimals"] = 1 + max(len(value.partition(to_mark)[2]) for value in target)
    return Conversion("number", "; ".join(notes), settings) if notes else None


def _spread(values: Sequence[str], mark: str) -> list[float]:
    """The quartiles, or nothing if there are too few values to tell a unit by."""
    plain = str.maketrans(mark, ".", "'’ \xa0\u202f" + ".,".replace(mark, ""))
    numbers = [
        float(v.translate(plain)) for v in filter(NUMBER_PATTERNS[mark].fullmatch, values[:60])
    ]
    return quantiles(numbers) if len(numbers) >= 8 else []


def _stated_scale(target: list[Unit], source: list[Unit]) -> tuple[str, float, float] | None:
    dimension = shared_dimension([target, source])
    wanted, found = in_dimension(target, dimension), in_dimension(source, dimension)
    if not (wanted and found) or wanted == found:
        return None
    factor, offset = found.to(wanted)
    return f"another unit: {found.symbol} against {wanted.symbol}", float(factor), float(offset)


def _thousandfold(target: list[float], source: list[float]) -> tuple[str, float, float] | None:
    if not (target and source and all(target) and all(source)):
        return None
    low, high = THOUSANDFOLD
    for factor, larger, smaller in ((1000.0, target, source), (0.001, source, target)):
        if all(low < a / b < high for a, b in zip(larger, smaller, strict=True)):
            return f"probably another scale: times {factor:g}", factor, 0.0
    return None


def _value_map(target: Sequence[str], source: Sequence[str]) -> Conversion | None:
    if len(source) == MAX_CODES:
        return None
    mapping = _by_code_list(target, source) or _by_spelling(target, source)
    changed = [f"{code} → {label}" for code, label in mapping.items() if label not in (code, None)]
    if not changed or 2 * sum(label is not None for label in mapping.values()) <= len(source):
        return None
    listed = ", ".join(changed[:3]) + ", ..." * (len(changed) > 3)
    return Conversion("values", f"another code list: {listed}", {"map": mapping})


def _by_code_list(target: Sequence[str], source: Sequence[str]) -> dict[str, str | None]:
    names = ["yes", "sex", "month", "weekday"]
    has_codes = [all(len(v) in (2, 3) and v.isalpha() for v in side) for side in (target, source)]
    if any(has_codes) and not all(len(side[0]) == len(target[0]) for side in (target, source)):
        names += ["country", "state"]  # these lists take a while to load
    for name in names:
        lookup = code_lookup(name)
        known = [[value for value in side if value.lower() in lookup] for side in (target, source)]
        # Digits stand for yes and no by a convention; for sexes and weekdays there is none.
        is_guess = name in ("sex", "weekday") and any(side[0].isdigit() for side in known if side)
        if is_guess or any(
            len(found) < 0.6 * len(side)
            for found, side in zip(known, (target, source), strict=True)
        ):
            continue
        written = {lookup[value.lower()]: value for value in known[0]}
        forms = [
            [s.lower() for s in entry].index(value.lower()) for entry, value in written.items()
        ]
        form = max(forms, key=forms.count)
        entries = {value: lookup.get(value.lower()) for value in source}
        return {
            value: written.get(entry, entry[form]) if entry else None
            for value, entry in entries.items()
        }
    return {}


def _by_spelling(target: Sequence[str], source: Sequence[str]) -> dict[str, str | None]:
    """The same letters in another case, or one value as the start of exactly one other."""
    folded = {value.casefold(): value for value in target}

    def partner(value: str) -> str | None:
        key = value.casefold()
        if key in folded or len(target) > 20 or not key[0].isalpha():
            return folded.get(key)
        pairs = ((sorted((key, other), key=len), label) for other, label in folded.items())
        found = [
            label for (short, long), label in pairs if len(short) <= 4 and long.startswith(short)
        ]
        return found[0] if len(found) == 1 else None

    return {value: partner(value) for value in source}
