"""Training a model, or fine-tuning one."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import get_args

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.names import read_name_data
from varmatch_cli.learning.corpus.reviewed import add_mapping
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, read_corpus
from varmatch_cli.learning.training import triplet_task
from varmatch_cli.learning.training import word_vectors as vectors
from varmatch_cli.learning.training.run import Run
from varmatch_cli.learning.training.workspace import (
    check_target,
    model_card,
    open_workspace,
    publish,
)
from varmatch_cli.model.config import Config
from varmatch_cli.model.loading import GPU_JOB_BYTES, ModelName, load_model, uses_cuda
from varmatch_cli.model.name_table import NameTable
from varmatch_cli.model.words import WordTable
from varmatch_cli.options import Device, NumberInput, PathName, Preset

STEPS = 6_000
FINE_TUNING_STEPS = 200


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
    names: PathName | Sequence[PathName] | None = None,
    start_from: ModelName = None,
    mapping: Sequence[PathName] | None = None,
    force: bool = False,
    device: Device = "auto",
) -> Path:
    """Train on the tables under a folder. The same call resumes a run that was interrupted.

    Args:
        folder: The tables, and perhaps a manifest.csv of their families and splits.
        output: The model folder to write.
        steps: Of the encoder; the other stages scale with it. 6,000, or 200 with `start_from`.
        seed: Seeds all that is random.
        preset: "paper" trains the encoders as published.
        number_input: How the encoder sees a number.
        commonness: Whether to learn the paper's network g.
        word_vectors: A fastText .bin file, or "distil". By default, the bundled model's.
        names: Tables of `name` and `meaning`, or of whole headers, for the name encoder.
        start_from: Fine-tune this model: a folder, a Hub id, or "bundled".
        mapping: Reviewed mappings to learn from.
        force: Replace a model that is at `output`.
        device: Where the networks are trained.

    Returns:
        The model's folder.
    """
    folder, output = Path(folder), Path(output)
    name_files = [names] if isinstance(names, str | PathLike) else list(names or ())
    mappings = list(mapping or ())
    inputs = [folder, *filter(None, [start_from, word_vectors]), *name_files, *mappings]
    check_target(output, force, inputs)
    where = "cuda" if uses_cuda(device, GPU_JOB_BYTES) else None
    config = _new_config(preset, number_input, commonness)
    parent = load_model(None if start_from == "bundled" else start_from, "cpu")
    base = None if start_from is None else parent
    if base and (config != Config() or word_vectors):
        raise VarmatchError("a model that is fine-tuned keeps its preset, inputs and word vectors")
    config = base.config if base else config
    if name_files and not config.name_encoder:
        raise VarmatchError(f"{start_from}: has no name encoder to teach; fine-tune bundled")
    steps = (FINE_TUNING_STEPS if base else STEPS) if steps is None else steps
    if steps < 1:
        raise VarmatchError(f"steps is at least 1, not {steps}")

    name_data = read_name_data(name_files)
    tables = read_corpus(folder, {"train"})
    words = _word_table(word_vectors, tables) if word_vectors else parent.words
    inherits_names = parent.config.name_encoder and not word_vectors
    name_table = NameTable.load(parent.folder, words) if inherits_names else None
    label_columns(tables, words)
    for path in mappings:
        add_mapping(Path(path), folder, tables, words)
    if len(tables) < 2:
        raise VarmatchError(f"{folder}: training needs at least two tables")
    settings = {
        "preset": config.preset,
        "steps": steps,
        "seed": seed,
        "number input": config.number_input,
        "g": config.commonness,
        "word vectors": Path(word_vectors).name if word_vectors else "inherited",
        "names with their meanings": len(name_data.pairs),
        "fine-tuned from": base.fingerprint if base else "nothing",
        "reviewed mappings": len(mappings),
    }
    contents = [
        (table.path, table.family, table.sample.rows[-1], [c.variable for c in table.columns])
        for table in tables
    ]
    try:
        workspace = open_workspace(output, repr((settings, contents, name_data)))
        run = Run(tables, name_data, words, name_table, config, base, steps, seed, workspace, where)
        run.make_model()
        publish(workspace, config, model_card(tables, settings))
    except OSError as error:
        raise VarmatchError(f"cannot write {output}: {error.strerror or error}") from error
    return output


def _new_config(preset: Preset, number_input: NumberInput, commonness: bool) -> Config:
    if preset not in get_args(Preset) or number_input not in get_args(NumberInput):
        raise VarmatchError(f"unknown preset or number input: {preset}, {number_input}")
    values = triplet_task.VALUES_PER_COLUMN if preset == "paper" else Config.values_per_column
    return Config(preset, number_input, commonness, values)


def _word_table(source: PathName, tables: Sequence[CorpusTable]) -> WordTable:
    words = vectors.distil() if str(source) == "distil" else vectors.from_fasttext(Path(source))
    documents = (
        [*t.sample.names, *{cell for row in t.sample.rows[:30] for cell in row}] for t in tables
    )
    return vectors.with_rarity(words, documents)
