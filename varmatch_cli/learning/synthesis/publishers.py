"""An invented source of data, with a locale and habits of its own."""

import gettext
import re
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Any

import pycountry
from faker import Faker

type Maker = Callable[[], object]

LOCALES = (
    *["en_US"] * 12,
    *["en_GB", "de_DE", "fr_FR", "es_ES", "ru_RU", "zh_CN"] * 2,
    *(
        "en_AU",
        "en_CA",
        "en_IN",
        "it_IT",
        "pt_BR",
        "nl_NL",
        "pl_PL",
        "sv_SE",
        "es_MX",
        "ja_JP",
        "tr_TR",
        "uk_UA",
    ),
)
STOCK = 500


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale)


@cache
def _stock(locale: str, provider: str) -> list[str]:
    """Faker is slow, so each locale makes a stock of each kind of value once."""
    if not hasattr(_faker(locale), provider):
        return _stock("en_US", provider)
    faker = _faker(locale)
    faker.seed_instance(f"{locale} {provider}")
    return [str(getattr(faker, provider)()).replace("\n", ", ") for _ in range(STOCK)]


@cache
def _translated(locale: str, domain: str, names: tuple[str, ...]) -> list[str]:
    translation = gettext.translation(domain, pycountry.LOCALES_DIR, [locale], fallback=True)
    return [translation.gettext(name) for name in names]


class Publisher:
    def __init__(self, rng: Random, real_text: Callable[[str], Sequence[str]]) -> None:
        self.rng = rng
        self.real_text = real_text  # a corpus column of the variable; empty if there is none
        self.locale = rng.choice(LOCALES)
        self.domain = rng.choice(["www.", "", "shop.", "data."]) + rng.choice(
            _stock(self.locale, "domain_name")
        )

    def among(self, values: Sequence[object]) -> Maker:
        """Draws from some of the values, evenly or with a few favourites."""
        rng = self.rng
        own = rng.sample(values, min(len(values), rng.choice([4, 12, 40, 150, 150, 300])))
        skew = rng.choice([1, 1, 2, 4])
        return lambda: own[int(len(own) * rng.random() ** skew)]

    def fake(self, *providers: str) -> Maker:
        stock = _stock(self.locale, self.rng.choice(providers))
        own = self.rng.sample(stock, self.rng.choice([30, 120, 120]))
        return lambda: self.rng.choice(own)

    def text(self, variable: str, provider: str) -> Maker:
        real = self.real_text(variable) if self.locale.startswith("en") else ()
        return (lambda: self.rng.choice(real)) if real else self.fake(provider)

    def words(self, *lists: str) -> Maker:
        """Draws from one of several lists, each written with commas."""
        return self.among(self.rng.choice(lists).split(","))

    def local(self, domain: str, names: Sequence[str]) -> Maker:
        return self.among(_translated(self.locale, domain, tuple(names)))

    def pattern(self, *patterns: str) -> Maker:
        """One of the patterns, with # for a digit, ? for a capital and ^ for a hex digit."""
        rng, pattern = self.rng, self.rng.choice(patterns)
        alphabets = {"#": "0123456789", "?": "ABCDEFGHJKLMNPRSTUVWXYZ", "^": "0123456789abcdef"}
        return lambda: "".join(rng.choice(alphabets.get(char, char)) for char in pattern)

    def compose(self, templates: Sequence[str], **makers: Callable[[], Any]) -> Maker:
        template = self.rng.choice(templates)
        used = {name: maker for name, maker in makers.items() if "{" + name in template}
        return lambda: template.format(**{name: maker() for name, maker in used.items()})

    def slug(self, maker: Maker) -> Maker:
        joint = self.rng.choice("--_")
        return lambda: joint.join(re.findall(r"\w+", str(maker()).lower())[:6])

    def normal(self, low: float, high: float, spread: float) -> Callable[[], float]:
        middle, deviation = self.rng.uniform(low, high), spread * self.rng.uniform(0.4, 1.4)
        return lambda: self.rng.gauss(middle, deviation)

    def skewed(self, low: float, high: float, spread: float = 1.0) -> Callable[[], float]:
        middle = low * (high / low) ** self.rng.random()
        deviation = spread * self.rng.uniform(0.5, 1.3)
        return lambda: middle * self.rng.lognormvariate(0, deviation)

    def measure(self, draw: Callable[[], float], *units: tuple[float, float, str]) -> Maker:
        """A quantity in one of its units, given as scale, offset and the ways to write it."""
        scale, offset, templates = self.rng.choice(units)
        template = self.rng.choice(templates.split("|"))
        return lambda: template.format(draw() * scale + offset)
