"""What users stored with release 0.1 opens whole."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import varmatch_cli as varmatch
from tests.tables import JSON, read_back
from varmatch_cli.index import store
from varmatch_cli.index.shelf import Shelf

CLOSE = 2e-3  # processors round differently, and a quantized sketch may then step by one


@pytest.fixture(autouse=True)
def answers(release_0_1, tmp_path):
    shutil.copytree(release_0_1, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("answers.json").read_text())


@pytest.fixture
def old_index(monkeypatch):
    """The stored index as if it had been made here, of files that have not changed since."""
    [place] = Path("index").iterdir()
    fingerprint = place.name.partition("-")[2]
    place = place.rename(Shelf.of(Path("lake").resolve(), fingerprint, "index").path)
    [segment] = place.glob("segment-*")
    listing = json.loads(load_file(segment)["listing"].tobytes())
    assert listing["failures"]
    stamps = dict(zip(listing["paths"], listing["stamps"], strict=True))
    monkeypatch.setattr(store, "scan", lambda folder, skipped: stamps)
    return segment


def test_its_model_aligns_as_it_did(answers):
    assert len(answers["align"]) == 9
    for case in answers["align"]:
        found = varmatch.align(*case["tables"], candidates=True, model="model", **case["settings"])
        probabilities = {f"{pair.left}={pair.right}": pair.probability for pair in found.candidates}
        assert probabilities == pytest.approx(case["probabilities"], abs=CLOSE)
        assert {match.right: match.left for match in found.matches} == case["matches"]


def test_its_model_labels_as_it_did(answers):
    labels, probabilities = zip(*answers["label"], strict=True)
    columns = varmatch.label("unnamed.csv", model="model").columns
    assert tuple(column.label for column in columns) == labels
    assert [column.probability for column in columns] == pytest.approx(probabilities, abs=CLOSE)


def test_its_index_is_made_again_and_ranks_as_it_did(cli, answers, old_index):
    options = ["--index", "index", "--model", "model", *JSON]
    assert cli("index", "info", "lake", *options).json["outdated"] == 7
    assert old_index.exists()

    outcome = cli("union", "people.csv", "--repo", "lake", *options)
    scores = {table["path"]: table["score"] for table in outcome.json["tables"]}
    scores.pop("padded.csv", None)
    assert scores == pytest.approx(answers["union"], abs=CLOSE)
    assert "another version's" in outcome.err and "damaged" not in outcome.err
    assert not old_index.exists()


def test_its_index_keeps_no_stale_failure_and_makes_way_for_the_bundled_model(old_index):
    assert varmatch.index_info("lake", index="index").outdated == 7
    info = varmatch.build_index("lake", index="index")
    assert (info.tables, info.profiled, info.skipped) == (7, 7, [])
    assert list(Path("index").iterdir()) == [Path(info.index)]


def test_its_mapping_stacks_as_it_did(cli):
    assert '"apply": true' in Path("mapping.json").read_text()
    tables = ["orders.csv", "export.csv"]
    assert cli("stack", *tables, "--mapping", "mapping.json", "-o", "again.csv").code == 0
    assert list(read_back("again.csv").items()) == list(read_back("stacked.csv").items())
