"""Codes and labels that everybody shares. Each entry holds the spellings of one thing."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache

LIST_NAMES = ("yes", "sex", "country", "state", "month", "weekday")

_YES_NO = (
    *(("yes", "no"), ("Y", "N"), ("true", "false"), ("1", "0"), ("T", "F"), ("Yes", "No")),
    *(("ja", "nein"), ("sí", "no"), ("oui", "non"), ("да", "нет"), ("是", "否")),
)
SEXES = (
    *(("male", "female"), ("M", "F"), ("m", "f"), ("Male", "Female"), ("Men", "Women"), ("1", "2")),
    *(("männlich", "weiblich"), ("hombre", "mujer"), ("муж", "жен"), ("男", "女"), ("M", "W")),
)
_MONTHS = [
    (f"{(day := datetime(2000, i, 1)):%B}", f"{day:%b}", str(i), f"{i:02}") for i in range(1, 13)
]
_WEEKDAYS = [(f"{(day := datetime(2001, 1, i)):%A}", f"{day:%a}", str(i)) for i in range(1, 8)]


@cache
def code_list(name: str) -> Sequence[tuple[str, ...]]:
    if name in ("yes", "sex"):
        return list(zip(*(_YES_NO if name == "yes" else SEXES), strict=True))
    if name in ("month", "weekday"):
        return _MONTHS if name == "month" else _WEEKDAYS
    import pycountry

    if name == "country":
        return [
            (getattr(c, "common_name", c.name), c.alpha_2, c.alpha_3) for c in pycountry.countries
        ]
    return sorted((s.name, s.code[3:]) for s in pycountry.subdivisions if s.country_code == "US")


@cache
def code_lookup(name: str) -> dict[str, tuple[str, ...]]:
    """The entry of each spelling, in lower case."""
    return {spelling.lower(): entry for entry in code_list(name) for spelling in entry}
