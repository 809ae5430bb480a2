"""Naming a column by the nearest of the model's prototypes."""

import numpy as np

from varmatch_cli.arrays import Array, unit
from varmatch_cli.matching.evidence import squared_distances
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import statistic

SHARPNESS = 2.0


def label_points(profile: Profile) -> Array:
    """Where each column lies in the space of the prototypes. Names play no part."""
    sketches = profile.sketches
    parts = [2 * unit(profile.h), 2 * unit(sketches["implied_name"]), 2 * sketches["statistics"]]
    return np.column_stack(parts).astype(np.float32)


def nearest_labels(profile: Profile, model: Model) -> list[tuple[str, float]]:
    """Each column's likeliest variable, and the share of all prototypes' weight that it has."""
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
    return [
        (labels[best], round(float(row[best]), 6))
        for row, best in zip(shares, shares.argmax(axis=1), strict=True)
    ]
