"""Pairs of tables whose true matches are known, for the pair scorer to learn from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from varmatch_cli.arrays import Array
from varmatch_cli.training.corpus import Column, CorpusTable, by_family
from varmatch_cli.training.generated import KIN, SUBJECTS
from varmatch_cli.training.renaming import GENERIC_NAMES, rename
from varmatch_cli.training.respelling import other_script
from varmatch_cli.training.sources import (
    ColumnBank,
    repeat_few,
    roughen,
    row_count,
    some_rows,
    split_rows,
    take_rows,
    with_rows,
)
from varmatch_cli.training.surveys import survey
from varmatch_cli.vocabulary import informative_name, variables

UNKNOWN = -1
MAX_WIDTH = 60

SHARES = {
    "parts": 22,
    "survey": 7,
    "siblings": 10,
    "namesakes": 14,
    "borrowed": 20,
    "assembled": 20,
    "unrelated": 12,
}

Sides = tuple[list[Column], list[Column], Array]


@dataclass(frozen=True)
class TablePair:
    kind: str
    left: list[Column]
    right: list[Column]
    truth: Array  # 1, 0 or UNKNOWN


class TablePairs:
    """Draws pairs in which at least one table is among those that the encoder has not seen."""

    def __init__(self, unseen: Sequence[CorpusTable], tables: Sequence[CorpusTable]) -> None:
        self.unseen, self.tables = unseen, tables
        self.unseen_families, self.families = list(by_family(unseen).values()), by_family(tables)
        self.bank = ColumnBank(tables)
        self.names = [column.name for table in tables for column in table.columns]
        self.holders = defaultdict(list)
        for table in tables:
            for variable in dict.fromkeys(column.variable for column in table.columns):
                self.holders[variable].append(table)

    def draw(self, rng: Random) -> TablePair:
        kind = rng.choices(list(SHARES), list(SHARES.values()))[0]
        return self.draw_kind(kind, rng)

    def draw_kind(self, kind: str, rng: Random) -> TablePair:
        left, right, truth = getattr(self, f"_{kind}")(rng)
        crowd = rng.random()
        if crowd < 0.03 and kind != "survey":  # a standard: a wide list of fields and their codes
            right, truth = self._with_strangers(left, right, truth, rng.randint(60, 250), rng)
            right = _allowed_values(right) if rng.random() < 0.6 else right
        elif kind != "unrelated":
            if crowd < 0.3:
                right, truth = self._with_strangers(left, right, truth, rng.randint(1, 12), rng)
                left, across = self._with_strangers(right, left, truth.T, rng.randint(1, 12), rng)
                truth = across.T
            left, right = self._with_faults(left, rng), self._with_faults(right, rng)
        if kind == "parts" and rng.random() < 0.08:
            script = other_script(rng)
            left, right = list(map(script, left)), list(map(script, right))
        return TablePair(kind, *self._renamed(left, right, truth, rng), truth)

    def _table(self, rng: Random) -> CorpusTable:
        return rng.choice(rng.choice(self.unseen_families) if rng.random() < 0.6 else self.unseen)

    def _parts(self, rng: Random) -> Sides:
        """Different rows of one table, with columns of their own on each side."""
        columns = max((self._table(rng).columns for _ in range(rng.choice([1, 2, 4]))), key=len)
        columns = rng.sample(columns, min(len(columns), MAX_WIDTH))
        parts = split_rows(columns, rng)
        if rng.random() < 0.12:
            parts = parts[0], sorted(parts[1] + parts[0][:: rng.randint(1, 4)])
        count = row_count(rng)
        kept = rng.choice([(1, 1), (1, 1), (1, 0.6), (0.9, 0.9), (0.7, 0.7), (0.5, 0.5), (0.25, 1)])
        sides, places = [], []
        for part, share in zip(parts, kept, strict=True):
            place = [i for i in range(len(columns)) if rng.random() < share] or [0]
            rows = some_rows(part, count if rng.random() < 0.6 else row_count(rng), rng)
            sides.append(roughen(take_rows([columns[i] for i in place], rows), rng))
            places.append(place)
        return sides[0], sides[1], np.equal.outer(*places).astype(np.int8)

    def _survey(self, rng: Random) -> Sides:
        names = rng.choices(self.names, k=rng.choice([5, 10, 16, 24, 40]))
        left, right = survey(names, rng)
        share = rng.choice([1, 1, 1, 0.8, 0.6])
        kept = [[i for i in range(len(names)) if rng.random() < share] or [0] for _ in "ab"]
        truth = np.equal.outer(*kept).astype(np.int8)
        return [left[i] for i in kept[0]], [right[i] for i in kept[1]], truth

    def _siblings(self, rng: Random) -> Sides:
        for _ in range(20):
            first = self._table(rng)
            second = rng.choice(self.families[first.family])
            if second is not first and _shared_names(first, second):
                return self._two_tables(first, second, rng)
        return self._parts(rng)

    def _namesakes(self, rng: Random) -> Sides:
        """Tables of different families that share some variables."""
        for _ in range(20):
            first = self._table(rng)
            own = dict.fromkeys(column.variable for column in first.columns if column.variable)
            found = {
                id(t): t
                for label in own
                for t in _some(self.holders[label], rng)
                if t.family != first.family
            }
            shared = Counter(
                {key: len(own.keys() & {c.variable for c in t.columns}) for key, t in found.items()}
            )
            best = [
                key for key, count in shared.most_common(4) if count > 1 and 3 * count > len(own)
            ]
            if best:
                return self._two_tables(first, found[rng.choice(best)], rng)
        return self._parts(rng)

    def _unrelated(self, rng: Random) -> Sides:
        for _ in range(20):
            first, second = self._table(rng), rng.choice(self.tables)
            if first.family != second.family and not _shared_names(first, second):
                break
        return self._two_tables(first, second, rng)

    def _two_tables(self, first: CorpusTable, second: CorpusTable, rng: Random) -> Sides:
        sides = []
        for table in (first, second):
            rows = some_rows(range(len(table.sample.rows)), 3 * row_count(rng), rng)
            columns = take_rows(table.columns[:MAX_WIDTH], rows)
            sides.append(roughen(columns, rng) if rng.random() < 0.3 else columns)
        return sides[0], sides[1], _truth_by_name(*sides)

    def _assembled(self, rng: Random) -> Sides:
        """Two sources on one subject, or on two subjects that have only the usual in common."""
        subject = [label for label in rng.choice(SUBJECTS) if self.bank.holds(label)]
        subject = rng.sample(subject, rng.randint(min(4, len(subject)), len(subject)))
        sides = []
        for _ in "ab":
            share, rows, constants = (
                rng.choice([0.4, 0.6, 0.8, 1]),
                min(row_count(rng), 100),
                rng.choice([0, 0, 0.15, 0.5]),
            )
            labels = [label for label in subject if rng.random() < share] or subject[:1]
            extra = rng.choice([*SUBJECTS, self.bank.shared or subject])
            labels += [
                label
                for label in rng.choices(extra, k=rng.choice([0, 0, 2, 5]))
                if self.bank.holds(label)
            ]
            publisher = self.bank.publisher(rng)
            columns = [self.bank.column(label, rows, publisher) for label in dict.fromkeys(labels)]
            columns = [
                repeat_few(column, rng) if rng.random() < constants else column
                for column in columns
            ]
            sides.append(roughen(columns, rng) if rng.random() < 0.3 else columns)
        left, right = sides
        return left, right, _with_kin(_equal(left, right, lambda c: c.variable), left, right)

    def _borrowed(self, rng: Random) -> Sides:
        """A real table, and one put together from other families' columns of its variables."""
        for _ in range(40):
            table = self._table(rng)
            held = [
                label
                for label in dict.fromkeys(c.variable for c in table.columns)
                if self.bank.holds(label)
            ]
            if len(held) > max(1, len(table.columns) / 5):
                break
        else:
            return self._parts(rng)
        rows, publisher, share = (
            min(row_count(rng), 100),
            self.bank.publisher(rng),
            rng.choice([0.6, 1, 1]),
        )
        labels = [label for label in held if rng.random() < share] or held[:1]
        labels += rng.choices(self.bank.shared or held, k=rng.choice([0, 1, 3, 8]))
        right = [
            self.bank.column(label, rows, publisher, table.family)
            for label in dict.fromkeys(labels)
        ]
        left = take_rows(
            table.columns[:MAX_WIDTH],
            some_rows(range(len(table.sample.rows)), 3 * row_count(rng), rng),
        )
        same = _equal(left, right, lambda column: column.variable)
        is_only = same.sum(axis=0) == 1
        truth = np.where(same & ~is_only, UNKNOWN, _with_kin(same, left, right)).astype(np.int8)
        return left, roughen(right, rng), truth

    def _with_strangers(
        self, left: list[Column], right: list[Column], truth: Array, count: int, rng: Random
    ) -> tuple[list[Column], Array]:
        """More columns for the right side, from other tables, which match nothing."""
        rows, strangers = len(right[0].cells), list[Column]()
        while len(strangers) < count:
            columns = rng.choice(self.tables).columns
            strangers += [
                with_rows(column, rows, rng)
                for column in rng.sample(columns, min(len(columns), 1 + count // 6))
            ]
        may_match = _equal(
            left, strangers, lambda column: KIN.get(column.variable, column.variable)
        )
        may_match |= _equal(left, strangers, lambda column: informative_name(column.name))
        return right + strangers, np.hstack([truth, UNKNOWN * may_match]).astype(np.int8)

    def _with_faults(self, columns: list[Column], rng: Random) -> list[Column]:
        """Now and then: empty columns, lists of allowed values, or cells out of their rows."""
        fault, rows = rng.random(), len(columns[0].cells)
        if fault < 0.02:
            return _allowed_values(columns)
        if fault < 0.08:
            return [replace(c, cells=[""] * rows) if rng.random() < 0.2 else c for c in columns]
        if fault < 0.14:
            return [replace(c, cells=rng.sample(c.cells, rows)) for c in columns]
        return columns

    def _renamed(
        self, left: list[Column], right: list[Column], truth: Array, rng: Random
    ) -> tuple[list[Column], list[Column]]:
        names = [[column.name for column in side] for side in (left, right)]
        if rng.random() < 0.75:
            names[1] = rename(right, self.names, rng)
        if rng.random() < 0.2:
            names[0] = rename(left, self.names, rng)
        # Some names mislead: one name for different things.
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
            i, j = rng.randrange(len(left)), rng.randrange(len(right))
            if truth[i, j] == 0 and (left[i].kind != right[j].kind or rng.random() < 0.4):
                names[0][i] = names[1][j] = rng.choice([*GENERIC_NAMES, *[left[i].name] * 4])
        first, second = (
            [replace(c, name=name) for c, name in zip(side, own, strict=True)]
            for side, own in zip((left, right), names, strict=True)
        )
        return first, second


def _allowed_values(columns: list[Column]) -> list[Column]:
    """Each column of codes as the list of them, and the other columns empty."""
    rows, listed = len(columns[0].cells), []
    for column in columns:
        codes = list(dict.fromkeys(column.cells))
        codes = codes if column.kind == "t" and len(codes) <= 0.7 * rows else []
        listed.append(replace(column, cells=codes + [""] * (rows - len(codes))))
    return listed


def _some(tables: list[CorpusTable], rng: Random) -> list[CorpusTable]:
    return rng.sample(tables, min(len(tables), 25))


def _shared_names(first: CorpusTable, second: CorpusTable) -> set[str]:
    left, right = ({informative_name(column.name) for column in t.columns} for t in (first, second))
    return left & right - {""}


def _truth_by_name(left: Sequence[Column], right: Sequence[Column]) -> Array:
    """Equal names match. So does one variable under two names, unless there are rivals for it."""
    same_name = _equal(left, right, lambda column: informative_name(column.name))
    same_variable = _equal(left, right, lambda column: column.variable)
    same_kind = _equal(left, right, lambda column: column.kind)
    matched = same_name & (same_variable | (same_kind & (same_name.sum() > 2)))
    free = ~matched.any(axis=1, keepdims=True) & ~matched.any(axis=0)
    possible = same_variable & free
    matched |= possible & (possible.sum(axis=0) == 1) & (possible.sum(axis=1, keepdims=True) == 1)
    doubtful = possible | (same_name & same_kind)
    if matched.sum() > 1:  # related tables often hold one thing under names that nothing links
        both_known = _equal(left, right, lambda column: "known" * (column.variable in variables()))
        doubtful |= free & same_kind & ~both_known
    truth = _with_kin(matched, left, right)
    return np.where(doubtful & (truth == 0), UNKNOWN, truth).astype(np.int8)


def _with_kin(matched: Array, left: Sequence[Column], right: Sequence[Column]) -> Array:
    if not matched.any():
        return matched.astype(np.int8)
    free = ~matched.any(axis=1, keepdims=True) & ~matched.any(axis=0)
    kin = _equal(left, right, lambda column: KIN.get(column.variable, "")) & free
    is_only = (kin.sum(axis=0) == 1) & (kin.sum(axis=1, keepdims=True) == 1)
    return np.where(kin, np.where(is_only, 1, UNKNOWN), matched).astype(np.int8)


def _equal(left: Sequence[Column], right: Sequence[Column], key: Callable[[Column], str]) -> Array:
    first, second = (np.array([key(column) for column in side]) for side in (left, right))
    return np.equal.outer(first, second) & (second != "")
