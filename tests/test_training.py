import json
import subprocess
import sys
from pathlib import Path

import fasttext
import numpy as np
import polars as pl
import pytest

import varmatch_cli as varmatch
from tests.short_training import shorten
from tests.tables import ROOT, lake, people, rows_of, servers, unnamed, weather, write
from tests.test_models import embeddings
from varmatch_cli.learning.corpus.labels import name_classes
from varmatch_cli.model.loading import load_model
from varmatch_cli.model.model import Model


@pytest.fixture(autouse=True)
def corpus(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    shorten(monkeypatch)
    write("a.csv", people(8))
    write("b.csv", unnamed(people(9)))
    return lake("corpus", each=3, rows=16)


def test_a_killed_run_resumes_to_the_same_model(cli, monkeypatch):
    command = ["train", "corpus", "--steps", "30", "-o"]
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    program = [sys.executable, "-m", "tests.short_training", *command, "broken"]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "encoder: step 12" in line)
        run.kill()
    assert not Path("broken/config.json").exists()
    assert "encoder: resuming after step" in cli(*command, "broken").err
    assert cli(*command, "whole").code == 0
    assert embeddings(load_model("broken")) == pytest.approx(
        embeddings(load_model("whole")), abs=1e-3
    )
    # So short a run ranks partners rightly, but is not yet sure of any.
    matches = varmatch.align("a.csv", "b.csv", model="whole", min_probability=0).as_dict()
    assert matches == dict(zip(unnamed(people()), people(), strict=True))
    assert cli(*command, "whole").refused("--force")
    assert cli(*command, "corpus", "--force").refused("holds other files")


def test_the_paper_preset_works_in_every_command(cli):
    assert cli("train", "corpus", "-o", "paper", "--preset", "paper", "--steps", 5).code == 0
    commands = [
        ("align", "a.csv", "b.csv", "--explain"),
        ("stack", "a.csv", "b.csv", "-o", "out.csv"),
        ("union", "a.csv", "--repo", "corpus"),
        ("search", "a.csv", "--repo", "corpus"),
        ("label", "a.csv"),
        ("plot", "corpus", "-o", "map.png"),
    ]
    assert [cli(*command, "--model", "paper").code for command in commands] == [0] * 6
    pairs = varmatch.align(
        "a.csv", "a.csv", model="paper", method="embedding", candidates=True
    ).candidates
    found = {(pair.left, pair.right): pair.probability for pair in pairs}
    assert found["age", "country"] == 0 < found["age", "salary"]  # separate spaces
    model = load_model("paper")
    assert embeddings(Model.open(model.folder, model.config, "cpu")) == pytest.approx(
        embeddings(model), abs=2e-4
    )


@pytest.mark.parametrize("number_input", ["float", "exponent-mantissa"])
def test_ablations(number_input):
    varmatch.train(
        "corpus", "m", preset="paper", steps=2, number_input=number_input, commonness=False
    )
    model = load_model("m")
    assert model.config.number_input == number_input and not embeddings(model)[:, -1].any()


def test_the_manifest_keeps_other_splits_out():
    rows = [
        (f"{kind}/{i}.csv", kind, "test" if kind == "servers" else "train")
        for kind in ("people", "weather", "servers")
        for i in (1, 2)
    ]
    write(
        "corpus/manifest.csv",
        dict(zip(["path", "family", "split"], zip(*rows, strict=True), strict=True)),
    )
    varmatch.train("corpus", "m", steps=1)
    assert "4 tables in 2 families" in Path("m/README.md").read_text()


def test_word_vectors_from_fasttext(cli):
    lines = [" ".join(row) for make in (people, weather, servers) for row in rows_of(make()) * 3]
    Path("text.txt").write_text("\n".join(lines))
    fasttext.train_unsupervised(
        "text.txt", dim=16, minCount=2, epoch=3, bucket=1_000, thread=1, verbose=0
    ).save_model("small.bin")
    assert cli("train", "corpus", "-o", "m", "--steps", 2, "--word-vectors", "small.bin").code == 0
    known, unknown = load_model("m").words.embed(["Germany", "Brazil"])
    assert np.linalg.norm(known) == pytest.approx(1) and not unknown.any()
    assert cli("train", "corpus", "-o", "n", "--word-vectors", "text.txt").refused(
        "not a fastText model"
    )


def test_similar_names_match_and_vague_ones_are_dropped():
    classes = name_classes(
        ["Colour", "colour", "colours", "hgb_lvl_wk1", "hgb_lvl_wk2", "age", "value", "V1", "ab"],
        load_model().words,
    )
    assert (
        classes["colours"] == "colour"
        and classes["hgb lvl wk2"] == "hgb lvl wk1"
        and classes["age"] == "age"
    )
    assert not {"value", "v1", "ab"} & classes.keys()


@pytest.mark.parametrize("mapping", ["map.json", "stacked.json"])
def test_fine_tuning_learns_an_in_house_code_from_a_mapping(mapping):
    def table(seed, is_new):
        rng = np.random.default_rng(seed)
        codes = [
            f"{n:03}/{n % 7}" if is_new else f"plant {'ABCDEFG'[n % 7]}"
            for n in rng.integers(100, 999, 60)
        ]
        return unnamed(servers(seed) | {"site": codes}, "V" if is_new else "col")

    def probability(model):
        left, right = pl.DataFrame(table(3, False)), pl.DataFrame(table(4, True))
        pairs = varmatch.align(left, right, candidates=True, model=model).candidates
        return next(pair.probability for pair in pairs if (pair.left, pair.right) == ("col4", "V4"))

    write("corpus/old.csv", table(1, False))
    write("corpus/new.csv", table(2, True))
    links = [{"left": f"col{i}", "right": f"V{i}"} for i in range(5)]
    Path("map.json").write_text(
        json.dumps(
            {"version": 1, "left": "corpus/old.csv", "right": "corpus/new.csv", "matches": links}
        )
    )
    varmatch.stack(["corpus/old.csv", "corpus/new.csv"], mapping="map.json", save="stacked.json")
    assert json.loads(Path("stacked.json").read_bytes())["version"] == 2
    varmatch.train("corpus", "tuned", start_from="bundled", mapping=[mapping], steps=60)
    assert probability("tuned") > max(0.5, probability(None) + 0.1)
    assert len(varmatch.align("a.csv", "b.csv", model="tuned").matches) == 6


def test_a_folder_without_tables_is_refused(cli):
    Path("none").mkdir()
    assert cli("train", "none", "-o", "m").refused("holds no table") and not Path("m").exists()


def test_names_teach_a_users_own_words():
    own = {"zorblat": "salary", "quimbex": "country", "vrandel": "email"}

    def cosines(model):
        names = load_model(model).names
        return names(list(own)).meanings @ names(list(own.values())).meanings.T

    write("names.csv", {"name": list(own), "meaning": list(own.values())})
    varmatch.train("corpus", "tuned", start_from="bundled", names="names.csv", steps=12)
    assert cosines("tuned").argmax(axis=1).tolist() == [0, 1, 2]
    assert (cosines("tuned").diagonal() > cosines(None).diagonal() + 0.2).all()


def test_a_file_of_names_without_their_meanings_is_refused(cli):
    write("names.csv", {"name": ["qty"], "translation": ["quantity"]})
    assert cli("train", "corpus", "-o", "m", "--names", "names.csv").refused("names.csv", "meaning")
    assert not Path("m").exists()
