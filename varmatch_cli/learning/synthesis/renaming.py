"""The same column as another source would name it."""

import re
import string
from collections.abc import Sequence
from random import Random

from varmatch_cli.learning.corpus.tables import Column
from varmatch_cli.lexicon.vocabulary import normal_name, variables

GENERIC_NAMES = ("id", "value", "name", "type", "code", "data", "number", "status", "key", "label")
_QUALIFIERS = (
    "value",
    "total",
    "info",
    "main",
    "primary",
    "reported",
    "current",
    "at entry",
    "of item",
    "raw",
    "new",
    "cd",
    "txt",
)


def rename(columns: Sequence[Column], other_names: Sequence[str], rng: Random) -> list[str]:
    """One source's habits, each of which it follows for some of its columns."""
    prefix = normal_name(rng.choice(other_names)) if rng.random() < 0.2 else ""
    synonyms, shortened, rephrased = (rng.choice([0, 0, 0.3, 0.9]) for _ in range(3))
    foreign = rng.choice([0, 0, 0, 0.1, 0.3, 0.6, 1])
    shorten = rng.choice([_without_vowels, _clipped, _initials])
    names = []
    for column in columns:
        name = normal_name(column.name)
        if column.variable in variables() and rng.random() < synonyms:
            name = rng.choice(variables()[column.variable].names)
        if rng.random() < rephrased / 2:
            name = reworded(name, other_names, rng)
        if rng.random() < shortened:
            name = shorten(name, rng)
        if column.kind == "t" and len(set(column.cells[:9])) == 9 and rng.random() < 0.12:
            name = rng.choice(["name", "name", "label", "title"])  # what the rows are about
        if rng.random() < foreign:
            name = _unrelated(other_names, rng)
        names.append(f"{prefix} {name}".strip())
    return names


def lookalike(name: str, other_names: Sequence[str], rng: Random) -> str:
    """The name of another variable that shares a word with this one: `batch id` for `case id`."""
    words = normal_name(name).split() or [""]
    other = rng.choice(normal_name(rng.choice(other_names)).split() or [""])
    if len(words) == 1:
        return f"{other} {rng.choice(other_names)} {words[0]}"
    return rng.choice([f"{other} {words[-1]}", f"{other} {words[-1]}", f"{words[0]} {other}"])


def _without_vowels(name: str, rng: Random) -> str:
    return re.sub(rng.choice([r"\B[aeiou]", "[aeiouy]"]), "", name).replace(
        " ", rng.choice(["", " "])
    )


def _clipped(name: str, rng: Random) -> str:
    return rng.choice(["", " "]).join(word[: rng.randint(2, 5)] for word in name.split())


def _initials(name: str, rng: Random) -> str:
    words = name.split()
    return "".join(word[: rng.choice([1, 1, 2])] for word in words) if len(words) > 1 else name[:4]


def reworded(name: str, other_names: Sequence[str], rng: Random) -> str:
    words = name.split()
    extra = rng.choice([rng.choice(_QUALIFIERS), normal_name(rng.choice(other_names))])
    choices = [[*words, extra], [extra, *words], words[::-1], ["".join(words)]]
    if len(words) > 1:
        choices += [words[1:], words[:-1], [words[0], extra, *words[1:]]]
    return " ".join(rng.choice(choices))


def _unrelated(other_names: Sequence[str], rng: Random) -> str:
    cryptic = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 7)))
    return rng.choice(
        [cryptic, rng.choice(GENERIC_NAMES), rng.choice(other_names), rng.choice(other_names), ""]
    )
