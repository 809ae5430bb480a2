"""A table as a publisher elsewhere would write it, by code that cleaning does not share."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

LOCALES = (
    "en_US en_GB en_IN de_DE de_CH fr_FR es_ES it_IT pt_BR nl_NL pl_PL ru_RU sv_SE tr_TR cs_CZ "
    "fi_FI ja_JP"
).split()
YES_NO = [("Y", "N"), ("TRUE", "FALSE"), ("1", "0"), ("ja", "nein"), ("Oui", "Non"), ("sí", "no")]
TRUTHS = {"yes": 0, "no": 1, "true": 0, "false": 1}

NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d{1,12})?")
DAY = re.compile(r"(19[5-9]|20[0-4])\d-\d\d-\d\d")
MOMENT = re.compile(DAY.pattern + r"[ T]\d\d:\d\d:\d\d")
LABEL = re.compile(r"[A-Za-z][A-Za-z ]{2,30}")
GAPS = {"", "NA", "N/A", "?", "NaN", "nan", "null"}


def respelled(known, cells, locale, rng: Random):
    """The kind of a column and a function that respells its cells, or nothing for other columns.

    `known` are the cells of the other half: a label that it lacks has no spelling to come back to.
    """
    values = [cell for cell in known + cells if cell not in GAPS]
    if len(values) < len(cells) or not set(known) - GAPS:
        return None
    if all(map(NUMBER.fullmatch, values)):
        return ("number", _number(values, locale, rng)) if len(set(values)) > 12 else None
    if all(map(DAY.fullmatch, values)):
        return "date", _day(locale, rng)
    if all(map(MOMENT.fullmatch, values)):
        return "date and time", _moment(locale, rng)
    if {value.lower() for value in values} in ({"yes", "no"}, {"true", "false"}):
        words = rng.choice(YES_NO)
        return "yes and no", lambda cell: words[TRUTHS[cell.lower()]]
    if all(map(LABEL.fullmatch, values)) and 5 * len(set(values)) <= len(values):
        change = rng.choice([str.upper, str.lower, str.title, " {} ".format, _snake])
        return "label", lambda cell: change(cell) if cell in known else cell
    return None


def _snake(cell):
    return cell.lower().replace(" ", "_")


def _number(values, locale, rng):
    places = max(len(value.partition(".")[2]) for value in values)
    style = rng.choice(["grouped", "grouped", "plain", "money", "brackets", "trailing"])

    def spell(cell):
        number = Decimal(cell)
        if style == "money" and places <= 2:
            currency = {"en_US": "USD", "en_GB": "GBP", "de_CH": "CHF"}.get(locale, "EUR")
            return format_currency(number, currency, locale=locale)
        options = {"locale": locale, "decimal_quantization": False}
        if style in ("brackets", "trailing") and number < 0:
            size = format_decimal(-number, **options)
            return f"({size})" if style == "brackets" else f"{size}-"
        return format_decimal(number, group_separator=style != "plain", **options)

    return spell


def _day(locale, rng):
    style = rng.choice(["short", "short", "medium", "long", "full", "serial", "compact"])

    def spell(cell):
        day = date.fromisoformat(cell)
        if style == "serial":
            return str((day - date(1899, 12, 30)).days)
        return f"{day:%Y%m%d}" if style == "compact" else format_date(day, style, locale)

    return spell


def _moment(locale, rng):
    style = rng.choice(["short", "medium", "epoch"])

    def spell(cell):
        moment = datetime.fromisoformat(cell)
        if style == "epoch":
            return str(int(moment.replace(tzinfo=UTC).timestamp()))
        clock = f"{moment:%I:%M:%S %p}" if locale == "en_US" else f"{moment:%H:%M:%S}"
        return f"{format_date(moment, style, locale)} {clock}"

    return spell
