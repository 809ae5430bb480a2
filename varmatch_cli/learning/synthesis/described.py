"""Tables made for real headers that came without rows, from corpus columns of like names."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.names import NamePair
from varmatch_cli.learning.corpus.tables import Column, CorpusTable
from varmatch_cli.learning.synthesis.pair_noise import TablePair
from varmatch_cli.learning.synthesis.versions import row_count, with_rows
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.protocols import NameEncoder
from varmatch_cli.support.arrays import Array

MAX_NAMES = 24
CANDIDATES = 4_000  # corpus columns looked through for a header
NEAREST = 3
GLOSSARY_SPAN = 120  # pairs that lie so near in their file are from one source


class HeaderFiller:
    def __init__(self, tables: Sequence[CorpusTable], encode: NameEncoder) -> None:
        self.encode = encode
        self.columns = [column for table in tables for column in table.columns]
        Random(0).shuffle(self.columns)
        self.meanings = self._meanings([informative_name(each.name) for each in self.columns])

    def pair(self, header: Sequence[str], rng: Random) -> TablePair:
        """Two sources that each hold part of the header's variables."""
        first = rng.randrange(max(1, len(header) - MAX_NAMES))
        names = header[first : first + MAX_NAMES]
        start = rng.randrange(max(1, len(self.columns) - CANDIDATES))
        likeness = self._meanings(names) @ self.meanings[start : start + CANDIDATES].T
        nearest = start + np.argsort(-likeness, axis=1)[:, :NEAREST]
        apart = rng.choice([0, 0.2, 0.5])  # how often the sources' values have other origins
        sides: list[list[Column]] = []
        kept = []
        for _ in "ab":
            share, rows = rng.choice([0.4, 0.6, 0.8, 1]), min(row_count(rng), 100)
            kept.append([i for i in range(len(names)) if rng.random() < share] or [0])
            sides.append([self._filled(names[i], nearest[i], apart, rows, rng) for i in kept[-1]])
        return TablePair(sides[0], sides[1], np.equal.outer(*kept).astype(np.int8))

    def glossary(self, pairs: Sequence[NamePair], rng: Random) -> TablePair:
        """One source heads its columns with some meanings, and the other with their names."""
        start = rng.randrange(max(1, len(pairs) - GLOSSARY_SPAN))
        near = pairs[start : start + GLOSSARY_SPAN]
        drawn = rng.sample(near, min(len(near), rng.randint(4, MAX_NAMES)))
        names = {pair.meaning: pair.name for pair in drawn}
        pair = self.pair(list(names), rng)
        return replace(pair, right=[replace(each, name=names[each.name]) for each in pair.right])

    def _filled(
        self, name: str, nearest: Sequence[int], apart: float, rows: int, rng: Random
    ) -> Column:
        best = self.columns[nearest[0]]
        other = self.columns[rng.choice(nearest)]
        column = other if other.kind == best.kind and rng.random() < apart else best
        return replace(with_rows(column, rows, rng), name=name, variable="")

    def _meanings(self, names: Sequence[str]) -> Array:
        """Names x WORD_WIDTH. The last word counts twice, since it says what the values are."""
        encoded = self.encode(names)
        return np.asarray(encoded.meanings + encoded.vectors[encoded.words[:, -1]] / 2)
