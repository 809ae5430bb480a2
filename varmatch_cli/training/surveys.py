"""One questionnaire put to two populations: many small codes that depend on each other."""

from random import Random

import numpy as np

from varmatch_cli.training.corpus import Column

_YES_NO = (("1", "2"), ("2", "1"), ("0", "1"), ("0", "1"), ("no", "yes"), ("N", "Y"))
_SKIPPED = ("", "", "N", "9", "99", "-1", "0")


def survey(names: list[str], rng: Random) -> tuple[list[Column], list[Column]]:
    """Each answer cuts a mixture of a few hidden traits into codes."""
    draw = np.random.default_rng(rng.getrandbits(32))
    traits, shift = rng.randint(2, 6), rng.choice([0.05, 0.15, 0.3])
    rows = rng.choice([20, 50, 200, 600, 2000])
    people = [
        draw.normal(draw.normal(0, shift, traits), 1, (int(rows * rng.uniform(0.6, 1.6)), traits))
        for _ in "ab"
    ]
    yes_no, skipped = rng.choice(_YES_NO), rng.choice(_SKIPPED)
    binary_share = rng.choice([0.2, 0.5, 0.8])
    sides: tuple[list[Column], list[Column]] = [], []
    for name in names:
        loading = draw.normal(0, 1, traits) * (draw.random(traits) < 0.45)
        size, first = rng.choice([3, 4, 5, 5, 7, 9, 12, 30]), rng.choice([0, 1, 1])
        codes = yes_no if rng.random() < binary_share else [str(first + i) for i in range(size)]
        cuts = np.sort(draw.normal(rng.choice([0, 1, 1.8]), 0.8, len(codes) - 1))
        gate, cutoff = rng.randrange(traits), rng.choice([-9, -9, -9, -1, 0, 1.5])
        for side, hidden in zip(sides, people, strict=True):
            answer = hidden @ loading + draw.normal(rng.gauss(0, shift), 0.7, len(hidden))
            cells = np.array(codes)[np.digitize(answer / np.sqrt(loading @ loading + 0.5), cuts)]
            asked = np.where(hidden[:, gate] > cutoff, cells, skipped)
            side.append(Column(name, asked.tolist(), "n", ""))
    return sides
