"""Probabilities for every pair of columns. Align, union and search all get theirs here."""

from collections.abc import Iterator, Sequence

import numpy as np

from varmatch_cli.matching.evidence import Columns, embedding_probabilities, pair_evidence
from varmatch_cli.model.features import PAIR_EVIDENCE
from varmatch_cli.model.model import Model
from varmatch_cli.options import Method
from varmatch_cli.profiling.dependencies import dependency_matrix
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.support.arrays import Array, ranges

PAIRS_AT_ONCE = 160_000
SMALL_TABLE_PAIRS_AT_ONCE = 20_000
_NAME_LIKENESS = [
    PAIR_EVIDENCE.index(name)
    for name in ("name_meaning", "name_spelling", "name_within", "name_words", "same_variable")
]


def score_pairs(
    left: Profile, others: Sequence[Profile], model: Model, method: Method
) -> list[Array]:
    """A matrix of probabilities, left columns by other columns, for each of the other tables."""
    if method == "embedding":
        return [embedding_probabilities(left, other) for other in others]
    query = Columns.of([left], model.words)
    matrices = []
    for group in _groups(others, SMALL_TABLE_PAIRS_AT_ONCE // len(left.names)):
        columns, widths = (
            Columns.of(group, model.words),
            np.array([len(other.names) for other in group]),
        )
        if len(left.names) * widths.sum() > PAIRS_AT_ONCE:
            matrices.append(_score_in_blocks(query, columns, model))
        else:
            matrices += _score(query, columns, widths, model)
    return matrices


def _groups(tables: Sequence[Profile], most_columns: int) -> Iterator[list[Profile]]:
    group: list[Profile] = []
    width = 0
    for table in tables:
        if group and width + len(table.names) > most_columns:
            yield group
            group, width = [], 0
        group.append(table)
        width += len(table.names)
    if group:
        yield group


def _score_in_blocks(left: Columns, right: Columns, model: Model) -> Array:
    """Bound the memory of very wide tables. Columns that favour one partner share a block."""
    nearness = embedding_probabilities(left, right) + left.meanings @ right.meanings.T
    order = np.argsort(nearness.argmax(axis=1), kind="stable")
    for block in np.array_split(order, -(-nearness.size // PAIRS_AT_ONCE)):
        nearness[block] = _score(left.take(block), right, np.array([len(right.g)]), model)[0]
    return np.asarray(nearness)


def _score(left: Columns, right: Columns, widths: Array, model: Model) -> list[Array]:
    evidence = pair_evidence(left, right)
    left_traits, right_traits = left.traits(), right.traits()
    left_links = dependency_matrix(left.sketches)
    starts = np.cumsum(widths) - widths
    probabilities = np.empty(evidence.shape[:2], np.float32)
    for width in set(widths.tolist()):
        firsts = starts[widths == width]
        columns = ranges(firsts, np.full(len(firsts), width)).reshape(-1, width)
        pairs = np.ascontiguousarray(evidence[:, columns].swapaxes(0, 1))
        feed = {
            "pairs": pairs,
            "left": np.tile(left_traits, (len(columns), 1, 1)),
            "right": right_traits[columns],
            "left_links": np.tile(left_links, (len(columns), 1, 1)),
            "right_links": np.stack(
                [dependency_matrix(right.sketches[table]) for table in columns]
            ),
            "real": np.ones(pairs.shape[:3], np.float32),
        }
        logits = model.scorer(feed)[0][-1].swapaxes(0, 1)
        probabilities[:, columns] = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    # Without values, only a name can speak for a pair: being left over is not enough.
    has_values = (
        np.outer(statistic(left.sketches, "present"), statistic(right.sketches, "present")) > 0
    )
    probabilities *= has_values | (evidence[:, :, _NAME_LIKENESS].max(axis=2) > 0.5)
    return np.split(probabilities, starts[1:], axis=1)
