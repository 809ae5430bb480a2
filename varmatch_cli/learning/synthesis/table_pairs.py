"""Pairs of tables whose true matches are known, for the pair scorer to learn from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.names import ENGLISH
from varmatch_cli.learning.corpus.tables import CorpusTable, by_family
from varmatch_cli.learning.synthesis.described import HeaderFiller
from varmatch_cli.learning.synthesis.generated import KIN, SUBJECTS
from varmatch_cli.learning.synthesis.pair_noise import (
    TablePair,
    as_standard,
    renamed,
    with_drift,
    with_false_friends,
    with_faults,
    with_few_rows,
    with_one_role,
    with_rivals,
    with_strangers,
    with_twins,
    without_names,
)
from varmatch_cli.learning.synthesis.pair_truth import UNKNOWN, equal, truth_by_name, with_kin
from varmatch_cli.learning.synthesis.renaming import Renamer
from varmatch_cli.learning.synthesis.respelling import other_script
from varmatch_cli.learning.synthesis.siblings import with_siblings
from varmatch_cli.learning.synthesis.surveys import survey
from varmatch_cli.learning.synthesis.thesaurus import Thesaurus
from varmatch_cli.learning.synthesis.versions import (
    ColumnBank,
    repeat_few,
    roughen,
    row_count,
    some_rows,
    split_rows,
    take_rows,
)
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.model import Model

MAX_WIDTH = 60  # as in the corpus
MAX_MADE_ROWS = 100  # making cells is slow, and the encoder draws only 48 values

SHARE_NAMED = 0.6
SHARE_WITH_RIVALS = 0.5
SHARE_NAMED_ON_ONE_SIDE = 0.2  # of the others

type Kind = Callable[[Random], TablePair]


class TablePairs:
    """Draws pairs in which at least one table is among those that the encoder has not seen.

    The bare shares in this package are a recipe for variety: each says how often a way is taken.
    """

    def __init__(
        self,
        unseen: Sequence[CorpusTable],
        tables: Sequence[CorpusTable],
        thesaurus: Thesaurus,
        model: Model,
    ) -> None:
        self.thesaurus = thesaurus
        self.renamer = Renamer(tables, thesaurus, model)
        self.filler = HeaderFiller(tables, model.names)
        self.unseen, self.tables = unseen, tables
        self.unseen_families, self.families = list(by_family(unseen).values()), by_family(tables)
        self.bank = ColumnBank(tables)
        self.names = [column.name for table in tables for column in table.columns]
        self.holders = defaultdict(list)
        for table in tables:
            for variable in dict.fromkeys(column.variable for column in table.columns):
                self.holders[variable].append(table)

    def draw(self, rng: Random) -> TablePair:
        return self._named(rng) if rng.random() < SHARE_NAMED else self._unnamed(rng)

    def _named(self, rng: Random) -> TablePair:
        """As in real exports: a meaningful name is rarely false, while values drift freely."""
        shares: dict[Kind, int] = {
            self._parts: 28,
            self._survey: 3,
            self._family: 8,
            self._namesakes: 20,
            self._borrowed: 30,
            self._assembled: 20,
            self._described: 20,
            self._glossary: 14,
            self._unrelated: 18,
        }
        [kind] = rng.choices(list(shares), list(shares.values()))
        pair = kind(rng)
        if kind not in (self._unrelated, self._glossary):
            pair = with_one_role(pair)
            if rng.random() < SHARE_WITH_RIVALS:
                pair = with_rivals(pair, self.renamer, rng)
            pair = self._crowded(pair, rng.choice([0, 0, 1, 1, 2]), rng)
            if rng.random() < 0.5:
                pair = with_drift(pair, self.tables, rng)
        if rng.random() < 0.06 and kind != self._survey:
            pair = as_standard(pair, self.tables, rng)
        elif rng.random() < 0.27:
            pair = with_few_rows(pair, rng.choice([0, 0, 0, 0, 0, 1, 2, 3, 5]))
            if rng.random() < 0.25:
                pair = with_few_rows(pair.swapped(), rng.randrange(6))
        if kind != self._glossary:
            pair = renamed(pair if rng.random() < 0.7 else pair.swapped(), self.renamer, rng)
        return with_false_friends(pair, self.tables, rng) if rng.random() < 0.15 else pair

    def _unnamed(self, rng: Random) -> TablePair:
        shares: dict[Kind, int] = {
            self._parts: 26,
            self._survey: 9,
            self._family: 10,
            self._namesakes: 16,
            self._borrowed: 26,
            self._assembled: 26,
            self._unrelated: 8,
        }
        [kind] = rng.choices(list(shares), list(shares.values()))
        pair = kind(rng)
        if kind != self._unrelated:
            pair = self._crowded(pair, rng.choice([0, 0, 0, 1]), rng)
        if kind == self._parts and rng.random() < 0.08:
            script = other_script(rng)
            pair = TablePair([*map(script, pair.left)], [*map(script, pair.right)], pair.truth)
        if rng.random() < 0.04:
            pair = with_few_rows(pair, rng.randint(1, 5))
        if rng.random() > SHARE_NAMED_ON_ONE_SIDE:
            pair = without_names(pair)
        elif rng.random() < 0.3:
            pair = with_few_rows(pair, 0)
        return without_names(pair.swapped())

    def _crowded(self, pair: TablePair, sibling_sets: int, rng: Random) -> TablePair:
        for _ in range(sibling_sets):
            pair = with_siblings(pair, self.thesaurus.contrast(rng), rng)
        if rng.random() < 0.12:
            pair = with_twins(pair, rng)
        has_strangers = rng.random() < 0.2
        for _ in "ab":
            if has_strangers:
                pair = with_strangers(pair, self.tables, rng.randint(1, 12), rng)
            pair = replace(pair, right=with_faults(pair.right, rng)).swapped()
        return pair

    def _described(self, rng: Random) -> TablePair:
        if not self.thesaurus.headers:
            return self._parts(rng)
        return self.filler.pair(rng.choice(self.thesaurus.headers), rng)

    def _glossary(self, rng: Random) -> TablePair:
        """Real pairs of names that the name encoder has not seen, so with its real errors."""
        held_out = self.thesaurus.held_out
        if not held_out:
            return self._parts(rng)
        is_english = ENGLISH in held_out and rng.random() < 0.6
        return self.filler.glossary(
            held_out[ENGLISH if is_english else rng.choice([*held_out])], rng
        )

    def _table(self, rng: Random) -> CorpusTable:
        return rng.choice(rng.choice(self.unseen_families) if rng.random() < 0.6 else self.unseen)

    def _parts(self, rng: Random) -> TablePair:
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
        return TablePair(sides[0], sides[1], np.equal.outer(*places).astype(np.int8))

    def _survey(self, rng: Random) -> TablePair:
        names = rng.choices(self.names, k=rng.choice([5, 10, 10, 16, 16, 24, 24, 40, 90]))
        left, right = survey(names, rng)
        share = rng.choice([1, 1, 1, 0.8, 0.6])
        kept = [[i for i in range(len(names)) if rng.random() < share] or [0] for _ in "ab"]
        truth = np.equal.outer(*kept).astype(np.int8)
        return TablePair([left[i] for i in kept[0]], [right[i] for i in kept[1]], truth)

    def _family(self, rng: Random) -> TablePair:
        for _ in range(20):
            first = self._table(rng)
            second = rng.choice(self.families[first.family])
            if second is not first and _shared_names(first, second):
                return self._two_tables(first, second, rng)
        return self._parts(rng)

    def _namesakes(self, rng: Random) -> TablePair:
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

    def _unrelated(self, rng: Random) -> TablePair:
        for _ in range(20):
            first, second = self._table(rng), rng.choice(self.tables)
            if first.family != second.family and not _shared_names(first, second):
                break
        pair = self._two_tables(first, second, rng)
        # That both have some date or some name is no reason to join them.
        return (
            replace(pair, truth=np.zeros_like(pair.truth)) if (pair.truth == 1).sum() < 2 else pair
        )

    def _two_tables(self, first: CorpusTable, second: CorpusTable, rng: Random) -> TablePair:
        sides = []
        for table in (first, second):
            rows = some_rows(range(len(table.sample.rows)), 3 * row_count(rng), rng)
            columns = take_rows(table.columns[:MAX_WIDTH], rows)
            sides.append(roughen(columns, rng) if rng.random() < 0.3 else columns)
        return TablePair(sides[0], sides[1], truth_by_name(*sides))

    def _assembled(self, rng: Random) -> TablePair:
        """Two sources on one subject, or on two subjects that have only the usual in common."""
        subject, sides = self._subject(rng), []
        for _ in "ab":
            share = rng.choice([0.4, 0.6, 0.8, 1])
            rows = min(row_count(rng), MAX_MADE_ROWS)
            constants = rng.choice([0, 0, 0.15, 0.5])
            labels = [label for label in subject if rng.random() < share] or subject[:1]
            labels = [self._or_kin(label, rng) for label in labels]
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
            subject = self._subject(rng) if rng.random() < 0.3 else subject
        left, right = sides
        return TablePair(
            left, right, with_kin(equal(left, right, lambda c: c.variable), left, right)
        )

    def _borrowed(self, rng: Random) -> TablePair:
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
        rows = min(row_count(rng), MAX_MADE_ROWS)
        publisher = self.bank.publisher(rng)
        share = rng.choice([0.6, 1, 1])
        labels = [label for label in held if rng.random() < share] or held[:1]
        labels = [self._or_kin(label, rng) for label in labels]
        labels += rng.choices(self.bank.shared or held, k=rng.choice([0, 1, 3, 8]))
        right = [
            self.bank.column(label, rows, publisher, table.family)
            for label in dict.fromkeys(labels)
        ]
        left = take_rows(
            table.columns[:MAX_WIDTH],
            some_rows(range(len(table.sample.rows)), 3 * row_count(rng), rng),
        )
        same = equal(left, right, lambda column: column.variable)
        is_only = same.sum(axis=0) == 1
        truth = np.where(same & ~is_only, UNKNOWN, with_kin(same, left, right)).astype(np.int8)
        return TablePair(left, roughen(right, rng), truth)

    def _subject(self, rng: Random) -> list[str]:
        labels = [label for label in rng.choice(SUBJECTS) if self.bank.holds(label)]
        return rng.sample(labels, rng.randint(min(4, len(labels)), len(labels)))

    def _or_kin(self, label: str, rng: Random) -> str:
        kin = [other for other in KIN if KIN[other] == KIN.get(label) and self.bank.holds(other)]
        return rng.choice(kin[:2] + kin) if kin and rng.random() < 0.2 else label


def _some(tables: list[CorpusTable], rng: Random) -> list[CorpusTable]:
    return rng.sample(tables, min(len(tables), 25))


def _shared_names(first: CorpusTable, second: CorpusTable) -> set[str]:
    left, right = ({informative_name(column.name) for column in t.columns} for t in (first, second))
    return left & right - {""}
