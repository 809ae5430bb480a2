"""Units of measure, as names and cells state them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from varmatch_cli.lexicon.vocabulary import normal_name

# For each dimension, each unit's size and its spellings, of which the first is its symbol.
# Tons and gallons are absent, because each is two units.
_UNITS = {
    "time": {
        "1e-9": "ns, nanosecond",
        "1e-6": "µs, μs, usec, microsecond",
        "1e-3": "ms, msec, millis, millisecond",
        "1": "s, sec, second, sek, sekunde, sekunden, segundo, seconde, secondi, сек",
        "60": "min, m, minute, minuten, minuto, minuti, мин",
        "3600": "h, hr, hour, std, stunde, stunden, hora, heure, ore, uur, ч",
        "86400": "d, day, tage, dia, jour, giorni, dagen",
        "604800": "wk, week, wochen, semana, semaine",
    },
    "age": {
        "1": "mo, month, monate, meses, mois, mesi",
        "12": "yr, y, year, jahre, anos, ans, anni",
    },
    "length": {
        "1e-3": "mm, millimeter, millimetre, мм",
        "1e-2": "cm, centimeter, centimetre, zentimeter, см",
        "1": "m, meter, metre, metro, metri, м",
        "1e3": "km, kilometer, kilometre, kilometro, км",
        "0.0254": "in, inch, inches, zoll, pulgada, pouce",
        "0.3048": "ft, foot, feet",
        "0.9144": "yd, yard",
        "1609.344": "mi, mile, meilen, milla",
    },
    "area": {
        "1": "m², m2, sqm, sq m, qm, square meter, square metre",
        "1e4": "ha, hectare, hektar",
        "1e6": "km², km2, sqkm, sq km, square km, square kilometer, square kilometre",
        "0.09290304": "ft², ft2, sqft, sq ft, square ft, square feet, square foot",
        "4046.8564224": "acre",
        "2589988.110336": "mi², mi2, sqmi, sq mi, square mile",
    },
    "volume": {
        "1e-3": "ml, cc, milliliter, millilitre, мл",
        "1e-2": "cl",
        "1e-1": "dl",
        "1": "l, liter, litre, litro, л",
        "1e3": "m³, m3, cubic meter, cubic metre",
    },
    "mass": {
        "1e-9": "µg, μg, ug, mcg, microgram",
        "1e-6": "mg, milligram, мг",
        "1e-3": "g, gram, gramm, gramme, gramo, г",
        "1": "kg, kilo, kilogram, kilogramm, кг",
        "1e3": "t, tonne, tonnen, metric ton",
        "0.028349523125": "oz, ounce",
        "0.45359237": "lb, pound",
    },
    "temperature": {
        "1": "°C, c, ºc, ℃, degc, deg c, celsius",
        "5/9": "°F, f, ºf, ℉, degf, deg f, fahrenheit",
        "1.0": "K, kelvin",
    },
    "length/time": {"5/18": "km/h, kmh, kph, kmph", "0.44704": "mph", "463/900": "kn, knot"},
    "pressure": {
        "1": "Pa, pascal",
        "100": "hPa, mbar, millibar",
        "1e3": "kPa",
        "1e5": "bar",
        "133.322387415": "mmHg",
        "3386.389": "inHg",
        "6894.757293168": "psi",
    },
    "energy": {
        "1e3": "kJ",
        "4184": "kcal",
        "3600": "Wh",
        "3.6e6": "kWh",
        "3.6e9": "MWh",
        "3.6e12": "GWh",
    },
    "power": {"1": "W, watt", "1e3": "kW", "1e6": "MW", "1e9": "GW"},
    "share": {"1e-2": "%, pct, percent, percentage, prozent", "1e-3": "‰", "1": "fraction"},
    "scale": {
        "1e-2": "cents",
        "1": "ones",
        "1e3": "thousand, k, 000, 000s, 1000s, tsd, tausend, milliers",
        "1e6": "million, m, mn, mm, mio, millionen, millones",
        "1e9": "billion, bn, mrd",
    },
}
_ZERO_POINTS = {"°F": Fraction(-160, 9), "K": Fraction("-273.15")}  # in °C
_PER = re.compile(r"/| (?:per|pro|por|par) ")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_SIGNS = str.maketrans({"%": " pct ", "/": " per "})
_QUALIFIERS = {"sq", "square", "cubic", "cu", "fl", "fluid", "nautical", "troy"}
MAX_UNIT_WORDS = 4  # as in `kg per square metre`


@dataclass(frozen=True)
class Unit:
    symbol: str
    dimension: str
    size: Fraction
    zero: Fraction = Fraction(0)

    def to(self, other: Unit) -> tuple[Fraction, Fraction]:
        """The factor and then the offset that turn a number of these into the other."""
        return self.size / other.size, (self.zero - other.zero) / other.size


@cache
def _by_spelling() -> dict[str, list[Unit]]:
    found: dict[str, list[Unit]] = {}
    for dimension, sizes in _UNITS.items():
        for size, listed in sizes.items():
            spellings = listed.split(", ")
            zero = _ZERO_POINTS.get(spellings[0], Fraction(0))
            unit = Unit(spellings[0], dimension, Fraction(size), zero)
            for spelling in spellings:
                found.setdefault(spelling.lower(), []).append(unit)
    return found


def units_of(dimension: str) -> list[Unit]:
    every = (unit for units in _by_spelling().values() for unit in units)
    return list(dict.fromkeys(unit for unit in every if unit.dimension == dimension))


def units_spelled(text: str) -> list[Unit]:
    """What the text can mean: `m` is metres, minutes or millions. Quotients are read too."""
    if text.startswith("mW"):  # in lower case it would pass for a megawatt
        return []
    spelling = text.strip(" .").lower()
    known = _by_spelling()
    singular = spelling.removesuffix("s") if len(spelling) > 2 else spelling
    if units := known.get(spelling) or known.get(singular):
        return sorted(units, key=lambda unit: unit.symbol.lower() != spelling)
    parts = _PER.split(f" {spelling}")
    if len(parts) != 2:
        return []
    above = units_spelled(parts[0]) if parts[0].strip() else [Unit("", "", Fraction(1))]
    return [
        Unit(f"{a.symbol}/{b.symbol}", f"{a.dimension}/{b.dimension}", a.size / b.size)
        for a in above[:1]
        for b in units_spelled(parts[1])[:1]
    ]


def units_in_name(name: str) -> list[Unit]:
    """The unit that a column's name has in brackets or at its end, as `units_spelled` gives it."""
    for text in [*_BRACKETED.findall(name), name]:
        if text != name and (units := units_spelled(text)):
            return units
        words = normal_name(text.translate(_SIGNS)).split()
        for length in range(min(MAX_UNIT_WORDS, len(words)), 0, -1):
            ending, before = " ".join(words[-length:]), words[:-length]
            if units := units_spelled(ending):
                is_whole_unit = not (before and before[-1] in _QUALIFIERS)
                # A lone letter names a column; it is not its unit.
                return units if is_whole_unit and (before or len(ending) > 1) else []
    return []


def shared_dimension(statements: Iterable[Sequence[Unit]]) -> str | None:
    """The one dimension in which every statement of a unit can be read, if there is one."""
    first, *others = statements
    for unit in first:
        if all(in_dimension(other, unit.dimension) for other in others):
            return unit.dimension
    return None


def in_dimension(units: Iterable[Unit], dimension: str | None) -> Unit | None:
    return next((unit for unit in units if unit.dimension == dimension), None)
