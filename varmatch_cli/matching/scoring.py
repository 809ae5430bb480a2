"""Probabilities for every pair of columns. Align, stack, union and search all get theirs here."""

from collections.abc import Iterator, Sequence

import numpy as np

from varmatch_cli.matching.columns import Columns
from varmatch_cli.matching.evidence import both_have_values, pair_evidence
from varmatch_cli.matching.value_evidence import embedding_probabilities
from varmatch_cli.model.model import Model
from varmatch_cli.options import Method
from varmatch_cli.profiling.dependencies import dependency_matrix
from varmatch_cli.profiling.order import order_matrix
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.support.arrays import Array, ranges, unit

PAIRS_AT_ONCE = 160_000  # about 300 MB in the scorer
SMALL_TABLE_PAIRS_AT_ONCE = 20_000  # enough to repay a call, and few enough for the cache
# Of two wider tables, so many columns at a time are scored against their likeliest partners.
BLOCK_COLUMNS = 48
PARTNERS_EACH = 6
MAX_LOGIT = 30  # keeps exp within float32


def score_pairs(
    left: Profile, others: Sequence[Profile], model: Model, method: Method
) -> list[Array]:
    """A matrix of probabilities, left columns x other columns, for each of the other tables."""
    if method == "embedding":
        return [embedding_probabilities(left, other) for other in others]
    query = Columns.of([left], model)
    matrices = []
    for group in _groups(others, SMALL_TABLE_PAIRS_AT_ONCE // len(query)):
        columns = Columns.of(group, model)
        if len(query) * len(columns) > PAIRS_AT_ONCE:
            matrices.append(_score_in_blocks(query, columns))
        else:
            matrices += _score(query, columns, np.array([len(other.names) for other in group]))
    return matrices


def table_inputs(side: str, traits: Array, sketches: Array) -> dict[str, Array]:
    """What the scorer is told of the left or the right table alone."""
    return {
        side: traits,
        f"{side}_links": dependency_matrix(sketches),
        f"{side}_order": order_matrix(sketches),
    }


def _groups(tables: Sequence[Profile], most_columns: int) -> Iterator[list[Profile]]:
    group: list[Profile] = []
    width = 0
    for table in tables:
        if group and width + len(table.names) > most_columns:
            yield group
            group = []
            width = 0
        group.append(table)
        width += len(table.names)
    if group:
        yield group


def _score_in_blocks(left: Columns, right: Columns) -> Array:
    """Time that grows with the width, not its square. Pairs that are not scored get zero."""
    nearness = _sketch_points(left) @ _sketch_points(right).T
    count = min(PARTNERS_EACH, len(right))
    partners = np.argpartition(nearness, -count, axis=1)[:, -count:]
    favourite_left = nearness.argmax(axis=0)
    # Columns that favour one partner share a block, and so see each other as rivals.
    order = np.argsort(nearness.argmax(axis=1), kind="stable")
    probabilities = np.zeros_like(nearness)
    for rows in np.array_split(order, -(-len(left) // BLOCK_COLUMNS)):
        suitors = np.flatnonzero(np.isin(favourite_left, rows))
        columns = np.union1d(partners[rows], suitors)
        [block] = _score(left.take(rows), right.take(columns), np.array([len(columns)]))
        probabilities[np.ix_(rows, columns)] = block
    return probabilities


def _sketch_points(columns: Columns) -> Array:
    """Columns x width: points whose dot product adds up the likenesses of names and values."""
    sketches = columns.sketches
    parts = [columns.h, sketches["trigrams"], sketches["tokens"], columns.plain_meanings]
    return np.hstack([*map(unit, parts), columns.meanings])


def _score(left: Columns, right: Columns, widths: Array) -> list[Array]:
    """The right columns are those of tables of these widths. Equally wide ones run together."""
    config = left.model.config
    evidence = pair_evidence(left, right, config.evidence)
    left_inputs = table_inputs("left", left.traits, left.sketches)
    starts = np.cumsum(widths) - widths
    probabilities = np.empty(evidence.shape[:2], np.float32)
    for width in set(widths.tolist()):
        firsts = starts[widths == width]
        tables = ranges(firsts, np.full(len(firsts), width)).reshape(-1, width)
        inputs = [
            left_inputs | table_inputs("right", right.traits[table], right.sketches[table])
            for table in tables
        ]
        feed = {name: np.stack([each[name] for each in inputs]) for name in inputs[0]}
        feed["pairs"] = np.ascontiguousarray(evidence[:, tables].swapaxes(0, 1))
        feed["real"] = np.ones(feed["pairs"].shape[:3], np.float32)
        [rounds] = left.model.scorer(feed)
        logits = rounds[-1].swapaxes(0, 1).clip(-MAX_LOGIT, MAX_LOGIT)
        probabilities[:, tables] = 1 / (1 + np.exp(-logits))
    needed = [config.evidence.index(name) for name in config.needed_without_values]
    has_grounds = both_have_values(left, right) | (evidence[:, :, needed].max(axis=2) > 0.5)
    return np.split(np.where(has_grounds, probabilities, 0), starts[1:], axis=1)
