"""The names of months and weekdays."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache

# Babel's data takes a fifth of a second to load, which these commonest spellings are spared.
_MONTH_NAMES = (
    "jan january januar janvier janv enero ene gennaio gen janeiro januari",
    "feb february februar février févr febrero febbraio fevereiro fev februari",
    "mar march märz mär mrz mars marzo março maart",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
)
COMMON_MONTHS = {
    name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()
}
ENGLISH_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|[a-z]*day)?$"
LANGUAGES = (
    "en de de_AT fr es es_PE it pt nl pl ru uk cs sk hu ro sv da nb fi tr el bg hr sl sr sr_Latn "
    "lt lv et ca id ms he ar hi"
).split()
SHORTEST_ABBREVIATION = 3


def month_numbers(words: Collection[str]) -> dict[str, int]:
    """The month of each lower-case word of one column, where it names one.

    `listopad` is November in Polish and October in Croatian, so the languages that know most of
    the words decide, and a word on which they disagree is left out.
    """
    if all(word in COMMON_MONTHS for word in words):
        return {word: COMMON_MONTHS[word] for word in words}
    unaccented = {word: _unaccented(word) for word in words}
    readings = [
        {word: months[plain] for word, plain in unaccented.items() if plain in months}
        for months in map(_months_of, LANGUAGES)
    ]
    found = {word: COMMON_MONTHS[word] for word in words if word in COMMON_MONTHS}
    for word in words:
        knowing = [reading for reading in readings if word in reading]
        most = max(map(len, knowing), default=0)
        months = {reading[word] for reading in knowing if len(reading) == most}
        if len(months) == 1:
            found[word] = months.pop()
    return found


@cache
def _months_of(language: str) -> dict[str, int]:
    """Each name of a month, and each beginning that only one month's names have."""
    from babel import Locale

    forms = Locale.parse(language).months
    names = {
        (_unaccented(name).removeprefix("de ").removeprefix("d’"), month)
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for month, name in forms[context][width].items()
    }
    beginnings = {
        (name[:length], month)
        for name, month in names
        for length in range(SHORTEST_ABBREVIATION, len(name))
    }
    uses = Counter(beginning for beginning, _ in beginnings)
    return {start: month for start, month in beginnings if uses[start] == 1} | dict(names)


def is_weekday(word: str) -> bool:
    return _unaccented(word) in _weekdays()


@cache
def _weekdays() -> set[str]:
    from babel import Locale

    return {
        _unaccented(name)
        for language in LANGUAGES
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for name in Locale.parse(language).days[context][width].values()
    }


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold().strip(".׳॰").replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
