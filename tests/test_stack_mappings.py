"""The mapping of a whole job, which `stack --save` writes."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varmatch_cli as varmatch
from tests.exports import exports, renamed
from tests.tables import JSON, ROOT, people, read_back, rows_of, servers, weather, write


@pytest.fixture
def saved(cli):
    """A folder of two layouts, and its mapping as JSON."""
    write("in/jan.csv", people(1))
    write("in/feb.csv", people(2))
    write("in/shop.csv", renamed(people(3), sex="gender") | {"ip": servers()["ip"]})
    assert cli("stack", "in", "--dry-run", "--save", "map.json").code == 0
    return json.loads(Path("map.json").read_text())


def follow(cli, stored, *more):
    Path("map.json").write_text(json.dumps(stored))
    return cli("stack", "in", "--mapping", "map.json", "-o", "out.csv", "--force", *more)


def test_it_is_arranged_by_output_column_with_a_line_for_each_layout(saved):
    assert saved["version"] == 2
    assert saved["columns"][1] == {"name": "sex", "from": {"feb": "sex", "shop": "gender"}}
    assert saved["layouts"]["feb"] == {
        "header": list(people()),
        "files": ["in/feb.csv", "in/jan.csv"],
    }
    assert '      "shop": "gender"' in Path("map.json").read_text().splitlines()


def test_edits_are_followed_and_outlast_a_new_layout(cli, saved):
    birth_date, sex, country, email, salary, age, ip = saved["columns"]
    sex["name"] = "Geschlecht"
    ip["from"]["feb"] = email["from"].pop("feb")
    saved["columns"] = [sex, birth_date, country, email, age, ip, {"name": "checked"}]
    assert "left out: salary" in follow(cli, saved).out
    stacked = read_back("out.csv")
    assert list(stacked) == [*(column["name"] for column in saved["columns"]), "source"]
    assert stacked["ip"] == people(2)["email"] + people(1)["email"] + servers()["ip"]

    later = renamed(people(4), sex="Gender", country="Country name") | {"sky": weather()["sky"]}
    write("in/web.csv", later)
    assert follow(cli, saved, "--strict").code == 3
    result = follow(cli, saved, "--save", "map.json", *JSON).json
    assert [layout["name"] for layout in result["layouts"] if layout["is_new"]] == ["web"]
    outputs = {column["name"]: column["output"] for column in result["sources"][-1]["columns"]}
    assert [outputs[name] for name in ("Gender", "Country name", "salary", "sky")] == [
        "Geschlecht",
        "country",
        None,
        "sky",
    ]
    extended = json.loads(Path("map.json").read_text())
    for before, after in zip(saved["columns"], extended["columns"], strict=False):
        assert before["name"] == after["name"]
        assert before.get("from", {}).items() <= after["from"].items()
    assert follow(cli, extended, "--strict").code == 0


def test_a_new_layout_is_placed_without_the_old_files(cli, saved):
    write("next/web.csv", renamed(people(4), sex="GENDER", birth_date="Date of birth"))
    cli("stack", "next", "--mapping", "map.json", "-o", "out.csv")
    assert read_back("out.csv") == people(4) | {"ip": [""] * 60, "source": ["next/web.csv"] * 60}


def test_known_layouts_need_no_model(saved):
    write("in/mar.csv", {name.upper(): cells for name, cells in reversed(people(4).items())})
    program = (
        "import sys, varmatch_cli as v; v.stack('in', 'out.csv', mapping='map.json');"
        "sys.exit('onnxruntime' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert read_back("out.csv")["age"][120:180] == people(4)["age"]


def test_reading_options_are_remembered_for_new_files_of_their_layout(cli):
    def write_report(path, seed):
        lines = [["a", "b", "c", "d"], ["1", "2", "3", "4"], *rows_of(weather(seed))]
        Path(path).write_text("".join(",".join(line) + "\n" for line in lines))

    write_report("jan.csv", 1)
    write("plain.csv", weather(2) | {"ip": servers()["ip"]})
    cli(
        "stack", "jan.csv", "plain.csv", "--left-header-row", "3", "--dry-run", "--save", "map.json"
    )
    write_report("feb.csv", 3)
    assert (
        cli(
            "stack", "plain.csv", "feb.csv", "--mapping", "map.json", "-o", "out.csv", "--strict"
        ).code
        == 0
    )
    assert read_back("out.csv")["sky"] == weather(2)["sky"] + weather(3)["sky"]


def test_the_api_takes_and_returns_it_as_an_object():
    tables = [pl.DataFrame(people(1)), pl.DataFrame(renamed(people(2), sex="gender"))]
    mapping = varmatch.stack(tables).mapping
    mapping.columns[1].name = "Geschlecht"
    mapping.save("map.json")
    assert varmatch.Mapping.load("map.json") == mapping
    assert varmatch.stack(tables, mapping=mapping).frame.columns[1] == "Geschlecht"
    mapping.columns[1].name = "age"
    with pytest.raises(varmatch.VarmatchError, match='two columns are named "age"'):
        varmatch.stack(tables, mapping=mapping)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"shop": "gender"', '"shop": "gendre"', 'no column "gendre"; the nearest is "gender"'),
        ('"shop": "gender"', '"store": "gender"', '"store", which is no layout'),
        ('"shop": "gender"', '"feb": "gender"', '"feb" stands twice'),
        ('"shop": "gender"', '"shop" "gender"', "line 10"),
        (
            '"name": "sex", "from"',
            '"name": "sex", "form"',
            'columns, "sex", form: there is no such',
        ),
        ('"name": "sex"', '"name": "age"', 'two columns are named "age"'),
        ('"version": 2,', "", 'has a "version"'),
    ],
)
def test_a_mistake_is_named(cli, saved, right, wrong, cause):
    Path("map.json").write_text(Path("map.json").read_text().replace(right, wrong))
    assert cli("stack", "in", "--mapping", "map.json", "--dry-run").refused("map.json", cause)


def test_saving_replaces_no_other_file(cli, saved):
    assert cli("stack", "in", "--dry-run", "--save", "map.json").refused("--force")
    assert cli("stack", "in", "--dry-run", "--save", "in/jan.csv", "--force").refused("inputs")
    assert cli("stack", "in", "-o", "out.csv", "--save", "out.csv").code == 1


def test_the_published_schema_is_the_mappings_own():
    published = json.loads((ROOT / "docs" / "mapping.schema.json").read_text(encoding="utf-8"))
    assert published == varmatch.Mapping.model_json_schema()


@settings(max_examples=6)
@given(exports(), st.booleans(), st.booleans())
def test_a_saved_mapping_reproduces_the_output_byte_for_byte(tables, header, values_only):
    files = [write(f"{label}.csv", table, header) for label, table in tables.items()]
    options = varmatch.ReadOptions(header=header)
    varmatch.stack(
        files, "1.csv", save="1.json", options=options, values_only=values_only, force=True
    )
    varmatch.stack(files, "2.csv", save="2.json", mapping="1.json", strict=True, force=True)
    assert Path("2.csv").read_bytes() == Path("1.csv").read_bytes()
    assert Path("2.json").read_bytes() == Path("1.json").read_bytes()
