"""The mappings of two tables that `align --save` writes."""

import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import varmatch_cli as varmatch
from tests.tables import COUNTRIES, people, read_back, write


def mapping(*matches, version=1):
    Path("map.json").write_text(json.dumps({"version": version, "matches": list(matches)}))
    return "map.json"


def proposal(left, right):
    result = varmatch.align(
        pl.DataFrame(people(1) | {"measure": left}),
        pl.DataFrame(people(2) | {"measure": right}),
        min_probability=0,
    )
    return result.matches[-1].conversion


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=6)
CELLS = st.lists(
    TEXT | st.sampled_from(["007", "=1+1", "1.50", " x ", "NA", "<r>x</r>", "_x0041_"]),
    min_size=1,
    max_size=6,
)


@given(CELLS, CELLS, st.sampled_from(["csv", "parquet", "xlsx"]))
def test_every_cell_arrives_as_written(first, second, suffix):
    for name, cells in (("a.csv", first), ("b.csv", second)):
        write(name, {"id": range(len(cells)), "note": cells})
    link = {"left": "note", "right": "note"}
    options = varmatch.ReadOptions(header=True, separator=",")
    varmatch.stack(
        ["a.csv", "b.csv"],
        f"out.{suffix}",
        mapping=mapping(link),
        force=True,
        left_options=options,
        right_options=options,
    )
    readers = {
        "csv": lambda: read_back("out.csv")["note"],
        "parquet": lambda: pl.read_parquet("out.parquet")["note"].to_list(),
        "xlsx": lambda: [
            row[1]
            for row in CalamineWorkbook.from_path("out.xlsx")
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()[1:]
        ],
    }
    assert readers[suffix]() == first + second


def test_conversions_are_proposed_off_and_applied_when_switched_on(cli):
    table = people(2)
    respelled = table | {
        "birth_date": [".".join(reversed(day.split("-"))) for day in table["birth_date"]],
        "sex": [sex[0].upper() for sex in table["sex"]],
        "country": [COUNTRIES[name] for name in table["country"]],
        "salary": [salary.replace(".", ",") for salary in table["salary"]],
    }
    write("a.csv", people(1))
    write("b.csv", respelled)
    assert cli("align", "a.csv", "b.csv", "--save", "map.json").out.count("not converted") == 4

    def stacked():
        assert (
            cli("stack", "a.csv", "b.csv", "-o", "out.csv", "--mapping", "map.json", "--force").code
            == 0
        )
        return {name: read_back("out.csv")[name][60:] for name in table}

    assert stacked() == respelled
    Path("map.json").write_text(
        Path("map.json").read_text().replace('"apply": false', '"apply": true')
    )
    assert stacked() == table


def test_an_ambiguous_date_format_says_so():
    days = [f"{1 + i % 12:02}/{1 + i % 11:02}/2020" for i in range(60)]
    assert "which is the day" in proposal(people(3)["birth_date"], days).description


@pytest.mark.parametrize(
    ("conversion", "good", "converted"),
    [
        ({"kind": "date", "from": "%d.%m.%Y", "to": "%Y-%m-%d"}, "31.01.2020", "2020-01-31"),
        ({"kind": "number", "factor": 1.8, "offset": 32}, "-40", "-40.0"),
        ({"kind": "values", "map": {"M": "male", "odd": None}}, "M", "male"),
    ],
)
def test_a_value_that_cannot_be_converted_stops_the_run(cli, conversion, good, converted):
    link = {"left": "value", "right": "value", "conversion": conversion | {"apply": True}}
    command = (
        "stack",
        write("a.csv", {"id": "1", "value": "x"}),
        "b.csv",
        "--mapping",
        mapping(link),
        "-o",
        "out.csv",
    )
    write("b.csv", {"id": "123", "value": [good, "n/a", "odd"]})
    assert cli(*command).refused("b.csv, data row 3", '"odd"') and not Path("out.csv").exists()
    write("b.csv", {"id": "12", "value": [good, "n/a"]})
    assert cli(*command).code == 0 and read_back("out.csv")["value"] == ["x", converted, "n/a"]


@pytest.mark.parametrize(
    ("matches", "version", "cause"),
    [
        ([{"left": "emial", "right": "email"}], 1, 'the nearest is "email"'),
        ([{"left": "age", "right": "age"}, {"left": "age", "right": "sex"}], 1, "in 2 matches"),
        ([{"left": "age"}], 1, "matches, entry 1, right: field required"),
        ([{"left": "age", "right": "age", "conversion": {"apply": "true"}}], 1, "without quotes"),
        (
            [{"left": "age", "right": "age", "conversion": {"apply": True, "kind": "x"}}],
            1,
            "unknown",
        ),
        ([], 3, "newer varmatch"),
    ],
)
def test_bad_mappings_are_refused(cli, matches, version, cause):
    table = write("a.csv", people())
    assert cli(
        "stack", table, table, "-o", "out.csv", "--mapping", mapping(*matches, version=version)
    ).refused(cause)


def test_one_mapping_serves_all_later_tables_and_can_be_saved_in_the_new_format(cli):
    write("a.csv", {"id": "12", "town": ["Leeds", "York"]})
    write("b.csv", {"id": "34", "place": ["Bath", "Ely"]})
    write("c.csv", {"id": "56", "place": ["Hull", "Rye"]})
    files = ("a.csv", "b.csv", "c.csv", "--header")
    old = mapping({"left": "town", "right": "place"})
    cli("stack", *files, "--mapping", old, "--save", "new.json", "-o", "old.csv")
    assert read_back("old.csv") == {
        "id": ["1", "2", "", "", "", ""],
        "town": ["Leeds", "York", "Bath", "Ely", "Hull", "Rye"],
        "id_2": ["", "", "3", "4", "5", "6"],
        "source": ["a.csv"] * 2 + ["b.csv"] * 2 + ["c.csv"] * 2,
    }
    cli("stack", *files, "--mapping", "new.json", "-o", "new.csv")
    assert Path("new.csv").read_bytes() == Path("old.csv").read_bytes()
    assert cli("stack", *files, "--mapping", old, "--save", old, "--dry-run").refused("inputs")


def test_each_later_table_can_have_its_own_mapping(cli):
    table = write("a.csv", {"x": ["1.5"], "y": ["2.5"]})
    Path(mapping({"left": "x", "right": "y"}, {"left": "y", "right": "x"})).rename("crossed.json")
    straight = mapping({"left": "x", "right": "x"}, {"left": "y", "right": "y"})
    both = ("--mapping", "crossed.json", "--mapping", straight)
    cli("stack", table, table, table, *both, "-o", "out.csv")
    assert read_back("out.csv")["x"] == ["1.5", "2.5", "1.5"]
    assert cli("stack", table, table, *both, "--dry-run").refused("one for each of the 1 later")
