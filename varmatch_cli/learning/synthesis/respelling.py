"""The same column as another source would write it."""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from random import Random

from varmatch_cli.learning.corpus.tables import Column
from varmatch_cli.lexicon.code_lists import LIST_NAMES, code_list, code_lookup

type Spelling = Callable[[str], str]
type Units = list[tuple[float, float, str]]  # factor, offset and symbol

DATE_FORMATS = (
    *(
        "%Y-%m-%d",
        "%Y-%m-%d",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d/%m/%y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%d %B %Y",
    ),
    *("%Y%m%d", "%Y-%m", "%B %Y", "%b %d", "%a, %b %d", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
)
UNITS: dict[str, Units] = {
    "temperature": [(1.8, 32, "F"), (1 / 1.8, -17.78, "C"), (1, 0, "°C"), (1, 0, "°")],
    "weight": [(2.2046, 0, "lb"), (0.4536, 0, "kg"), (1, 0, "kg"), (1000, 0, "g")],
    "height": [(0.01, 0, "m"), (2.54, 0, "cm"), (0.3937, 0, "in"), (1, 0, "cm")],
    "distance": [(1.609, 0, "km"), (0.6214, 0, "mi"), (1000, 0, "m")],
    "speed": [(1.609, 0, "km/h"), (0.6214, 0, "mph")],
    "elevation": [(3.281, 0, "ft"), (0.3048, 0, "m"), (1, 0, "m")],
    "area": [(2.59, 0, "km²"), (0.386, 0, "sq mi"), (1e6, 0, "m2")],
    "duration": [(60, 0, "s"), (1, 0, "min"), (1 / 60, 0, "h")],
    "population": [(1e-3, 0, "k"), (1e-6, 0, "million"), (1e3, 0, "")],
    "percentage": [(100, 0, "%"), (0.01, 0, ""), (1, 0, "%")],
}
_ANY_UNITS: Units = [(1e-3, 0, "k"), (1e3, 0, ""), (100, 0, "%"), (0.01, 0, ""), (2.2046, 0, "lb")]
_UNIT_WORDS = (
    "kg",
    "m",
    "cm",
    "km",
    "%",
    "pts",
    "min",
    "mm",
    "ft",
    "h",
    "g",
    "EUR",
    "years",
    "pcs",
)
_UNSCALED = {
    "year",
    "birth year",
    "founding year",
    "age",
    "latitude",
    "longitude",
    "identifier",
    "rank",
}
_ANNOTATIONS = (
    *("{}, {}", "{}, {}", "{}; {}", "{} / {}", "{} {}", "{}-{}", "{} ({})", '["{}", "{}"]'),
    *("c. {}", "about {}", "~{}", "{}?", "{}*", "{}[1]", "* {}", '"{}"', "{} (est.)"),
)
_CYRILLIC = "абцдефгхийклмнопщрстувшжыз"


def respell(column: Column, rng: Random) -> Column:
    choose = {"n": _number_spelling, "d": _date_spelling, "t": _text_spelling}[column.kind]
    distinct = [cell for cell in dict.fromkeys(column.cells) if cell]
    spelling = _coded_spelling(column, distinct, rng) or choose(column, distinct, rng)
    if rng.random() < 0.2:
        spelling = _annotated(spelling, distinct, rng)
    return _rewrite(column, distinct, spelling)


def _annotated(spelling: Spelling, distinct: list[str], rng: Random) -> Spelling:
    """Some cells hold several values, a range, a qualifier or a footnote mark."""
    form, share = rng.choice(_ANNOTATIONS), rng.choice([0.15, 0.4, 0.9])

    def spell(cell: str) -> str:
        own = spelling(cell)
        return form.format(own, spelling(rng.choice(distinct))) if rng.random() < share else own

    return spell


def with_typos(column: Column, rng: Random) -> Column:
    share, rate = rng.choice([0.1, 0.3, 0.7, 1.0]), rng.uniform(0.03, 0.3)
    squeeze = rng.random() < 0.3

    def slip(char: str) -> str:
        if rng.random() > rate:
            return char
        if char.isdigit():
            return rng.choice(string.digits)
        return rng.choice([*string.ascii_lowercase, "", "", char * 2, "5"])

    def mistype(cell: str) -> str:
        if rng.random() > share:
            return cell
        return "".join(map(slip, cell.replace(" ", "") if squeeze else cell))

    if column.kind == "n":
        return replace(
            column, cells=[_jitter(cell, rate * share / 2, rng) for cell in column.cells]
        )
    return replace(column, cells=[mistype(cell[:100]) for cell in column.cells])


def with_gaps(column: Column, rng: Random) -> Column:
    share = rng.uniform(0.05, 0.8)
    filler = rng.choice(["", "", "", "", "", "unknown", "not reported", "0"])
    share = share / 3 if filler else share
    return replace(
        column, cells=[filler if rng.random() < share else cell for cell in column.cells]
    )


def other_script(rng: Random) -> Callable[[Column], Column]:
    """A cipher into Cyrillic or Chinese: text whose words mean nothing to the word vectors."""
    if rng.random() < 0.6:
        table = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())
        spelling: Spelling = lambda cell: cell.translate(table)  # noqa: E731
    else:
        offset = rng.randrange(3000)
        spelling = lambda cell: re.sub(  # noqa: E731
            r"[a-z]{1,3} ?",
            lambda m: chr(0x4E00 + (int(m[0].strip(), 36) * 31 + offset) % 6000),
            cell.lower(),
        )
    return lambda column: (
        _rewrite(column, set(column.cells), spelling) if column.kind == "t" else column
    )


def _rewrite(column: Column, distinct: Sequence[str] | set[str], spelling: Spelling) -> Column:
    spelled = {cell: spelling(cell) for cell in distinct}
    return replace(column, cells=[spelled.get(cell, cell) for cell in column.cells])


def _jitter(cell: str, size: float, rng: Random) -> str:
    try:
        return f"{float(cell) * rng.gauss(1, size):.{len(cell.partition('.')[2])}f}"
    except ValueError:
        return cell


def _coded_spelling(column: Column, distinct: list[str], rng: Random) -> Spelling | None:
    """Codes against labels, for the lists that everybody shares."""
    for name in LIST_NAMES:
        lookup = code_lookup(name)
        known = sum(cell.lower() in lookup for cell in distinct[:20])
        is_plausible = column.kind == "t" or name in (column.variable, "yes")
        if is_plausible and known > max(1, 0.7 * len(distinct[:20])):
            form = rng.randrange(len(code_list(name)[0]))
            return lambda cell: lookup[cell.lower()][form] if cell.lower() in lookup else cell
    return None


def _number_spelling(column: Column, distinct: list[str], rng: Random) -> Spelling:
    decimals = max((len(cell.partition(".")[2]) for cell in distinct[:20]), default=0)
    scale, offset, unit = 1.0, 0.0, ""
    is_measure = len(distinct) > 8 and column.variable not in _UNSCALED
    if column.variable in UNITS or (is_measure and rng.random() < 0.2):
        scale, offset, unit = rng.choice(UNITS.get(column.variable, _ANY_UNITS))
        decimals = max(
            0, decimals + (3 if scale < 0.1 else -2 if scale >= 100 else rng.randrange(2))
        )
    elif decimals and rng.random() < 0.6:
        decimals = max(int(decimals > 1), decimals - rng.randint(1, 3))
    templates = ["{}", "{} " + unit, "{}" + unit] if unit else ["{}"]
    if is_measure and not unit:
        unit = rng.choice(_UNIT_WORDS)
        templates += ["${}", "{} €", "£{}", "{} " + unit, "{}" + unit]
    elif not unit and not decimals:
        templates += (
            ["{}", "{}", "#{}", "{}.", "{:0>6}"]
            if column.variable in ("identifier", "rank")
            else []
        )
    template = rng.choice(templates)
    grouping = rng.choice(["", "", ","]) if is_measure else ""
    marks = str.maketrans(",.", ".,") if rng.random() < 0.2 else {}

    def spell(cell: str) -> str:
        try:
            number = float(cell.replace(",", "")) * scale + offset
        except ValueError:
            return cell
        return template.format(f"{number:{grouping}.{min(decimals, 9)}f}".translate(marks))

    return spell


def _date_spelling(column: Column, distinct: list[str], rng: Random) -> Spelling:
    form = rng.choice([*DATE_FORMATS, "epoch", "%Y"])

    def spell(cell: str) -> str:
        try:
            moment = datetime.fromisoformat(cell).replace(tzinfo=UTC)
        except ValueError:
            return cell
        return str(int(moment.timestamp())) if form == "epoch" else moment.strftime(form)

    return spell


def _text_spelling(column: Column, distinct: list[str], rng: Random) -> Spelling:
    def last_first(cell: str) -> str:
        if ", " in cell:
            return " ".join(reversed(cell.split(", ", 1)))
        first, _, last = cell.rpartition(" ")
        return f"{last}, {first}" if first else cell

    cut, extra = rng.randint(8, 30), rng.choice(distinct or [""])
    spellings: list[Spelling] = [
        *(str.lower, str.upper, str.title, str.lower, str.upper, str.title),
        lambda cell: cell.lower().replace(" ", "_"),
        lambda cell: re.sub(r"[^\w ]", "", cell),
        lambda cell: re.sub(r" ([^\w ]) ", r"\1", cell).title(),
        lambda cell: re.split(r"[,(;|]", cell)[0],
        lambda cell: cell[:cut],
        lambda cell: f"{cell}, {rng.choice(distinct)}" if rng.random() < 0.4 else cell,
        lambda cell: (
            f"{cell} ({rng.choice([extra[:3].upper(), rng.randint(1950, 2020)])})"
            if rng.random() < 0.3
            else cell
        ),
        lambda cell: f'["{cell}"]',
    ]
    if sum(1 <= cell.count(" ") <= 2 for cell in distinct) > 0.7 * len(distinct):
        spellings += [last_first] * 4 + [lambda cell: re.sub(r"^(\w)\w+ ", r"\1. ", cell)]
    if len(distinct) <= 12:
        spellings += [lambda cell: cell[:3].upper(), lambda cell: cell[0].upper()] * 2
    return rng.choice(spellings)
