"""Naming a column by the nearest of the model's prototypes, unless its values speak against it."""

import numpy as np

from varmatch_cli.matching.value_evidence import squared_distances
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import statistic
from varmatch_cli.results import Label
from varmatch_cli.support.arrays import Array, unit

OTHER = 0  # the number of the label that stands for every variable outside the vocabulary
# The space of the prototypes. A model's prototypes are fitted to these, so they cannot change.
SHARPNESS = 2.0
PART_WEIGHT = 2
SHAPE_WEIGHT = 1.5

# The bars were chosen on the corpus's dev split.
MIN_PROBABILITY = 0.65  # below this, most labels of numbers are wrong
MIN_PERSONAL = 0.3  # of all personal kinds together: a missed mark costs more than a needless one
MIN_LISTED = 0.4  # of a column's cells, for a variable that has a list of values
MIN_KINSHIP = 0.33  # below this, most labels of words are wrong
WORDED_SHARE = 0.5  # of a column's cells, if it is to be judged by its words


def label_points(profile: Profile) -> Array:
    """Columns x width: where each lies in the space of the prototypes. Names play no part."""
    sketches = profile.sketches
    parts = [
        PART_WEIGHT * unit(profile.h),
        PART_WEIGHT * unit(sketches["implied_name"]),
        PART_WEIGHT * sketches["statistics"],
        SHAPE_WEIGHT * unit(sketches["shapes"]),
    ]
    return np.column_stack(parts).astype(np.float32)


def is_worded(sketches: Array) -> Array:
    """For each column, whether it holds text rather than numbers, dates or nothing."""
    not_text = statistic(sketches, "numbers") + statistic(sketches, "dates")
    return statistic(sketches, "present") - not_text > WORDED_SHARE


def nearest_labels(profile: Profile, model: Model) -> list[Label]:
    """Each column's variable, or None where the model is unsure."""
    labels = model.tables["labels"].tobytes().decode().split("\n")
    probabilities = _probabilities(profile, model, len(labels))
    is_personal = np.isin(labels, model.config.vocabulary.personal)
    looks_personal = probabilities[:, is_personal].sum(axis=1) >= MIN_PERSONAL
    worded = is_worded(profile.sketches)
    found = []
    for column, name in enumerate(profile.names):
        best = int(probabilities[column].argmax())
        probability = round(float(probabilities[column, best]), 6)
        if probability >= MIN_PROBABILITY and worded[column]:
            sketch = profile.sketches[column]
            if _is_off_the_list(sketch, best, model) or _means_another(sketch, labels[best], model):
                probability = 0.0
        label = labels[best] if probability >= MIN_PROBABILITY else None
        found.append(Label(name, label, probability, bool(looks_personal[column])))
    return found


def _probabilities(profile: Profile, model: Model, labels: int) -> Array:
    """Columns x labels: the share that each variable's prototypes have of the weight of all."""
    prototypes = model.tables["prototypes"].astype(np.float32)
    logits = -SHARPNESS * squared_distances(label_points(profile), prototypes)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    by_label = weights @ np.eye(labels)[model.tables["prototype_labels"]]
    shares = by_label / weights.sum(axis=1, keepdims=True)
    shares[:, OTHER] = 0
    shares[statistic(profile.sketches, "present") == 0] = 0
    return shares


def _is_off_the_list(sketch: Array, label: int, model: Model) -> bool:
    """Whether a variable takes only listed values, and too few of a column's are among them.

    Clay is a playing surface, but clay, sand and loam are not. A model may have no lists.
    """
    lists = model.tables.get("listed_values", np.empty((0, 2)))
    listed = lists[lists[:, 0] == label, 1]
    share = sketch["shares"][np.isin(sketch["hashes"], listed)].sum()
    return bool(len(listed) and share < MIN_LISTED)


def _means_another(sketch: Array, label: str, model: Model) -> bool:
    """Whether a column's words, and the name that they imply, are far from a variable's names.

    Some prototype is always the nearest, even to a column that is like none of them.
    """
    if not sketch["implied_name"].any():  # the paper's encoder implies no names
        return False
    names = model.words.embed([label, *model.config.vocabulary.variables[label].split(", ")])
    meanings = unit(np.stack([sketch["words"], sketch["implied_name"]]))
    return bool((meanings @ names.T).max(axis=1).mean() < MIN_KINSHIP)
