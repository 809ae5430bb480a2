"""One variable in another month, place or system, where it shares few values with itself."""

import string
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from varmatch_cli.learning.corpus.tables import Column

MAX_LEVELS = 12  # of a category that another system would code in its own way


def moved(column: Column, move: Callable[[float], float], days: Callable[[], float]) -> Column:
    """Change each number by `move`, and each ISO date by `days`. Other cells stay."""

    def number(cell: str) -> str:
        return f"{move(float(cell)):.{min(len(cell.partition('.')[2]), 9)}f}"

    def date(cell: str) -> str:
        later = datetime.fromisoformat(cell) + timedelta(days())
        return later.isoformat(" ")[: len(cell)]

    def changed(cell: str) -> str:
        try:
            return date(cell) if column.kind == "d" else number(cell)
        except ValueError, OverflowError:
            return cell

    return replace(column, cells=[cell and changed(cell) for cell in column.cells])


def drifted(column: Column, rng: Random) -> Column:
    """Another period's dates, another range of ids, totals of another size."""
    if column.kind == "t":
        return column
    is_whole = not any("." in cell for cell in column.cells[:10])
    shift = rng.choice([-1, 1]) * 10 ** rng.uniform(1.3, 3.6)
    factor, offset = rng.lognormvariate(0, rng.choice([0.2, 0.6, 1.5])), 0.0
    if "year" in column.variable:
        factor, offset = 1, rng.randint(-15, 15)
    elif is_whole and len(set(column.cells)) > MAX_LEVELS and rng.random() < 0.4:
        factor, offset = rng.choice([1, 1, factor]), 10 ** rng.uniform(1, 7)
    return moved(column, lambda number: number * factor + offset, lambda: shift)


def recoded(column: Column, others: list[Column], rng: Random) -> Column:
    """Another system's codes or labels for the same things, perhaps drawn from other columns."""
    levels = [cell for cell in dict.fromkeys(column.cells) if cell]
    labels = max((list(dict.fromkeys(other.cells)) for other in others), key=len, default=[])
    if column.kind == "t" and len(labels) > 1 and rng.random() < 0.75:
        codes = {level: rng.choice(labels) for level in levels}
    elif len(levels) <= MAX_LEVELS:
        codes = {level: str(code) for code, level in enumerate(levels, rng.choice([0, 1]))}
    elif column.kind != "d" and not any("." in level or " " in level for level in levels[:10]):
        prefix = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(0, 3)))
        digits = rng.randint(3, 9)
        codes = {level: f"{prefix}{rng.randrange(10**digits):0{digits}}" for level in levels}
    else:
        return column
    return replace(column, cells=[codes.get(cell, cell) for cell in column.cells])
