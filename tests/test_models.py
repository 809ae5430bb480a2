import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import fasttext
import numpy as np
import pytest
import torch

import varmatch_cli as varmatch
from tests.tables import people, rows_of, servers, write
from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.networks.encoders import Branch
from varmatch_cli.learning.training import workspace
from varmatch_cli.learning.training.word_vectors import from_fasttext
from varmatch_cli.model import loading
from varmatch_cli.model.config import Config
from varmatch_cli.model.loading import GPU_JOB_BYTES, bundled_folder, load_model, uses_cuda
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.tables.table import Sample


def embeddings(model):
    names, *rows = rows_of(people() | servers() | {"long": ["ü" * 200, ""] * 30})
    [profile] = profile_tables([Sample(names, rows)], model)
    return np.column_stack([profile.h, profile.g])


@pytest.fixture
def align(cli):
    tables = write("a.csv", people(1)), write("b.csv", people(2))
    return lambda *options: cli("align", *tables, *options)


def test_the_bundled_model_is_small_and_has_no_pickle():
    files = list(bundled_folder().iterdir())
    assert sum(path.stat().st_size for path in files) <= 30_000_000
    assert {path.suffix for path in files} == {".json", ".md", ".onnx", ".safetensors", ".txt"}


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
def test_torch_and_onnx_agree(device):
    onnx = load_model()
    assert embeddings(Model.open(onnx.folder, onnx.config, device)) == pytest.approx(
        embeddings(onnx), abs=2e-4
    )


@pytest.mark.parametrize("is_bundled", [True, False])
def test_the_scorer_agrees_in_torch_and_onnx(is_bundled, release_0_1, monkeypatch):
    name = None if is_bundled else release_0_1 / "model"
    model = load_model(name)
    in_onnx = model.scorer
    in_torch = Networks.load(model.folder, model.config).scorer.eval()
    answers = []

    def score_with_both(feed):
        with torch.inference_mode():
            logits = in_torch(**{key: torch.tensor(array) for key, array in feed.items()})
        answers.append((logits.numpy(), in_onnx(feed)[0]))
        return in_onnx(feed)

    monkeypatch.setitem(vars(model), "scorer", score_with_both)
    varmatch.align(write("a.csv", people() | servers()), write("b.csv", people(2)), model=name)
    assert answers
    for from_torch, from_onnx in answers:
        assert from_torch == pytest.approx(from_onnx, abs=1e-3)


def test_a_model_that_takes_unknown_evidence_is_refused(align):
    folder = shutil.copytree(bundled_folder(), Path("model"))
    config = Config.load(folder)
    replace(config, evidence=(*config.evidence, "star_sign")).save(folder)
    assert align("--model", "model").refused("newer varmatch", "star_sign")


def test_batches_shrink_when_memory_runs_out(monkeypatch):
    forward = Branch.forward

    def on_a_small_device(branch, batch):
        if len(batch.members) > 3:
            raise torch.OutOfMemoryError
        return forward(branch, batch)

    monkeypatch.setattr(Branch, "forward", on_a_small_device)
    onnx = load_model()
    assert embeddings(Model.open(onnx.folder, onnx.config, "cpu")) == pytest.approx(
        embeddings(onnx), abs=2e-4
    )


@pytest.mark.parametrize(("cores", "device"), [(2, "cuda"), (16, None)])
def test_a_large_index_is_built_on_a_gpu_only_beside_few_cores(monkeypatch, cores, device):
    asked = []
    on_cpu = loading._load
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(loading, "GPU_JOB_BYTES", 1)
    monkeypatch.setattr(
        loading, "_load", lambda *key: asked.append(key[2]) or on_cpu(*key[:2], None)
    )
    monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
    write("lake/a.csv", people())
    assert varmatch.build_index("lake").tables == 1
    assert asked[-1] == device


def test_cuda_is_chosen_for_large_jobs_and_explained_when_missing(align, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert uses_cuda("auto", GPU_JOB_BYTES) and not uses_cuda("auto", 1_000)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert align("--device", "cuda").refused("install", "CUDA build of torch")


@pytest.mark.parametrize("name", ["config.json", *Config.load(bundled_folder()).files()])
def test_a_damaged_model_is_refused(align, name):
    path = shutil.copytree(bundled_folder(), Path("model")) / name
    path.write_bytes(path.read_bytes()[:-20])
    assert align("--model", "model").refused(name, "damaged")
    path.unlink()
    assert align("--model", "model").refused(name)


@pytest.mark.parametrize(
    "change",
    [
        {"preset": "x"},
        {"values_per_column": "many"},
        {"values_per_column": 0},
        {"min_probability": {}},
        {"checksums": 1},
        {"version": 99},
    ],
)
def test_a_config_that_makes_no_sense_is_refused(align, change):
    path = shutil.copytree(bundled_folder(), Path("model")) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert align("--model", "model").refused("newer" if "version" in change else "damaged")


def test_threads_share_one_model():
    folder = shutil.copytree(bundled_folder(), Path("model"))
    together = threading.Barrier(4)

    def load(_):
        together.wait()
        return load_model(folder)

    with ThreadPoolExecutor(4) as threads:
        models = list(threads.map(load, range(4)))
    assert all(model is models[0] for model in models)


def test_a_model_is_whole_wherever_its_replacement_stops(release_0_1, monkeypatch):
    old = load_model()
    new = load_model(release_0_1 / "model")

    def replace_model():
        made = workspace.open_workspace(Path("model"), "settings")
        shutil.copytree(new.folder, made, dirs_exist_ok=True)
        workspace.publish(made, new.config, "card")

    def stopping(operation):
        def step(*arguments):
            if next(steps) == last_step:
                raise KeyboardInterrupt
            return operation(*arguments)

        return step

    found = []
    for last_step in (0, 1, 4, 8, 10):  # noqa: B007
        shutil.rmtree("model", ignore_errors=True)
        shutil.copytree(old.folder, "model")
        Path("model/notes.txt").touch()
        steps = count()
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "rename", stopping(Path.rename))
            patch.setattr(Path, "replace", stopping(Path.replace))
            replace_model()
        found.append(load_model("model").fingerprint)
    assert found == [old.fingerprint] + 4 * [new.fingerprint]

    workspace.check_target(Path("model"), force=True)
    replace_model()
    names = {path.name for path in Path("model").iterdir()}
    assert names == {*new.config.files(), "config.json", "README.md", "notes.txt"}
    assert load_model("model").fingerprint == new.fingerprint


@pytest.mark.parametrize("is_quantized", [False, True])
def test_a_fasttext_file_that_is_cut_anywhere_is_refused(is_quantized):
    lines = [f"__label__{row[1]} {' '.join(row)}" for row in rows_of(people(rows=150))]
    Path("text.txt").write_text("\n".join(lines))
    model = fasttext.train_supervised("text.txt", dim=4, epoch=1, thread=1, verbose=0)
    if is_quantized:
        model.quantize(qnorm=True)
    model.save_model("whole.bin")
    assert from_fasttext(Path("whole.bin")).embed(["Germany"]).any()
    whole = Path("whole.bin").read_bytes()
    for size in [*range(4, len(whole), len(whole) // 50), len(whole) - 1]:
        Path("cut.bin").write_bytes(whole[:size])
        with pytest.raises(varmatch.VarmatchError, match="cut short"):
            from_fasttext(Path("cut.bin"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cores cannot be limited")
def test_a_process_that_is_held_to_one_core_counts_one(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("POLARS_MAX_THREADS", raising=False)
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from varmatch_cli.support.cores import usable_cores; print(usable_cores())"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"1\n"
