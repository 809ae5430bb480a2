"""Codes and labels that everybody shares. Each entry holds the spellings of one thing."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

LIST_NAMES = ("yes", "sex", "country", "state", "month", "weekday")

_YES_NO = (
    *(("yes", "no"), ("Y", "N"), ("true", "false"), ("1", "0"), ("T", "F"), ("Yes", "No")),
    *(("ja", "nein"), ("sí", "no"), ("oui", "non"), ("да", "нет"), ("是", "否")),
)
SEXES = (
    *(("male", "female"), ("M", "F"), ("m", "f"), ("Male", "Female"), ("Men", "Women"), ("1", "2")),
    *(("männlich", "weiblich"), ("hombre", "mujer"), ("муж", "жен"), ("男", "女"), ("M", "W")),
)
# Cleaning knows more spellings than training draws from.
_MORE_YES_NO = (
    *(("si", "no"), ("sì", "no"), ("sim", "não"), ("sim", "nao"), ("ja", "nee"), ("ja", "nej")),
    *(("ja", "nei"), ("tak", "nie"), ("ano", "ne"), ("igen", "nem"), ("kyllä", "ei")),
    *(("evet", "hayır"), ("da", "nu"), ("так", "ні"), ("ναι", "όχι"), ("はい", "いいえ")),
    *(("예", "아니요"), ("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso")),
    *(("vero", "falso"), ("verdadeiro", "falso"), ("waar", "onwaar"), ("истина", "ложь")),
    *(("J", "N"), ("S", "N"), ("O", "N"), ("V", "F"), ("1.0", "0.0"), ("✓", "✗")),
)
_MORE_SEXES = (
    *(("man", "woman"), ("masculino", "femenino"), ("masculino", "feminino"), ("homme", "femme")),
    *(("masculin", "féminin"), ("maschio", "femmina"), ("uomo", "donna"), ("Mann", "Frau")),
    *(("man", "vrouw"), ("mężczyzna", "kobieta"), ("мужской", "женский"), ("М", "Ж")),
)
_OTHER_COUNTRY_NAMES = {
    "GB": "UK",
    "RU": "Russia",
    "TR": "Turkey",
    "CZ": "Czech Republic",
    "CI": "Ivory Coast",
    "NL": "The Netherlands",
}
_NAMING_LANGUAGES = "en de fr es it pt nl pl sv ru tr".split()

YES_NO_PAIRS = [(yes.lower(), no.lower()) for yes, no in (*_YES_NO, *_MORE_YES_NO)]
TRUTH_VALUES = {"x": "true"} | {
    word: truth
    for pair in YES_NO_PAIRS
    for word, truth in zip(pair, ("true", "false"), strict=True)
}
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


@cache
def wide_code_list(name: str, *, translated: bool) -> Sequence[tuple[str, ...]]:
    """A list with more spellings in each entry; if `translated`, in other languages too."""
    if name in ("yes", "sex"):
        pairs = (*_YES_NO, *_MORE_YES_NO) if name == "yes" else (*SEXES, *_MORE_SEXES)
        return list(zip(*pairs, strict=True))
    return [
        (
            *entry,
            *(_formal_names(entry[1]) if name == "country" else ()),
            *(_translations(name, entry) if translated else ()),
        )
        for entry in code_list(name)
    ]


def _formal_names(code: str) -> tuple[str, str, str]:
    import pycountry

    country: Any = pycountry.countries.get(alpha_2=code)
    official = getattr(country, "official_name", country.name)
    return country.name, official, _OTHER_COUNTRY_NAMES.get(code, country.name)


def _translations(name: str, entry: tuple[str, ...]) -> Iterator[str]:
    for locale in _naming_locales():
        if name == "country":
            yield locale.territories.get(entry[1], entry[0])
        elif name == "month":
            yield locale.months["stand-alone"]["wide"][int(entry[2])]
        elif name == "weekday":
            yield locale.days["stand-alone"]["wide"][int(entry[2]) - 1]


@cache
def _naming_locales() -> list[Any]:
    from babel import Locale

    return [Locale(language) for language in _NAMING_LANGUAGES]
