"""Naming a column by the nearest of the model's prototypes."""

import numpy as np

from varmatch_cli.lexicon.vocabulary import variables
from varmatch_cli.matching.value_evidence import squared_distances
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.results import Label
from varmatch_cli.support.arrays import Array, unit

SHARPNESS = 2.0
MIN_PROBABILITY = 0.55
MIN_PERSONAL = 0.3  # of all personal kinds together: a missed mark costs more than a needless one


def label_points(profile: Profile) -> Array:
    """Where each column lies in the space of the prototypes. Names play no part."""
    sketches = profile.sketches
    parts = [
        2 * unit(profile.h),
        2 * unit(sketches["implied_name"]),
        2 * sketches["statistics"],
        1.5 * unit(sketches["shapes"]),
    ]
    return np.column_stack(parts).astype(np.float32)


def nearest_labels(profile: Profile, model: Model) -> list[Label]:
    """A variable's probability is its prototypes' share of the weight of them all."""
    labels = model.tables["labels"].tobytes().decode().split("\n")  # the first stands for "other"
    logits = -SHARPNESS * squared_distances(
        label_points(profile), model.tables["prototypes"].astype(np.float32)
    )
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = (
        weights
        @ np.eye(len(labels))[model.tables["prototype_labels"]]
        / weights.sum(axis=1, keepdims=True)
    )
    shares[:, 0] = 0
    shares[statistic(profile.sketches, "present") == 0] = 0
    is_personal = np.array([name in variables() and variables()[name].personal for name in labels])
    found = []
    for name, row in zip(profile.names, shares, strict=True):
        label = labels[row.argmax()] if row.max() >= MIN_PROBABILITY else None
        found.append(
            Label(name, label, round(float(row.max()), 6), bool(row @ is_personal >= MIN_PERSONAL))
        )
    return found
