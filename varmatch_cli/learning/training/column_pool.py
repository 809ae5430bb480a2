"""The default encoder's training material: many versions of each column, ready to batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from varmatch_cli.learning.corpus.tables import Column, CorpusTable, as_sample
from varmatch_cli.learning.synthesis.respelling import other_script
from varmatch_cli.learning.synthesis.versions import (
    generated_tables,
    roughen,
    row_count,
    some_rows,
    split_rows,
    take_rows,
)
from varmatch_cli.learning.training.namesakes import GENERATED_FAMILY
from varmatch_cli.learning.training.value_sets import ValueSets
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.config import Config
from varmatch_cli.model.words import WordTable
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample

ROUGH_SPLITS = 2  # of a table, beside its one clean split: most real pairs differ in spelling
CLEAN_LENGTH_FACTOR = 2  # the clean split has longer parts, so that long columns are seen too
TABLES_PER_TRANSLITERATION = 15  # enough to teach other scripts, which the corpus lacks


@dataclass(frozen=True)
class Version:
    """Part of the rows of a table. Its columns are consecutive in the pool."""

    start: int
    names: list[str]
    family: str


class ColumnPool:
    def __init__(
        self, tables: Sequence[CorpusTable], words: WordTable, config: Config, seed: int
    ) -> None:
        self.by_table: dict[int, list[Version]] = defaultdict(list)
        # These three, like the sets, have an entry for each column of each version.
        self.names: list[str] = []
        self.variables: list[str] = []
        self.families: list[str] = []
        samples = self._listed_samples(tables, Random(seed))
        self.sets = ValueSets.of_tables(samples, words, config.values_per_column)

    def _listed_samples(self, tables: Sequence[CorpusTable], rng: Random) -> Iterator[Sample]:
        """List each version as its cells go by, since they would not all fit in memory."""
        for family, table, columns in _versions(tables, rng):
            names = [informative_name(column.name) for column in columns]
            self.by_table[table].append(Version(len(self.names), names, family))
            self.names += names
            self.variables += [column.variable for column in columns]
            self.families += [family] * len(columns)
            yield as_sample(columns)


def _versions(
    tables: Sequence[CorpusTable], rng: Random
) -> Iterator[tuple[str, int, list[Column]]]:
    """Each version's family, a number that the versions of one table share, and its columns."""
    for number, table in enumerate(track(tables, "Preparing columns")):
        for part in _parts(table, rng, CLEAN_LENGTH_FACTOR):
            yield table.family, number, part
        for _ in range(ROUGH_SPLITS):
            for part in _parts(table, rng):
                yield table.family, number, roughen(part, rng)

    transliterated = rng.sample(tables, len(tables) // TABLES_PER_TRANSLITERATION)
    for number, table in enumerate(transliterated, len(tables)):
        script = other_script(rng)
        for part in _parts(table, rng):
            yield table.family, number, list(map(script, part))

    first = len(tables) + len(transliterated)
    for number, columns in enumerate(generated_tables(tables, rng), first):
        yield f"{GENERATED_FAMILY}{number}", number, columns


def _parts(table: CorpusTable, rng: Random, length_factor: int = 1) -> Iterator[list[Column]]:
    for rows in split_rows(table.columns, rng):
        yield take_rows(table.columns, some_rows(rows, length_factor * row_count(rng), rng))
