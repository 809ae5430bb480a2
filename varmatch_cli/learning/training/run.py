"""The stages of training: names, encoder, pair scorer, union's references, label's prototypes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import get_args

import numpy as np
import torch
from safetensors.numpy import save_file as save_arrays
from safetensors.torch import save_file as save_tensors

from varmatch_cli.learning.corpus.names import NameData
from varmatch_cli.learning.corpus.tables import CorpusTable
from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.networks.export import export_encoder, export_scorer
from varmatch_cli.learning.networks.name_network import NameNetwork
from varmatch_cli.learning.synthesis.table_pairs import TablePairs
from varmatch_cli.learning.synthesis.thesaurus import Thesaurus
from varmatch_cli.learning.training import triplet_task
from varmatch_cli.learning.training.encoder_task import encoder_loss
from varmatch_cli.learning.training.loop import fit
from varmatch_cli.learning.training.name_task import NameTask, blank_table
from varmatch_cli.learning.training.prototypes import learn_prototypes
from varmatch_cli.learning.training.scorer_task import ScorerTask, examples_of
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.unionability import reference_distributions
from varmatch_cli.model.config import TABLES_FILE, WEIGHTS_FILE, Config
from varmatch_cli.model.model import Model
from varmatch_cli.model.name_table import NameTable
from varmatch_cli.model.words import WordTable
from varmatch_cli.options import Method
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track

ENCODER_RATES = {"default": 3e-3, "paper": triplet_task.RATE}
NAME_RATE = 7e-4
SCORER_RATE = 4e-3
FINE_TUNING_SLOWDOWN = 10
# The other stages' lengths, for each step of the encoder.
NAME_STEPS = 2 / 3
SCORER_PAIRS = 4
SCORER_STEPS = 2 / 3
PROTOTYPE_STEPS = 1 / 3
HELD_OUT_FAMILIES = 5  # one in this many is kept from the encoder, for the scorer to learn on
MIN_FAMILIES_TO_HOLD_OUT = 50
REFERENCE_TABLES = 400
REFERENCE_PAIRS_A_TABLE = 5


@dataclass(frozen=True)
class Run:
    tables: list[CorpusTable]
    name_data: NameData
    words: WordTable
    inherited_names: NameTable | None  # which goes with the words
    config: Config
    base: Model | None
    steps: int
    seed: int
    workspace: Path
    torch_device: str | None

    def make_model(self) -> None:
        """Fill the workspace with the files of a model."""
        self.words.save(self.workspace)
        if self.config.name_encoder:
            self.train_names()
        torch.manual_seed(self.seed)
        base = self.base
        networks = Networks.load(base.folder, self.config) if base else Networks(self.config)
        self.train_encoder(networks)
        model = Model.open(self.workspace, self.config, self.torch_device)
        self.train_scorer(networks, model)
        families = np.unique([table.family_code for table in self.tables]).astype(np.uint32)
        if base:  # a user's few tables say little about chance matches or common variables
            arrays = base.tables | {"families": np.union1d(families, base.tables["families"])}
        else:
            steps = self._length(PROTOTYPE_STEPS)
            prototypes = learn_prototypes(self.tables, model, steps, self.seed, self.workspace)
            arrays = self.references(model) | prototypes | {"families": families}
        save_arrays(arrays, self.workspace / TABLES_FILE)

    def train_names(self) -> None:
        table = self.inherited_names
        if table is None or self.name_data.pairs or self.name_data.headers:
            start = table or blank_table(self.words, self.thesaurus)
            network = NameNetwork(start).to(self.torch_device or "cpu")
            task = NameTask(self.thesaurus, network, is_continued=table is not None)
            steps = self._length(NAME_STEPS)
            fit("name encoder", network, task.loss, steps, NAME_RATE, self.seed, self.workspace)
            table = network.table()
        table.save(self.workspace)

    def train_encoder(self, networks: Networks) -> None:
        networks.to(self.torch_device or "cpu")
        loss = encoder_loss(self._tables(held_out=False), self.words, networks, self.seed)
        rate = self._rate(ENCODER_RATES[self.config.preset])
        fit("encoder", networks.branches, loss, self.steps, rate, self.seed, self.workspace)
        export_encoder(networks.cpu(), self.workspace)
        save_tensors(networks.state_dict(), self.workspace / WEIGHTS_FILE)

    def train_scorer(self, networks: Networks, model: Model) -> None:
        rng = Random(self.seed)
        source = TablePairs(self._tables(held_out=True), self.tables, self.thesaurus, model)
        draws = track(range(SCORER_PAIRS * self.steps), "Drawing table pairs")
        examples = list(examples_of((source.draw(rng) for _ in draws), model))
        scorer = networks.scorer.to(self.torch_device or "cpu")
        task = ScorerTask(examples, scorer, self.config)
        steps, rate = self._length(SCORER_STEPS), self._rate(SCORER_RATE)
        fit("scorer", scorer, task.loss, steps, rate, self.seed, self.workspace)
        export_scorer(networks.cpu(), self.workspace)
        save_tensors(networks.state_dict(), self.workspace / WEIGHTS_FILE)

    def references(self, model: Model) -> dict[str, Array]:
        rng, tables = Random(self.seed), self._tables(held_out=True)
        drawn = rng.sample(tables, min(len(tables), REFERENCE_TABLES))
        profiles = profile_tables((table.sample for table in drawn), model)
        pairs = [rng.sample(profiles * 2, 2) for _ in range(REFERENCE_PAIRS_A_TABLE * len(drawn))]

        def chance(method: Method) -> Array:
            matcher = Matcher(model, method)
            return reference_distributions(
                matcher.compare(left, [right])[0] for left, right in pairs
            )

        return {f"references_{method}": chance(method) for method in get_args(Method)}

    @cached_property
    def thesaurus(self) -> Thesaurus:
        return Thesaurus(self.name_data, (table.sample.names for table in self.tables))

    def _tables(self, held_out: bool) -> list[CorpusTable]:
        """Those that are kept from the encoder, or the others. A small corpus is not divided."""
        if self.base or len({table.family for table in self.tables}) < MIN_FAMILIES_TO_HOLD_OUT:
            return self.tables
        some = [t for t in self.tables if (t.family_code % HELD_OUT_FAMILIES == 0) == held_out]
        return some or self.tables

    def _length(self, share: float) -> int:
        return 1 + int(share * self.steps)

    def _rate(self, usual: float) -> float:
        return usual / FINE_TUNING_SLOWDOWN if self.base else usual
