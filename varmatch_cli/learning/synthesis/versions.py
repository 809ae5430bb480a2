"""Columns and tables as independent sources would hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from varmatch_cli.learning.corpus.tables import Column, CorpusTable, by_variable
from varmatch_cli.learning.synthesis.generated import MAKERS
from varmatch_cli.learning.synthesis.publishers import Publisher
from varmatch_cli.learning.synthesis.respelling import respell, with_gaps, with_typos
from varmatch_cli.lexicon.vocabulary import variables
from varmatch_cli.support.progress import track

GENERATED_EACH = 0.06  # columns of every generated variable, for each real table
_ROW_COUNTS = (4, 8, 12, 20, 20, 30, 50, 80, 120, 200, 500)


def row_count(rng: Random) -> int:
    return rng.choice(_ROW_COUNTS)


def take_rows(columns: Sequence[Column], rows: Sequence[int]) -> list[Column]:
    return [replace(column, cells=[column.cells[i] for i in rows]) for column in columns]


def some_rows(rows: Sequence[int], count: int, rng: Random) -> Sequence[int]:
    """A random draw, or a run of neighbours, which is what the top of a sorted file is."""
    if len(rows) <= count:
        return rows
    start = rng.randrange(len(rows) - count)
    return rng.sample(rows, count) if rng.random() < 0.7 else rows[start : start + count]


def with_rows(column: Column, rows: int, rng: Random) -> Column:
    """Some of a column's cells, and empty ones if it has too few."""
    cells = [column.cells[i] for i in some_rows(range(len(column.cells)), rows, rng)]
    return replace(column, cells=cells + [""] * (rows - len(cells)))


def split_rows(columns: Sequence[Column], rng: Random) -> tuple[list[int], list[int]]:
    """Two parts of a table: at random, in file order, or by a filter on one of its columns."""
    rows = list(range(len(columns[0].cells)))
    way = rng.random()
    if way < 0.3:
        rng.shuffle(rows)
    elif way < 0.75:
        cells, noise = rng.choice(columns).cells, rng.choice([0, 0, 0.3])
        rows.sort(key=lambda i: (len(cells[i].partition(".")[0]), cells[i]))
        rows = sorted(
            rows,
            key={
                row: i + rng.gauss(0, noise * len(rows)) for i, row in enumerate(rows)
            }.__getitem__,
        )
    cut = min(max(1, int(len(rows) * rng.uniform(0.3, 0.7))), len(rows) - 1)
    parts = [sorted(rows[:cut]), sorted(rows[cut:])]
    rng.shuffle(parts)
    return parts[0], parts[1]


def roughen(columns: Sequence[Column], rng: Random) -> list[Column]:
    """Respell some columns, and give some typos or gaps, to a degree that is the table's own."""
    respelled, mistyped = rng.choice([0, 0.15, 0.4, 0.8]), rng.choice([0, 0, 0, 0, 0.1, 0.8])
    rough = []
    for column in columns:
        if rng.random() < respelled:
            column = respell(column, rng)
        if rng.random() < mistyped:
            column = with_typos(column, rng)
        rough.append(with_gaps(column, rng) if rng.random() < respelled / 5 else column)
    return rough


class ColumnBank:
    """Hands out a column of a given variable, from some corpus table or newly made."""

    def __init__(self, tables: Sequence[CorpusTable]) -> None:
        self.real = by_variable(tables)
        self.shared = [label for label, families in self.real.items() if len(families) > 1]

    def holds(self, variable: str) -> bool:
        return variable in MAKERS or len(self.real.get(variable, ())) > 1

    def publisher(self, rng: Random) -> Publisher:
        def real_text(variable: str) -> Sequence[str]:
            return self._real(variable, rng).cells if variable in self.real else ()

        return Publisher(rng, real_text)

    def column(self, variable: str, rows: int, publisher: Publisher, not_from: str = "") -> Column:
        rng = publisher.rng
        families = len(self.real.get(variable, {}).keys() - {not_from})
        if variable in MAKERS and rng.random() >= min(0.6, families / 25):
            return self.generate(variable, rows, publisher)
        return with_rows(self._real(variable, rng, not_from), rows, rng)

    def generate(self, variable: str, rows: int, publisher: Publisher) -> Column:
        rng, make = publisher.rng, MAKERS[variable](publisher)
        known = variables()[variable]
        name = rng.choice(known.names[: rng.choice([1, 4, len(known.names)])])
        return Column(
            name, [str(make()) for _ in range(rows)], known.kind.replace("a", "t"), variable
        )

    def _real(self, variable: str, rng: Random, not_from: str = "") -> Column:
        families = [
            columns for family, columns in self.real[variable].items() if family != not_from
        ]
        return rng.choice(rng.choice(families))


def repeat_few(column: Column, rng: Random) -> Column:
    """A column of a source that has one value of the variable, or very few."""
    present = [cell for cell in column.cells if cell] or [""]
    few = rng.choices(present, k=rng.choice([1, 1, 1, 2, 4]))
    return replace(column, cells=[few[int(len(few) * rng.random() ** 3)] for _ in column.cells])


def generated_tables(tables: Sequence[CorpusTable], rng: Random) -> Iterator[list[Column]]:
    bank = ColumnBank(tables)
    wanted = list(MAKERS) * (3 + int(GENERATED_EACH * len(tables)))
    rng.shuffle(wanted)
    for start in track(range(0, len(wanted), 8), "Generating columns"):
        publisher, rows = bank.publisher(rng), min(row_count(rng), 80)
        columns = [bank.generate(label, rows, publisher) for label in wanted[start : start + 8]]
        yield [repeat_few(column, rng) if rng.random() < 0.12 else column for column in columns]
