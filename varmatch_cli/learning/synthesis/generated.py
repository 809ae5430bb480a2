"""Makers of the kinds of column that open tables lack: contacts, addresses, prices and so on."""

import tomllib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from operator import methodcaller
from pathlib import Path

import pycountry

from varmatch_cli.learning.synthesis.publishers import Maker, Publisher
from varmatch_cli.learning.synthesis.respelling import DATE_FORMATS
from varmatch_cli.lexicon.code_lists import SEXES, code_list

_STOCK = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SUBJECTS: list[list[str]] = _STOCK["subjects"]
KIN = {label: group[0] for group in _STOCK["kin"] for label in group}
_FORMS: dict[str, list[str]] = _STOCK["forms"]


def _moment(p: Publisher, first: int, last: int, forms: Sequence[str]) -> Maker:
    start = datetime(p.rng.randint(first, last), p.rng.randint(1, 12), 1, tzinfo=UTC)
    days = p.rng.choice([30, 365, 1500, 5000] if first > 1960 else [9000, 18000])
    form = p.rng.choice(forms)
    return lambda: (start + timedelta(days=days * p.rng.random())).strftime(form)


def _duration(p: Publisher) -> Maker:
    minutes = p.skewed(4, 120, 0.5)
    form, step = p.rng.choice(_FORMS["duration"]), p.rng.choice([1, 1, 5])

    def make() -> str:
        total = max(step, int(minutes()) // step * step)
        return form.format(t=total, h=total // 60, m=total % 60, s=p.rng.randrange(60))

    return make


def _identifier(p: Publisher) -> Maker:
    start = p.rng.choice([0, 0, 1000, 10000, p.rng.randrange(10 ** p.rng.randint(3, 9))])
    numbers = iter(range(start + 1, 1 << 62, p.rng.choice([1, 1, 1, 7])))
    span = 10 ** p.rng.randint(3, 7)
    draw = p.rng.choice([numbers.__next__, lambda: start + p.rng.randrange(span)])
    return p.compose(
        ["{n}"] * 5 + ["{n:06}", f"{p.pattern('?', '??-', '???', 'ID')()}{{n}}"], n=draw
    )


def _money(p: Publisher, low: float, high: float) -> Maker:
    draw, cents = p.skewed(low, high), p.rng.choice([None, 0, 0, 0.99, 0.95, 0.5])
    forms = "|".join(_FORMS["money"])
    return p.measure(draw if cents is None else lambda: int(draw()) + cents, (1, 0, forms))


def _count(
    p: Publisher, low: float, high: float, spread: float = 1.0, forms: str = "{:.0f}"
) -> Maker:
    return p.measure(p.skewed(low, high, spread), (1, 0.5, forms))


def _degrees(p: Publisher, places: list[float]) -> Maker:
    middle = p.rng.choice(places)
    form = f"{{:.{p.rng.choice([2, 4, 5, 6, 7])}f}}"
    return p.measure(
        p.normal(middle - 4, middle + 4, p.rng.choice([0.05, 0.5, 3, 8])), (1, 0, form)
    )


def _url(p: Publisher, paths: list[str]) -> Maker:
    start = p.rng.choice(["https://", "https://", "http://"])
    folder = p.words("products,item,en,wiki,collection,p,news,events,media,static,content,view")()
    return p.compose(
        [start + path.replace("DOMAIN", p.domain).replace("FOLDER", str(folder)) for path in paths],
        slug=p.slug(p.text("title", "bs")),
        n=_identifier(p),
        hex=p.pattern("^" * 8, "^" * 24),
        site=p.fake("domain_name"),
    )


def _span(p: Publisher) -> Maker:
    start, form = p.normal(1750, 1980, 40), p.rng.choice(["{}-{}", "{}–{}", "{} - {}", "({}-{})"])
    return lambda: form.format(year := int(start()), year + p.rng.randint(2, 85))


def _list(p: Publisher, item: Maker) -> Maker:
    joint = p.rng.choice([", ", ",", "; ", "|"])
    return lambda: joint.join(str(item()) for _ in range(p.rng.randint(1, 6)))


def _coded(p: Publisher, name: str, *forms: int) -> Maker:
    form = p.rng.choice(forms)
    return p.among([entry[form] for entry in code_list(name)])


def _country(p: Publisher) -> Maker:
    large = "United States,United Kingdom,Germany,France,Canada,Australia,Italy,Spain,India,Japan"
    names = [entry[0] for entry in code_list("country")]
    return p.rng.choice(
        [
            p.local("iso3166-1", names),
            p.local("iso3166-1", large.split(",")),
            p.words("USA,UK,Canada,U.S.A.,United States of America,England"),
        ]
    )


def _person(p: Publisher) -> Maker:
    forms = ["{full}", "{first} {last}", "{first} {last}", "{last}, {first}", "{first:.1}. {last}"]
    return p.compose(
        forms, full=p.fake("name"), first=p.fake("first_name"), last=p.fake("last_name")
    )


def _inches(p: Publisher) -> Maker:
    draw, form = p.normal(66, 77, 3.5), p.rng.choice(["{}-{}", "{}'{}\"", "{} ft {} in"])
    return lambda: form.format(*divmod(int(draw()), 12))


_LATITUDES: list[float] = [40, 35, 45, 52, 48, 55, 30, 20, -33, -23]
_LONGITUDES: list[float] = [-74, -87, -118, -97, -3, 8, 13, 37, 116, 145, 77, -46]

MAKERS: dict[str, Callable[[Publisher], Maker]] = {
    **{label: methodcaller("fake", *names) for label, names in _STOCK["faked"].items()},
    **{label: methodcaller("words", *lists) for label, lists in _STOCK["listed"].items()},
    **{label: methodcaller("pattern", *forms) for label, forms in _STOCK["patterns"].items()},
    **dict.fromkeys(["person name", "author", "director", "artist"], _person),
    "identifier": _identifier,
    "duration": _duration,
    "life span": _span,
    "country": _country,
    "country code": lambda p: p.rng.choice(
        [_coded(p, "country", 1, 1, 2), p.words("US,GB,DE,FR,CA,AU,NL,IT,ES")]
    ),
    "state code": lambda p: p.rng.choice([_coded(p, "state", 1), p.fake("state_abbr")]),
    "month": lambda p: _coded(p, "month", 0, 1, 2),
    "weekday": lambda p: _coded(p, "weekday", 0, 1),
    "sex": lambda p: p.among(p.rng.choice(SEXES)),
    "language": lambda p: p.local(
        "iso639-3",
        [
            pycountry.languages.lookup(code).name
            for code in "eng deu fra spa ita rus zho por nld jpn ara hin".split()
        ],
    ),
    "city and region": lambda p: p.compose(
        ["{city}, {state}", "{city} {state}", "{city}, {code}", "{city}, {country}"],
        city=p.text("city", "city"),
        state=p.fake("administrative_unit"),
        code=p.fake("state_abbr"),
        country=p.fake("country"),
    ),
    "date": lambda p: _moment(p, 1995, 2024, DATE_FORMATS[:9]),
    "birth date": lambda p: _moment(p, 1930, 1960, DATE_FORMATS[:9]),
    "timestamp": lambda p: _moment(p, 2008, 2024, _FORMS["timestamp"]),
    "time of day": lambda p: _moment(p, 2000, 2001, _FORMS["time"]),
    "year": lambda p: p.measure(p.normal(1950, 2012, 12), (1, 0, "{:.0f}")),
    "birth year": lambda p: p.measure(p.normal(1850, 1985, 18), (1, 0, "{:.0f}")),
    "age": lambda p: _count(p, 25, 60, 0.3),
    "url": lambda p: _url(p, _FORMS["url"]),
    "image url": lambda p: _url(p, _FORMS["image"]),
    "blood pressure": lambda p: p.rng.choice(
        [p.pattern("1##/8#", "12#/7#"), _count(p, 118, 135, 0.13)]
    ),
    "keywords": lambda p: _list(p, p.text("genre", "word")),
    "ingredients": lambda p: _list(p, p.among(_FORMS["ingredient"])),
    "dimensions": lambda p: p.compose(
        _FORMS["dimensions"], a=(side := p.skewed(10, 120, 0.6)), b=side, c=side
    ),
    "price": lambda p: _money(p, 5, 900),
    "amount": lambda p: _money(p, 40, 5000),
    "salary": lambda p: p.measure(
        p.skewed(30, 110, 0.4),
        (1000, 0, "{:.0f}|${:,.0f}|{:.2f}"),
        (1, 0, "{:.0f}000|${:.0f}k|{:.0f}.000 €"),
    ),
    "quantity": lambda p: _count(p, 1, 20, 0.8),
    "review count": lambda p: _count(p, 2, 3000, 1.5),
    "pages": lambda p: _count(p, 150, 400, 0.5, "{:.0f}|{:.0f}|{:.0f} pages"),
    "calories": lambda p: _count(p, 150, 500, 0.6, "{:.0f}|{:.0f} kcal|{:.0f} calories"),
    "population": lambda p: _count(p, 5e3, 2e7, 1.5, "{:.0f}|{:,.0f}"),
    "mileage": lambda p: _count(p, 3e4, 1.2e5, 0.6, "{:.0f}|{:,.0f} km|{:,.0f} mi"),
    "rating": lambda p: p.measure(
        lambda: max(1, 5 - p.rng.expovariate(1.3)),
        (1, 0, "{:.1f}|{:.0f}|{:.2f}|{:.1f}/5"),
        (1.8, 0, "{:.1f}"),
    ),
    "percentage": lambda p: p.measure(
        lambda: p.rng.betavariate(1.2, 2.5), (100, 0, "{:.1f}%|{:.0f} %|{:.2f}"), (1, 0, "{:.3f}")
    ),
    "latitude": lambda p: _degrees(p, _LATITUDES),
    "longitude": lambda p: _degrees(p, _LONGITUDES),
    "coordinates": lambda p: p.compose(
        ["{a}, {b}", "({a}, {b})", "POINT ({b} {a})"],
        a=_degrees(p, _LATITUDES),
        b=_degrees(p, _LONGITUDES),
    ),
    "temperature": lambda p: p.measure(
        p.normal(5, 28, 7),
        (1, 0, "{:.1f}|{:.0f}|{:.0f}°C|{:.1f} °C|{:.0f}°"),
        (1.8, 32, "{:.0f}|{:.1f}|{:.0f}°F|{:.0f} F"),
    ),
    "humidity": lambda p: p.measure(
        lambda: p.rng.betavariate(4, 2.5), (100, 0, "{:.0f}|{:.0f}%|{:.1f}"), (1, 0, "{:.2f}")
    ),
    "air pressure": lambda p: p.measure(
        p.normal(1008, 1018, 7),
        (1, 0, "{:.1f}|{:.0f} hPa|{:.1f} mb"),
        (0.02953, 0, "{:.2f}|{:.2f} in"),
    ),
    "wind speed": lambda p: p.measure(
        p.skewed(2.5, 6, 0.6),
        (1, 0, "{:.1f}|{:.1f} m/s"),
        (3.6, 0, "{:.0f} km/h"),
        (2.24, 0, "{:.0f}|{:.0f} mph"),
    ),
    "distance": lambda p: p.measure(
        p.skewed(3, 900), (1, 0, "{:.1f}|{:.1f} km"), (0.62, 0, "{:.0f}|{:.1f} mi|{:.0f} miles")
    ),
    "elevation": lambda p: p.measure(
        p.skewed(80, 3000, 0.7), (1, 0, "{:.0f}|{:,.0f} m"), (3.28, 0, "{:.0f}|{:,.0f} ft")
    ),
    "height": lambda p: p.rng.choice(
        [
            _inches(p),
            *[
                p.measure(
                    p.normal(163, 195, 9),
                    (1, 0, "{:.0f}|{:.1f}|{:.0f} cm"),
                    (0.01, 0, "{:.2f}|{:.2f} m"),
                    (0.394, 0, "{:.0f}"),
                )
            ]
            * 3,
        ]
    ),
    "weight": lambda p: p.measure(
        p.normal(62, 100, 13), (1, 0, "{:.0f}|{:.1f}|{:.0f} kg"), (2.2, 0, "{:.0f}|{:.0f} lbs")
    ),
}
