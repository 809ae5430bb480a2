import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.servers import serve
from tests.tables import JSON, VARMATCH, people, rows_of, servers, write
from varmatch_cli.learning.networks.encoders import Branch
from varmatch_cli.model.config import Config
from varmatch_cli.model.loading import GPU_JOB_BYTES, bundled_folder, load_model, uses_cuda
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.tables.table import Sample

COMMIT = "5" * 40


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
    assert sum(path.stat().st_size for path in files) <= 15_000_000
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


def test_cuda_is_chosen_for_large_jobs_and_explained_when_missing(align, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert uses_cuda("auto", GPU_JOB_BYTES) and not uses_cuda("auto", 1_000)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert align("--device", "cuda").refused("install", "CUDA build of torch")


@pytest.mark.parametrize("name", ["config.json", *Config().files()])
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
        {"values_per_column": "48"},
        {"min_probability": {}},
        {"checksums": 1},
        {"version": 2},
    ],
)
def test_a_config_that_makes_no_sense_is_refused(align, change):
    path = shutil.copytree(bundled_folder(), Path("model")) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert align("--model", "model").refused("newer" if "version" in change else "damaged")


def hub(path):
    files = {file.name: file.read_bytes() for file in bundled_folder().iterdir()}
    name = path.rpartition("/")[2]
    if path == "/api/models/team/model/revision/v1":
        about = {
            "id": "team/model",
            "sha": COMMIT,
            "siblings": [{"rfilename": name} for name in files],
        }
        return 200, {}, json.dumps(about).encode()
    if path.startswith("/api/models/team/model/tree/"):
        tree = [
            {"type": "file", "path": name, "size": len(body), "oid": hashlib.sha1(body).hexdigest()}
            for name, body in files.items()
        ]
        return 200, {}, json.dumps(tree).encode()
    if path.startswith(f"/team/model/resolve/{COMMIT}/") and name in files:
        return (
            200,
            {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha1(files[name]).hexdigest()}"'},
            files[name],
        )
    return 404, {"X-Error-Code": "RepoNotFound"}, b"{}"


def test_a_hub_model_is_downloaded_and_then_cached(align, tmp_path):
    expected = align(*JSON).json

    def run(model):
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        }
        environment |= {
            "HF_ENDPOINT": address,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        return subprocess.run(
            [*VARMATCH, "align", "a.csv", "b.csv", "--model", model, *JSON],
            capture_output=True,
            text=True,
            env=environment,
        )

    with serve(hub) as (address, seen):
        assert json.loads(run("team/model@v1").stdout) == expected
        seen.clear()
        assert json.loads(run("team/model@v1").stdout) == expected
        assert not any("/resolve/" in path for path in seen)
        missing = run("team/other")
    assert (
        missing.returncode == 1
        and missing.stderr.startswith("error: team/other")
        and "Traceback" not in missing.stderr
    )
