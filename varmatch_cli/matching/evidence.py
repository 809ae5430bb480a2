"""What a model's scorer asks to know about two sets of columns."""

from collections.abc import Callable, Sequence

import numpy as np

from varmatch_cli.matching import name_evidence, value_evidence
from varmatch_cli.matching.columns import Columns
from varmatch_cli.model import features
from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.support.arrays import Array

type Measure = Callable[[Columns, Columns], dict[str, Array]]

_OF_VALUES: dict[tuple[str, ...], Measure] = {
    features.EMBEDDING_EVIDENCE: value_evidence.by_embedding,
    features.OVERLAP_EVIDENCE: value_evidence.by_overlap,
    features.TEXT_EVIDENCE: value_evidence.by_text,
    features.NUMBER_EVIDENCE: value_evidence.by_numbers,
    features.STATISTIC_EVIDENCE: value_evidence.by_statistics,
}
_OF_TWO_NAMES: dict[tuple[str, ...], Measure] = {
    features.SPELLING_EVIDENCE: name_evidence.spelling,
    features.WORD_TABLE_EVIDENCE: name_evidence.by_word_table,
    features.PIECE_EVIDENCE: name_evidence.by_pieces,
    features.NAME_ENCODER_EVIDENCE: name_evidence.by_name_encoder,
}
_OF_ONE_NAME: dict[tuple[str, ...], Measure] = {
    features.LONE_NAME_EVIDENCE: name_evidence.lone_name
}


def both_have_values(left: Columns, right: Columns) -> Array:
    """Left x right."""
    return np.logical_and.outer(*(statistic(side.sketches, "present") for side in (left, right)))


def pair_evidence(left: Columns, right: Columns, wanted: Sequence[str]) -> Array:
    """Left x right x the wanted evidence, which is zero where there is nothing to compare."""
    evidence = np.zeros((len(wanted), len(left), len(right)), np.float32)
    layers = dict(zip(wanted, evidence, strict=True))
    for groups, applies in (
        (_OF_VALUES, both_have_values(left, right)),
        (_OF_TWO_NAMES, np.logical_and.outer(left.is_named, right.is_named)),
        (_OF_ONE_NAME, np.logical_or.outer(left.is_named, right.is_named)),
    ):
        for group, measure in groups.items():
            if applies.any() and (names := layers.keys() & group):
                found = measure(left, right)
                for name in names:
                    np.copyto(layers[name], found[name], where=applies)
    return np.moveaxis(evidence, 0, 2)
