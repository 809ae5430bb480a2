import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import varmatch_cli as varmatch
from tests.tables import EXAMPLES, JSON, lake, people, servers, unnamed, write
from varmatch_cli.model.loading import bundled_folder, load_model


def test_columns_are_labelled_from_values_and_personal_ones_marked(cli):
    table = {
        "age": people()["email"],
        "email": people()["country"],
        "x": servers()["ip"],
        "sex": [""] * 60,
    }
    columns = cli("label", write("t.csv", table), *JSON).json["columns"]
    assert [(c["label"], c["personal"]) for c in columns] == [
        ("email", True),
        ("country", False),
        ("ip address", True),
        (None, False),
    ]
    assert "may still hold personal data" in cli("label", "t.csv").out


def test_role_addresses_are_emails():
    [*_, contact] = varmatch.label(EXAMPLES / "lake" / "sales" / "2024.csv").columns
    assert (contact.label, contact.personal) == ("email", True)


def test_anonymous_numbers_get_no_label():
    noise = pl.DataFrame({"x": [(i * 7919 % 1000 - 500) / 377 for i in range(200)]})
    assert varmatch.label(noise).columns[0].label is None


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("clay sand loam", None),
        ("granite basalt shale", None),
        ("cumulus cirrus stratus", None),
        ("rook pawn bishop", None),
        ("wheat barley maize", None),
        ("clay grass hard", "playing surface"),
        ("Monday Tuesday Friday", "weekday"),
    ],
)
def test_words_outside_the_vocabulary_get_no_label(values, expected):
    [column] = varmatch.label(pl.DataFrame({"x": values.split() * 10})).columns
    assert column.label == expected
    assert (column.probability > 0.65) == bool(expected)


def test_personal_marks_are_the_models_own():
    shutil.copytree(bundled_folder(), "m")
    config = json.loads(Path("m/config.json").read_text(encoding="utf-8"))
    config["vocabulary"]["personal"] = ["country"]
    Path("m/config.json").write_text(json.dumps(config))
    columns = varmatch.label(pl.DataFrame(people()), model="m").columns
    assert [column.name for column in columns if column.personal] == ["country"]


def test_the_model_knows_150_variables():
    assert len(set(load_model().tables["prototype_labels"])) > 150


def test_a_repository_lends_its_own_names():
    write("lake/unnamed.csv", unnamed(servers(8)))
    result = varmatch.label(pl.DataFrame(unnamed(servers(9))), repo=lake("lake"))
    assert [column.label for column in result.columns] == ["ip", "path", "verb", "latency"]
    assert result.columns[0].personal
