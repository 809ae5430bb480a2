"""Settling a column's unit and currency, from what its names and cells state."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from varmatch_cli.cleaning.strands import Strand, grouped, typical_number
from varmatch_cli.cleaning.survey import total, typical_size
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
THOUSAND = 1000
SLACK = 3  # how many times larger one source's typical number may be, in the same unit
MIN_NUMBERS = 8  # fewer have no typical size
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
        return given
    stated = [unit for units in statements if (unit := in_dimension(units, dimension))]
    target = stated[0]
    if dimension == "scale" and not in_dimension(wanted, dimension):
        target = units_spelled("ones")[0]
    is_needed = bool(given or in_cells)
    groups = grouped(strands, lambda strand: (strand.layout, bool(_in_cells(strand))))
    reference = _reference_size(strands, target)
    for group in groups.values():
        unit = _unit_of_bare_numbers(group, target, reference, is_contested=len(set(stated)) > 1)
        is_needed |= unit != target
        for strand in group:
            strand.found["unit"] = unit.symbol
    if not is_needed or all(strand.found["unit"] == target.symbol for strand in strands):
        for strand in strands:
            del strand.found["unit"]
    return target.symbol if is_needed else None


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
    group: Sequence[Strand], target: Unit, reference: float | None, *, is_contested: bool
) -> Unit:
    strand = group[0]
    if named := in_dimension(_named(strand), target.dimension):
        return named
    spelled = [in_dimension(units_spelled(each), target.dimension) for each in _in_cells(strand)]
    size = typical_number(group)
    if size is None:
        return target
    if target.dimension == "scale" and spelled:
        return units_spelled("ones")[0]
    if len(spelled) == 1 and spelled[0]:
        return spelled[0]
    if reference and (evident := _evident_unit(group, size / reference, target)):
        return evident
    if is_contested:
        message = f"its numbers state no unit, and were taken for {target.symbol}"
        strand.doubt("unit", message, [unit.symbol for unit in units_of(target.dimension)])
    return target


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
        if is_thousandfold and 1 / SLACK < ratio * unit.size / target.size < SLACK:
            return unit
    return None


def thousandfold(first: Sequence[Strand], second: Sequence[Strand]) -> float | None:
    """The factor from the second's numbers to the first's, if it is a thousand or a thousandth."""
    sizes = typical_number(first), typical_number(second)
    counts = [sum(strand.survey.distinct for strand in side) for side in (first, second)]
    if not (sizes[0] and sizes[1]) or min(counts) < MIN_NUMBERS:
        return None
    for factor, larger, smaller in ((THOUSAND, first, second), (1 / THOUSAND, second, first)):
        if 1 / 2 < sizes[0] / sizes[1] / factor < 2 and _are_apart(larger, smaller):
            return factor
    return None


def _are_apart(larger: Sequence[Strand], smaller: Sequence[Strand]) -> bool:
    """Skewed numbers, such as populations, differ a thousandfold by chance, but then overlap."""
    highest = max(form.high for strand in smaller for form in strand.survey.numbers)
    forms = [form for strand in larger for form in strand.survey.numbers if form.high]
    return total(form for form in forms if form.low <= highest) <= USUAL_SHARE / 2 * total(forms)


def _doubt_thousandfold(strands: Sequence[Strand]) -> None:
    """Nothing states a unit, so nothing is converted."""
    first, *others = grouped(strands, lambda strand: strand.layout).values()
    for other in others:
        if not other[0].recipe.factor and (factor := thousandfold(first, other)):
            size = "smaller" if factor > 1 else "larger"
            message = f"its numbers are a thousand times {size} than those of {first[0].layout}"
            other[0].doubt("factor", message, [f"{factor:g}"])
