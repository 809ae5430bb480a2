"""Noticing that two matched columns are spelled differently, and proposing a conversion."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from varmatch_cli.cleaning.comparing import date_formats
from varmatch_cli.cleaning.comparing.relabelling import (
    are_labels,
    may_be_label,
    may_be_recoded,
    relabel,
)
from varmatch_cli.cleaning.comparing.scales import sizes_of, thousandfold
from varmatch_cli.cleaning.converting.pair_conversions import NUMBER_PATTERNS
from varmatch_cli.lexicon.numbers import OTHER_MARK
from varmatch_cli.lexicon.units import (
    Unit,
    in_dimension,
    shared_dimension,
    units_in_name,
    units_spelled,
)
from varmatch_cli.results import Conversion
from varmatch_cli.tables.table import Sample

VALUES_JUDGED = 200
MAX_CODES = 300
MOST = 0.9
SHOWN = 3

_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_SUFFIX = re.compile(r"(?<=[0-9]) ?[^0-9]{2,12}$")


class _Side:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def values(self, column: int) -> list[str]:
        return self.sample.distinct(column, VALUES_JUDGED)

    def counts(self, column: int) -> Counter[str]:
        values = self.sample.distinct(column, MAX_CODES)
        labels = {value for value in values if may_be_label(value, values)}
        return Counter(filter(labels.__contains__, map(str.strip, self.sample.column(column))))

    def date_formats(self, values: Sequence[str]) -> list[str]:
        """Where a column leaves the order of day and month open, the table's others settle it."""
        forms = date_formats.fitting_formats(values)
        if len(set(map(date_formats.has_day_first, forms))) < 2 or self._has_day_first is None:
            return forms
        return [form for form in forms if date_formats.has_day_first(form) == self._has_day_first]

    @cached_property
    def _has_day_first(self) -> bool | None:
        columns = range(len(self.sample.names))
        dated = [
            i for i in columns if any(map(date_formats.is_date_like, self.sample.distinct(i, 1)))
        ]
        return date_formats.shows_day_first(value for i in dated for value in self.values(i))


class Proposer:
    """Proposes to rewrite columns of the right table as the left one spells them."""

    def __init__(self, left: Sample, right: Sample) -> None:
        self._left = _Side(left)
        self._right = _Side(right)

    def propose(self, row: int, column: int) -> Conversion | None:
        """For the left table's column `row`, and the right one's `column`."""
        target, source = self._left.values(row), self._right.values(column)
        names = self._left.sample.names[row], self._right.sample.names[column]
        if not (target and source):
            return None
        if all(date_formats.is_date_like(side[len(side) // 2]) for side in (target, source)):
            return self._date_conversion(target, source)
        wanted, found = _NumberColumn.of(target, names[0]), _NumberColumn.of(source, names[1])
        if wanted and found:
            return _number_conversion(wanted, found)
        shared = len(set(target) & set(source))
        if 2 * shared >= min(len(target), len(source)):
            return None
        return _value_map(self._left.counts(row), self._right.counts(column), names)

    def _date_conversion(self, target: Sequence[str], source: Sequence[str]) -> Conversion | None:
        if _ISO.fullmatch(target[0]) and _ISO.fullmatch(source[0]):
            return None
        wanted, found = self._left.date_formats(target), self._right.date_formats(source)
        if not (wanted and found) or set(wanted) & set(found):
            return None
        description = f"another date format: {source[0]} against {target[0]}"
        if any(len(set(map(date_formats.has_day_first, forms))) > 1 for forms in (wanted, found)):
            description += "; check which is the day and which the month"
        if "%y" in found[0]:
            description += "; years 69 to 99 would become 1969 to 1999, and the rest 2000 to 2068"
        form = wanted[0]
        if "%M" in found[0] and "%M" not in form:
            form += " %H:%M:%S"  # the time of day is not thrown away
        if "%z" in found[0] and "%z" not in form:
            form = form.removesuffix("Z") + "%z"
        return Conversion("date", description, {"from": found[0], "to": form})


@dataclass(frozen=True)
class _NumberColumn:
    values: list[str]  # without the suffix
    marks: list[str]  # the decimal marks with which nearly all of them are numbers
    suffix: str  # a unit that every cell ends in
    units: list[Unit]

    @classmethod
    def of(cls, values: Sequence[str], name: str) -> _NumberColumn | None:
        ending = _SUFFIX.search(values[0])
        suffix = ending[0] if ending and units_spelled(ending[0]) else ""
        if not all(value.endswith(suffix) for value in values):
            return None
        bare = [value.removesuffix(suffix) for value in values]
        marks = [mark for mark in NUMBER_PATTERNS if _fit_most(bare, mark)]
        if not marks:
            return None
        return cls(bare, marks, suffix, units_spelled(suffix) if suffix else units_in_name(name))


def _fit_most(values: Sequence[str], mark: str) -> bool:
    """A stray word is allowed; a number that needs the other mark is not."""
    pattern, other = NUMBER_PATTERNS[mark], NUMBER_PATTERNS[OTHER_MARK[mark]]
    if not any(map(pattern.fullmatch, values[:3])):
        return False
    misfits = [value for value in values if not pattern.fullmatch(value)]
    return len(misfits) <= (1 - MOST) * len(values) and not any(map(other.fullmatch, misfits))


def _number_conversion(target: _NumberColumn, source: _NumberColumn) -> Conversion | None:
    shared = [mark for mark in target.marks if mark in source.marks]
    to_mark, from_mark = (shared[0], shared[0]) if shared else (target.marks[0], source.marks[0])
    settings: dict[str, object] = {"from_decimal": from_mark, "to_decimal": to_mark}
    notes = []
    if not shared:
        notes.append(f"another decimal mark: {source.values[0]} against {target.values[0]}")
    if target.units and source.units:
        dimension = shared_dimension([target.units, source.units])
        wanted, found = (in_dimension(side.units, dimension) for side in (target, source))
        if wanted and found and wanted != found:
            notes.append(f"another unit: {found.symbol} against {wanted.symbol}")
            factor, offset = map(float, found.to(wanted))
            settings |= {"factor": factor, "offset": offset}
            if not math.log10(factor).is_integer():
                places = max(len(value.partition(to_mark)[2]) for value in target.values)
                settings["decimals"] = places + 1
    elif scale := thousandfold(
        sizes_of(target.values, to_mark), sizes_of(source.values, from_mark)
    ):
        notes.append(f"probably another scale: times {scale:g}")
        settings |= {"factor": scale, "offset": 0}
    if source.suffix or target.suffix:
        settings |= {"from_suffix": source.suffix, "to_suffix": target.suffix}
    return Conversion("number", "; ".join(notes), settings) if notes else None


def _value_map(
    target: Counter[str], source: Counter[str], names: Sequence[str]
) -> Conversion | None:
    if len(source) == MAX_CODES or not may_be_recoded([target, source], names):
        return None
    only_code_lists = not are_labels([target, source], names)
    found = relabel(source, target, closed=False, only_code_lists=only_code_lists).values
    changed = [f"{code} → {found[code]}" for code in source if found.get(code, code) != code]
    if not changed or 2 * len(found) <= len(source):
        return None
    listed = ", ".join(changed[:SHOWN] + ["..."] if len(changed) > SHOWN else changed)
    mapping = {code: found.get(code) for code in source}
    return Conversion("values", f"another code list: {listed}", {"map": mapping})
