"""Training a whole model: words, encoder, pair scorer, union references and label prototypes."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import get_args

import numpy as np
import torch
from safetensors.numpy import save_file as save_arrays
from safetensors.torch import save_file as save_tensors

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.reviewed import add_mapping
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, read_corpus
from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.networks.export import export_encoder, export_scorer
from varmatch_cli.learning.synthesis.table_pairs import TablePairs
from varmatch_cli.learning.training import word_vectors as vectors
from varmatch_cli.learning.training.column_pool import ColumnPool
from varmatch_cli.learning.training.encoder_task import EncoderTask
from varmatch_cli.learning.training.loop import fit
from varmatch_cli.learning.training.prototypes import learn_prototypes
from varmatch_cli.learning.training.scorer_task import ScorerTask, example, profiled
from varmatch_cli.learning.training.workspace import (
    check_target,
    model_card,
    open_workspace,
    publish,
)
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.unionability import reference_distributions
from varmatch_cli.model.config import TABLES_FILE, WEIGHTS_FILE, Config
from varmatch_cli.model.loading import GPU_JOB_BYTES, ModelName, load_model, uses_cuda
from varmatch_cli.model.model import Model
from varmatch_cli.model.words import WordTable
from varmatch_cli.options import Device, Method, NumberInput, PathName, Preset
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track

STEPS, FINE_TUNING_STEPS = 6_000, 200
ENCODER_RATES = {"default": 3e-3, "paper": 5e-4}
SCORER_RATE = 4e-3
FINE_TUNING_SLOWDOWN = 10
# For each step of the encoder:
SCORER_PAIRS = 2
HELD_OUT_FAMILIES = 5  # one in this many is kept from the encoder, for the scorer to learn on
MIN_FAMILIES_TO_HOLD_OUT = 50
REFERENCE_PAIRS = 2_000


def train(
    folder: PathName,
    output: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    preset: Preset = "default",
    number_input: NumberInput = "bits",
    commonness: bool = True,
    word_vectors: PathName | None = None,
    start_from: ModelName = None,
    mapping: Sequence[PathName] | None = None,
    force: bool = False,
    device: Device = "auto",
) -> Path:
    """Train on the tables under a folder. The same call resumes a run that was interrupted."""
    folder, output = Path(folder), Path(output)
    check_target(output, force)
    where = "cuda" if uses_cuda(device, GPU_JOB_BYTES) else None
    if preset not in get_args(Preset) or number_input not in get_args(NumberInput):
        raise VarmatchError(f"unknown preset or number input: {preset}, {number_input}")
    config = Config(
        preset, number_input, commonness, 1_000 if preset == "paper" else Config.values_per_column
    )
    base = (
        None
        if start_from is None
        else load_model(None if start_from == "bundled" else start_from, "cpu")
    )
    if base and (config != Config() or word_vectors):
        raise VarmatchError("a model that is fine-tuned keeps its preset, inputs and word vectors")
    steps = (FINE_TUNING_STEPS if base else STEPS) if steps is None else steps
    if steps < 1:
        raise VarmatchError(f"steps is at least 1, not {steps}")

    tables = read_corpus(folder, {"train"})
    words = base.words if base else _word_table(word_vectors, tables)
    label_columns(tables, words)
    for path in mapping or ():
        add_mapping(Path(path), folder, tables, words)
    if len(tables) < 2:
        raise VarmatchError(f"{folder}: training needs at least two tables")
    config = base.config if base else config
    settings = {
        "preset": config.preset,
        "steps": steps,
        "seed": seed,
        "number input": config.number_input,
        "g": config.commonness,
        "word vectors": Path(word_vectors).name if word_vectors else "inherited",
        "fine-tuned from": base.fingerprint if base else "nothing",
        "reviewed mappings": len(mapping or ()),
    }
    contents = [
        (table.path, table.family, table.sample.rows[-1], [c.variable for c in table.columns])
        for table in tables
    ]
    try:
        workspace = open_workspace(output, repr((settings, contents)))
        words.save(workspace)
        _Run(tables, words, config, base, steps, seed, workspace, where).make_model()
        publish(workspace, config, model_card(tables, settings))
    except OSError as error:
        raise VarmatchError(f"cannot write {output}: {error.strerror or error}") from error
    return output


def _word_table(source: PathName | None, tables: Sequence[CorpusTable]) -> WordTable:
    if source is None:
        return load_model(None, "cpu").words
    words = vectors.distil() if str(source) == "distil" else vectors.from_fasttext(Path(source))
    documents = (
        [*t.sample.names, *{cell for row in t.sample.rows[:30] for cell in row}] for t in tables
    )
    return vectors.with_rarity(words, documents)


class _Run:
    def __init__(
        self,
        tables: list[CorpusTable],
        words: WordTable,
        config: Config,
        base: Model | None,
        steps: int,
        seed: int,
        workspace: Path,
        torch_device: str | None,
    ) -> None:
        self.tables, self.words, self.config, self.base = tables, words, config, base
        self.steps, self.seed, self.workspace, self.torch_device = (
            steps,
            seed,
            workspace,
            torch_device,
        )
        self.slowdown = FINE_TUNING_SLOWDOWN if base else 1
        torch.manual_seed(seed)
        self.networks = Networks.load(base.folder, config) if base else Networks(config)
        self.seen = self.unseen = tables
        if not base and len({table.family for table in tables}) >= MIN_FAMILIES_TO_HOLD_OUT:
            self.seen = [
                table for table in tables if table.family_code % HELD_OUT_FAMILIES
            ] or tables
            self.unseen = [
                table for table in tables if not table.family_code % HELD_OUT_FAMILIES
            ] or tables

    def make_model(self) -> None:
        self._train_encoder()
        model = Model.open(self.workspace, self.config, self.torch_device)
        self._train_scorer(model)
        families = np.array([table.family_code for table in self.tables], np.uint32)
        if self.base:  # a user's few tables say little about chance matches or common variables
            arrays = self.base.tables | {
                "families": np.union1d(families, self.base.tables["families"])
            }
        else:
            prototypes = learn_prototypes(
                self.tables, model, 1 + self.steps // 3, self.seed, self.workspace
            )
            arrays = self._references(model) | prototypes | {"families": np.unique(families)}
        save_arrays(arrays, self.workspace / TABLES_FILE)

    def _train_encoder(self) -> None:
        networks = self.networks.to(self.torch_device or "cpu")
        task = EncoderTask(
            ColumnPool(self.seen, self.words, self.config, self.seed), self.words, networks
        )
        rate = ENCODER_RATES[self.config.preset] / self.slowdown
        fit("encoder", networks.branches, task.loss, self.steps, rate, self.seed, self.workspace)
        export_encoder(networks.cpu(), self.workspace)
        save_tensors(networks.state_dict(), self.workspace / WEIGHTS_FILE)

    def _train_scorer(self, model: Model) -> None:
        rng, source = Random(self.seed), TablePairs(self.unseen, self.tables)
        pairs = (
            source.draw(rng) for _ in track(range(SCORER_PAIRS * self.steps), "Drawing table pairs")
        )
        scorer = self.networks.scorer.to(self.torch_device or "cpu")
        task = ScorerTask([example(*pair, model) for pair in profiled(pairs, model)], scorer)
        fit(
            "scorer",
            scorer,
            task.loss,
            1 + self.steps // 2,
            SCORER_RATE / self.slowdown,
            self.seed,
            self.workspace,
        )
        export_scorer(self.networks.cpu(), self.workspace)
        save_tensors(self.networks.state_dict(), self.workspace / WEIGHTS_FILE)

    def _references(self, model: Model) -> dict[str, Array]:
        rng = Random(self.seed)
        drawn = rng.sample(self.unseen, min(len(self.unseen), 400))
        profiles = profile_tables((table.sample for table in drawn), model)
        pairs = [
            rng.sample(profiles * 2, 2) for _ in range(min(REFERENCE_PAIRS, 10 * len(profiles)))
        ]

        def chance(method: Method) -> Array:
            matcher = Matcher(model, method)
            return reference_distributions(
                matcher.compare(left, [right])[0] for left, right in pairs
            )

        return {f"references_{method}": chance(method) for method in get_args(Method)}
