"""Whether fine-tuning on one reviewed mapping teaches an in-house code, and what it costs."""

import json

import numpy as np
import polars as pl

import varmatch_cli as varmatch
from benchmarks.suites import Suites, mean_of_seven, parser, print_table

TRIALS = 20


def table(seed: int, is_new: bool) -> pl.DataFrame:
    """Two systems of one firm. The old one names a site and a shift; the new one codes them."""
    rng = np.random.default_rng(seed)
    site, shift, batch = (
        rng.integers(low, high, 80) for low, high in [(100, 999), (0, 3), (10, 99)]
    )
    columns = [
        [f"{n:03}/{n % 7}" if is_new else f"plant {'ABCDEFG'[n % 7]}" for n in site],
        [f"Z{n + 4}" if is_new else ["early", "late", "night"][n] for n in shift],
        rng.normal(240, 15, 80).round(1),
        (np.datetime64("2024-01-01") + rng.integers(0, 700, 80)).astype(str),
        [
            f"{n}-{n % 5}" if is_new else ["red", "amber", "green"][n % 3] for n in batch
        ],  # unrelated
    ]
    return pl.DataFrame(
        {f"{'V' if is_new else 'col'}{i}": cells for i, cells in enumerate(columns)}
    )


def figures(suites, model):
    found = [
        varmatch.align(table(2 * i + 10, False), table(2 * i + 11, True), model=model).as_dict()
        for i in range(TRIALS)
    ]
    codes = sum(each.get(f"V{i}") == f"col{i}" for each in found for i in (0, 1))
    results = (
        (
            c.parent.name,
            c.name,
            varmatch.align(c / "a.csv", c / "b.csv", candidates=True, model=model),
        )
        for c in suites.cases("blind")
    )
    return (
        f"{codes} of {2 * TRIALS}",
        sum("V4" in each for each in found),
        mean_of_seven(suites.score("blind", "tuning", results))[0],
    )


def main():
    arguments = parser(__doc__).parse_args()
    suites, folder = Suites(arguments.shared, arguments.work), arguments.work / "in-house"
    folder.mkdir(exist_ok=True)
    table(0, False).write_csv(folder / "old.csv")
    table(1, True).write_csv(folder / "new.csv")
    matches = [{"left": f"col{i}", "right": f"V{i}"} for i in range(4)]
    mapping = folder / "map.json"
    mapping.write_text(
        json.dumps({"version": 1, "left": "old.csv", "right": "new.csv", "matches": matches})
    )
    tuned = varmatch.train(
        folder,
        arguments.work / "tuned",
        start_from=arguments.model or "bundled",
        mapping=[mapping],
        force=True,
    )
    print_table(
        ["model", "code columns matched", "unrelated column matched", "blind F1"],
        [["before", *figures(suites, arguments.model)], ["after", *figures(suites, tuned)]],
    )


if __name__ == "__main__":
    main()
