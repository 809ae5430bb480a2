"""Settling a column's unit and currency, from what its names and cells state."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from varmatch_cli.cleaning.choosing.strands import Strand, grouped, typical_number
from varmatch_cli.cleaning.choosing.survey import total, typical_size
from varmatch_cli.cleaning.comparing.scales import MIN_NUMBERS, THOUSAND, sizes_of, thousandfold
from varmatch_cli.lexicon.currencies import currency_in_name, currency_spelled, distinct_currencies
from varmatch_cli.lexicon.units import (
    Unit,
    in_dimension,
    shared_dimension,
    units_in_name,
    units_of,
    units_spelled,
)

USUAL_SHARE = 0.2  # of a file's numbers. A unit on fewer is a stray remark, as in `13 FT`
SLACK = 3  # how many times larger one source's typical number may be, in the same unit
FAR = 10  # and how many times larger before that needs a look
_SCALE_WORD_LETTERS = 2  # `bn` and `million` are scales wherever they stand; `m` and `k` are not


@dataclass(frozen=True)
class Measure:
    unit: str | None
    currencies: set[str]


def choose_measure(name: str, given_unit: str | None, strands: Sequence[Strand]) -> Measure:
    """Find the `unit` of each strand's bare numbers, and say what the column is in."""
    currencies = {form.currency for strand in strands for form in strand.survey.numbers}
    currencies |= set(map(stated_currency, strands))
    unit = _choose_unit(name, given_unit, strands)
    return Measure(unit, distinct_currencies({each for each in currencies if each}))


def stated_currency(strand: Strand) -> str | None:
    """That of its name or of its row of units."""
    return currency_spelled(strand.stated_unit) or currency_in_name(strand.name)


def _named(strand: Strand) -> list[Unit]:
    if strand.recipe.unit:
        return units_spelled(strand.recipe.unit)[:1]
    return units_spelled(strand.stated_unit) or units_in_name(strand.name)


def _in_cells(strand: Strand) -> list[str]:
    """The units that its cells spell out, commonest first, unless they are strays."""
    forms = [form for form in strand.survey.numbers if form.unit]
    if total(forms) < USUAL_SHARE * total(strand.survey.numbers) and not _named(strand):
        forms = [f for f in forms if f.currency or _is_scale_word(str(f.unit))]
    forms.sort(key=lambda form: -form.count)
    return list(dict.fromkeys(str(form.unit) for form in forms))


def _is_scale_word(spelling: str) -> bool:
    units = units_spelled(spelling)
    return len(spelling) >= _SCALE_WORD_LETTERS and units[0].dimension == "scale"


def _choose_unit(name: str, given: str | None, strands: Sequence[Strand]) -> str | None:
    in_cells = [units_spelled(spelling) for strand in strands for spelling in _in_cells(strand)]
    in_names = [units for strand in strands if (units := _named(strand))]
    wanted = units_spelled(given)[:1] if given else units_in_name(name)
    statements = [units for units in (wanted, *in_names, *in_cells) if units]
    if not statements:
        _doubt_thousandfold(strands)
        return None
    dimension = shared_dimension(statements)
    if dimension is None and in_cells:  # the `min` of `weight_min` is no unit
        dimension = shared_dimension(in_cells) or in_cells[0][0].dimension
    if dimension is None:
        _doubt_names(strands)
        return given
    stated = [unit for units in statements if (unit := in_dimension(units, dimension))]
    groups = list(
        grouped(
            strands, lambda strand: (strand.layout, strand.stated_unit, bool(_in_cells(strand)))
        ).values()
    )
    reference = _reference_size(strands, stated[0])
    units = [_unit_of_bare_numbers(group, stated, reference) for group in groups]
    target = in_dimension(wanted, dimension) or _usual_unit(units)
    if not (given or in_cells):
        if set(units) == {target}:
            return None
        if _drives_apart(groups, units):
            _doubt_names(strands)
            return None
    if set(units) != {target}:
        for group, unit in zip(groups, units, strict=True):
            for strand in group:
                strand.found["unit"] = unit.symbol
    return target.symbol


def _usual_unit(units: Sequence[Unit]) -> Unit:
    if units[0].dimension == "scale":
        return units_spelled("ones")[0]
    return max(units, key=units.count)


def _drives_apart(groups: Sequence[Sequence[Strand]], units: Sequence[Unit]) -> bool:
    """`sales_week` and `sales_day` end in units, but converting them only widens the gap."""
    sized = [(typical_number(group), unit) for group, unit in zip(groups, units, strict=True)]
    before = [size for size, _ in sized if size]
    after = [size * unit.size for size, unit in sized if size]
    if len(before) < 2 or units[0].dimension == "temperature":
        return False
    return max(after) / min(after) > SLACK * max(before) / min(before)


def _doubt_names(strands: Sequence[Strand]) -> None:
    first, *others = [strand for strand in strands if _named(strand)] or strands[:1]
    for other in others:
        if _named(other)[0] != _named(first)[0]:
            message = f'"{other.name}" and "{first.name}" may differ in unit; neither was converted'
            other.doubt("unit", message)


def _reference_size(strands: Sequence[Strand], target: Unit) -> float | None:
    """The typical number, in the target's unit, of those that state their own."""
    sized = []
    for strand in strands:
        for form in strand.survey.numbers:
            units = units_spelled(form.unit) if form.unit else _named(strand)
            if unit := in_dimension(units, target.dimension):
                [(size, count)] = strand.sized([form])
                sized.append((size * float(unit.size / target.size), count))
    return typical_size(sized)


def _unit_of_bare_numbers(
    group: Sequence[Strand], stated: Sequence[Unit], reference: float | None
) -> Unit:
    """`reference` is the typical number of those that state a unit, in the first of `stated`."""
    strand, dimension = group[0], stated[0].dimension
    if named := in_dimension(_named(strand), dimension):
        return named
    spelled = [in_dimension(units_spelled(each), dimension) for each in _in_cells(strand)]
    assumed = units_spelled("ones")[0] if dimension == "scale" else stated[0]
    if spelled and spelled[0] and dimension != "scale":
        assumed = spelled[0]
    size = typical_number(group)
    if size is None or len(spelled) == 1 or (spelled and dimension == "scale"):
        return assumed
    ratio = size / reference * float(assumed.size / stated[0].size) if reference else 1.0
    unit = _evident_unit(group, ratio, assumed) or assumed
    misfit = abs(math.log(ratio * unit.size / assumed.size))
    if len(set(stated)) > 1 or misfit > math.log(SLACK if unit != assumed else FAR):
        message = f"its numbers state no unit, and were taken for {unit.symbol}"
        strand.doubt("unit", message, [each.symbol for each in units_of(dimension)])
    return unit


def _evident_unit(group: Sequence[Strand], ratio: float, target: Unit) -> Unit | None:
    """Another unit, where numbers are a thousand times off, or a hundred for a share."""
    if target.dimension == "share":
        is_within_one = all(
            max(-form.low, form.high) <= 1
            for strand in group
            for form in strand.survey.numbers
            if not form.unit
        )
        [fraction], [percent] = units_spelled("fraction"), units_spelled("%")
        as_percent = ratio * percent.size / target.size  # against the others, were it percent
        return fraction if is_within_one and as_percent < 1 / 10 else percent
    if sum(total(strand.survey.numbers) for strand in group) < MIN_NUMBERS:
        return None
    for unit in units_of(target.dimension):
        steps = math.log(unit.size / target.size, THOUSAND)
        is_thousandfold = round(steps) != 0 and math.isclose(steps, round(steps))
        if is_thousandfold and 1 / FAR < ratio * unit.size / target.size < FAR:
            return unit
    return None


def _doubt_thousandfold(strands: Sequence[Strand]) -> None:
    """Nothing states a unit, so nothing is converted."""
    first, *others = (files[0] for files in grouped(strands, lambda each: each.layout).values())
    for other in others:
        if not other.recipe.factor and (factor := thousandfold(_sizes(first), _sizes(other))):
            size = "smaller" if factor > 1 else "larger"
            message = f"its numbers are a thousand times {size} than those of {first.layout}"
            other.doubt("factor", message, [f"{factor:g}"])


def _sizes(strand: Strand) -> list[float]:
    return sizes_of(strand.survey.values, strand.found.get("decimal") or ".")
