"""The ways in which a name in its normal form gets shortened."""

import re
from collections.abc import Callable
from random import Random

type Shortening = Callable[[str, Random], str]


def without_vowels(name: str, rng: Random) -> str:
    vowels = rng.choice([r"\B[aeiou]", r"\B[aeiou]", "[aeiouy]"])
    return re.sub(vowels, "", name).replace(" ", rng.choice(["", " ", " "])) or name


def clipped(name: str, rng: Random) -> str:
    words = (word if word.isdecimal() else word[: rng.randint(3, 5)] for word in name.split())
    return rng.choice(["", " ", " "]).join(words)


def contracted(name: str, rng: Random) -> str:
    """Some of the long words lose their end or their vowels, as in `cust acct number`."""
    return " ".join(
        rng.choice([clipped, clipped, without_vowels])(word, rng)
        if len(word) > 5 and rng.random() < 0.6
        else word
        for word in name.split()
    )


def glued(name: str, rng: Random) -> str:
    return name.replace(" ", "", rng.choice([-1, -1, 1]))


def initials(name: str, rng: Random) -> str:
    words = name.split()
    return "".join(word[: rng.choice([1, 1, 2])] for word in words) if len(words) > 1 else name[:4]


def stubs(name: str, rng: Random) -> str:
    return " ".join(word[: rng.randint(1, 3)] for word in name.split())


LEGIBLE: list[Shortening] = [without_vowels, clipped, contracted, contracted, glued, glued]
