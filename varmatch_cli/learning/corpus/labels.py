"""Which columns hold the same variable, judged by their names (section IV of the paper)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from varmatch_cli.lexicon.vocabulary import informative_name, telling_name, variables_named
from varmatch_cli.model.words import WordTable
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.tables.table import Sample

MIN_COSINE = 0.9
MIN_JARO_WINKLER = 0.95
LEADERS = 3_000


def name_classes(names: Sequence[str], words: WordTable) -> dict[str, str]:
    """Map each telling name to the commonest name that is similar to it."""
    ranked = [name for name, _ in Counter(filter(None, map(telling_name, names))).most_common()]
    if not ranked:
        return {}
    tokens = words.tokenize(ranked)
    vectors = words.average(tokens)
    is_words = tokens.counts == [name.count(" ") + 1 for name in ranked]
    leaders = slice(LEADERS)
    spelling = process.cdist(ranked, ranked[leaders], scorer=JaroWinkler.similarity)
    similar = np.where(
        is_words[:, None] & is_words[leaders],
        vectors @ vectors[leaders].T > MIN_COSINE,
        spelling > MIN_JARO_WINKLER,
    )
    leader = np.where(similar.any(axis=1), similar.argmax(axis=1), len(ranked))
    return {name: ranked[min(i, leader[i])] for i, name in enumerate(ranked)}


def column_kinds(samples: Sequence[Sample]) -> list[str]:
    """For each table, a letter a column: n for numbers, d for dates, t for text."""
    values = distinct_values([Sample(sample.names, sample.rows[:60]) for sample in samples])
    cells = values.total(values.count)
    letters = np.full(len(cells), "t")
    for kind, letter in ((Kind.NUMBER, "n"), (Kind.DATE, "d")):
        letters[values.total(values.count * (values.kind == kind)) > 0.7 * cells] = letter
    stops = np.cumsum([len(sample.names) for sample in samples])[:-1]
    return ["".join(table) for table in np.split(letters, stops)]


def variable_of(name: str, kind: str, classes: dict[str, str]) -> str:
    """A known variable's label, or else the name's class and kind; nothing if the name is vague."""
    normal = informative_name(name)
    name_class = classes.get(normal, "")
    for variable in [*variables_named(normal), *variables_named(name_class)]:
        if variable.kind in ("a", kind) or (variable.kind, kind) == ("d", "t"):
            return variable.label
    return name_class and f"{name_class}:{kind}"
