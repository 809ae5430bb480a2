"""Learning what `label` compares a column with: prototypes, and lists of values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from varmatch_cli.learning.corpus.tables import CorpusTable, as_sample
from varmatch_cli.learning.synthesis.versions import generated_tables
from varmatch_cli.learning.training.loop import fit
from varmatch_cli.learning.training.namesakes import GENERATED_FAMILY
from varmatch_cli.matching.labelling import OTHER, SHARPNESS, is_worded, label_points
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.support.arrays import Array

PROTOTYPES_EACH = 4  # a variable has a few spellings and units
OTHER_PROTOTYPES = 128
STARTING_COLUMNS = 3  # a prototype starts as the mean of so many
OTHER_WEIGHT = 0.25  # many "other" columns are known variables under unknown names
GENERATED_WEIGHT = 0.15  # they are cleaner than real columns, and must not define a variable
REPEAT_POWER = 0.8  # a family's many columns of one variable count little more than one
NOISE = 0.08  # on each component, so that a rare variable's few columns are not memorised
BATCH = 512
RATE = 1e-2

# A value is listed once two families have it, which leaves out errors and private values.
LISTING_FAMILIES = 2
# A variable has a list if that of the other families holds this much of a typical column.
LISTED_SHARE = 0.9
MIN_FAMILIES_FOR_A_LIST = 4
JUDGING_FAMILIES = 16  # enough generated ones would exhaust even an open range, such as weights


@dataclass(frozen=True)
class Examples:
    """Real and generated columns. All but `labels` have an entry for each column."""

    labels: list[str]  # the variables that occur, after the one for all others
    targets: Array  # positions in `labels`
    families: list[str]
    weights: list[float]
    points: Array
    sketches: Array


def learn_prototypes(
    tables: Sequence[CorpusTable], model: Model, steps: int, seed: int, checkpoints: Path
) -> dict[str, Array]:
    """The arrays that labelling reads from a model's tables."""
    rng = Random(seed)
    examples = _examples(tables, model, rng)
    counts = [OTHER_PROTOTYPES] + [PROTOTYPES_EACH] * (len(examples.labels) - 1)
    owners = np.repeat(np.arange(len(counts)), counts)
    prototypes = nn.ParameterList([torch.from_numpy(_starting_points(examples, owners, rng))])
    cumulative = np.cumsum(examples.weights).tolist()

    def loss(rng: Random) -> Tensor:
        chosen = rng.choices(range(len(cumulative)), cum_weights=cumulative, k=BATCH)
        points = examples.points[chosen]
        noise = np.random.default_rng(rng.getrandbits(32)).normal(0, NOISE, points.shape)
        batch = torch.from_numpy((points + noise).astype(np.float32))
        logits = SHARPNESS * (2 * batch @ prototypes[0].T - (prototypes[0] ** 2).sum(1))
        is_wrong = torch.from_numpy(examples.targets[chosen, None] != owners)
        return (logits.logsumexp(1) - logits.masked_fill(is_wrong, -torch.inf).logsumexp(1)).mean()

    fit("prototypes", prototypes, loss, steps, RATE, seed, checkpoints)
    return {
        "labels": np.frombuffer("\n".join(examples.labels).encode(), np.uint8),
        "prototypes": prototypes[0].detach().numpy().astype(np.float16),
        "prototype_labels": owners,
        "listed_values": _listed_values(examples),
    }


def _examples(tables: Sequence[CorpusTable], model: Model, rng: Random) -> Examples:
    known = model.config.vocabulary.variables
    made = list(generated_tables(tables, rng))
    real = [(column.variable, table.family) for table in tables for column in table.columns]
    generated = [
        (column.variable, f"{GENERATED_FAMILY}{number}")
        for number, columns in enumerate(made)
        for column in columns
    ]
    repeats = Counter(real)

    def weight(variable: str, family: str) -> float:
        if not variable:
            return 0
        return (1 if variable in known else OTHER_WEIGHT) / repeats[
            variable, family
        ] ** REPEAT_POWER

    variables, families = zip(*real, *generated, strict=True)
    labels = ["", *sorted(known.keys() & set(variables))]
    number = {label: i for i, label in enumerate(labels)}
    profiles = profile_tables([*(table.sample for table in tables), *map(as_sample, made)], model)
    return Examples(
        labels=labels,
        targets=np.array([number.get(variable, OTHER) for variable in variables]),
        families=list(families),
        weights=[weight(*column) for column in real] + [GENERATED_WEIGHT] * len(generated),
        points=np.concatenate([label_points(profile) for profile in profiles]),
        sketches=np.concatenate([profile.sketches for profile in profiles]),
    )


def _starting_points(examples: Examples, owners: Array, rng: Random) -> Array:
    """Prototypes x width. Only the label for other variables can lack columns of its own."""
    members = [
        np.flatnonzero(examples.targets == label).tolist() or [0]
        for label in range(len(examples.labels))
    ]
    drawn = [rng.choices(members[owner], k=STARTING_COLUMNS) for owner in owners]
    return examples.points[drawn].mean(axis=1)


def _listed_values(examples: Examples) -> Array:
    """Values x 2: a label and a hash, for the variables whose words come from a closed list."""
    columns: dict[int, dict[str, list[Array]]] = defaultdict(lambda: defaultdict(list))
    for i in np.flatnonzero(is_worded(examples.sketches) & (examples.targets != OTHER)):
        columns[examples.targets[i]][examples.families[i]].append(examples.sketches[i])
    pairs = [
        (label, value)
        for label, by_family in columns.items()
        for value in _closed_list(list(by_family.values()))
    ]
    return np.array(sorted(pairs), np.uint32).reshape(-1, 2)


def _closed_list(families: Sequence[Sequence[Array]]) -> list[int]:
    """From each family's sketches of one variable, its values, or none if new ones keep coming."""
    if len(families) < MIN_FAMILIES_FOR_A_LIST:
        return []
    judges = families[:JUDGING_FAMILIES]  # real families come first
    holders = _holders(judges)
    # A column's own family is always among the holders of its values.
    covered = [
        sum(share for value, share in _shares(first).items() if holders[value] > LISTING_FAMILIES)
        for first, *_ in judges
    ]
    if np.median(covered) < LISTED_SHARE:
        return []
    return [value for value, count in _holders(families).items() if count >= LISTING_FAMILIES]


def _holders(families: Sequence[Sequence[Array]]) -> Counter[int]:
    """For each value's hash, how many of the families have it."""
    holders: Counter[int] = Counter()
    for sketches in families:
        holders.update({value for sketch in sketches for value in _shares(sketch)})
    return holders


def _shares(sketch: Array) -> dict[int, float]:
    is_used = sketch["shares"] > 0
    hashes = sketch["hashes"][is_used].tolist()
    return dict(zip(hashes, sketch["shares"][is_used].tolist(), strict=True))
