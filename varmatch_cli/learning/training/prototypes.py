"""Learning the prototypes that `label` compares a column with."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from varmatch_cli.learning.corpus.tables import CorpusTable, as_sample
from varmatch_cli.learning.synthesis.sources import generated_tables
from varmatch_cli.learning.training.loop import fit
from varmatch_cli.lexicon.vocabulary import variables
from varmatch_cli.matching.labelling import SHARPNESS, label_points
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.support.arrays import Array

PROTOTYPES_EACH = 4
OTHER_PROTOTYPES = 128
OTHER_WEIGHT = 0.25  # many "other" columns are known variables under unknown names
GENERATED_WEIGHT = 0.15
BATCH = 512


def learn_prototypes(
    tables: Sequence[CorpusTable], model: Model, steps: int, seed: int, checkpoints: Path
) -> dict[str, Array]:
    rng = Random(seed)
    made = list(generated_tables(tables, rng))
    samples = [*(table.sample for table in tables), *map(as_sample, made)]
    points = np.concatenate([label_points(profile) for profile in profile_tables(samples, model)])
    real = [(column.variable, table.family) for table in tables for column in table.columns]
    repeats = Counter(real)
    weights = [
        (1 if name in variables() else OTHER_WEIGHT * bool(name)) / repeats[name, family] ** 0.8
        for name, family in real
    ]
    names = [
        *(name for name, _ in real),
        *(column.variable for columns in made for column in columns),
    ]
    weights += [GENERATED_WEIGHT] * (len(names) - len(real))

    labels = ["", *sorted(variables().keys() & set(names))]
    number = {label: i for i, label in enumerate(labels)}
    targets = np.array([number.get(name, 0) for name in names])
    owners = np.repeat(
        np.arange(len(labels)), [OTHER_PROTOTYPES] + [PROTOTYPES_EACH] * (len(labels) - 1)
    )
    members = [np.flatnonzero(targets == label).tolist() or [0] for label in range(len(labels))]
    start = np.stack([points[rng.choices(members[owner], k=3)].mean(axis=0) for owner in owners])
    prototypes = nn.ParameterList([torch.from_numpy(start)])
    cumulative = np.cumsum(weights).tolist()

    def loss(rng: Random) -> Tensor:
        chosen = rng.choices(range(len(points)), cum_weights=cumulative, k=BATCH)
        noise = np.random.default_rng(rng.getrandbits(32)).normal(0, 0.08, (BATCH, points.shape[1]))
        batch = torch.from_numpy((points[chosen] + noise).astype(np.float32))
        logits = SHARPNESS * (2 * batch @ prototypes[0].T - (prototypes[0] ** 2).sum(1))
        others = torch.from_numpy(targets[chosen][:, None] != owners)
        return (logits.logsumexp(1) - logits.masked_fill(others, -1e4).logsumexp(1)).mean()

    fit("prototypes", prototypes, loss, steps, 1e-2, seed, checkpoints)
    return {
        "labels": np.frombuffer("\n".join(labels).encode(), np.uint8),
        "prototypes": prototypes[0].detach().numpy().astype(np.float16),
        "prototype_labels": owners,
    }
