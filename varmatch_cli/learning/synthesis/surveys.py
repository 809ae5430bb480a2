"""One questionnaire put to two populations: many like columns that depend on each other."""

from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column

_YES_NO = (("1", "2"), ("2", "1"), ("0", "1"), ("0", "1"), ("no", "yes"), ("N", "Y"))
_SKIPPED = ("", "", "N", "9", "99", "-1", "0")


def survey(names: list[str], rng: Random) -> tuple[list[Column], list[Column]]:
    """Each answer cuts a mixture of hidden traits into yes or no, levels, codes or readings."""
    draw = np.random.default_rng(rng.getrandbits(32))
    traits, shift = rng.randint(2, 6), rng.choice([0.05, 0.15, 0.3])
    rows = min(rng.choice([20, 50, 200, 600, 2000]), 30_000 // len(names))
    people = [
        draw.normal(draw.normal(0, shift, traits), 1, (int(rows * rng.uniform(0.6, 1.6)), traits))
        for _ in "ab"
    ]
    yes_no, skipped = rng.choice(_YES_NO), rng.choice(_SKIPPED)
    styles = rng.choice([(5, 3, 0, 0), (2, 3, 0, 1), (8, 2, 0, 1), (1, 1, 3, 1), (1, 1, 1, 5)])
    stem = rng.choice(names)[:6]
    sides: tuple[list[Column], list[Column]] = [], []
    for number, name in enumerate(names):
        loading = np.where(draw.random(traits) < 0.45, draw.normal(0, 1, traits), 0)
        size, first = rng.choice([3, 4, 5, 5, 7, 9, 12, 30]), rng.choice([0, 1, 1])
        levels = [str(first + i) for i in range(size)]
        middle, digits = 10 ** rng.uniform(-1, 4), rng.choice([0, 1, 2, 3])
        readings = middle * np.exp(rng.choice([0.05, 0.3, 1]) * np.sort(draw.normal(size=300)))
        choices = (
            yes_no,
            levels,
            [f"{stem}{number}_{level}" for level in levels],
            np.char.mod(f"%.{digits}f", readings),
        )
        codes = np.array(rng.choices(choices, styles)[0])
        skew = rng.choice([0, 1, 1.8]) if len(codes) < 9 else 0
        cuts = np.sort(draw.normal(skew, 0.8, len(codes) - 1))
        gate, cutoff = rng.randrange(traits), rng.choice([-9, -9, -9, -1, 0, 1.5])
        for side, hidden in zip(sides, people, strict=True):
            answer = hidden @ loading + draw.normal(rng.gauss(0, shift), 0.7, len(hidden))
            cells = codes[np.digitize(answer / np.sqrt(loading @ loading + 0.5), cuts)]
            asked = np.where(hidden[:, gate] > cutoff, cells, skipped)
            side.append(Column(name, asked.tolist(), "n", ""))
    return sides
