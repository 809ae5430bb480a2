import json
import os
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import varmatch_cli as varmatch
from tests.tables import COUNTRIES, JSON, people, read_back, servers, unnamed, weather, write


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


def test_columns_stack_by_meaning(cli):
    first, second = people(1), people(2)
    write("1.csv", {"a": first["age"], "b": first["email"]})
    write("2.csv", {"b": second["email"], "a": second["age"]})
    assert cli("stack", "1.csv", "2.csv", "-o", "out.csv").code == 0
    assert read_back("out.csv") == {
        "a": first["age"] + second["age"],
        "b": first["email"] + second["email"],
        "source": ["1.csv"] * 60 + ["2.csv"] * 60,
    }


def test_equal_headers_stack_under_their_own_names(cli):
    quarters = [
        {f"Q{q}": range(100 * (q + y), 100 * (q + y) + 40) for q in (1, 2, 3)} for y in (0, 1)
    ]
    write("a.csv", quarters[0])
    write("b.csv", {name.lower(): quarters[1][name] for name in ("Q3", "Q1", "Q2")})
    cli("stack", "a.csv", "b.csv", "-o", "out.csv")
    assert list(read_back("out.csv")) == ["Q1", "Q2", "Q3", "source"]
    assert read_back("out.csv")["Q1"] == [*map(str, [*quarters[0]["Q1"], *quarters[1]["Q1"]])]


def test_headerless_parts_stack_by_position_unless_their_values_object(cli):
    write("a.csv", {"a": range(60), "b": range(60, 120)}, header=False)
    write("b.csv", {"a": range(60, 120), "b": range(120, 180)}, header=False)
    cli("stack", "a.csv", "b.csv", "-o", "parts.csv")
    assert read_back("parts.csv")["column_1"] == [*map(str, range(120))]
    write("c.csv", people(1), header=False)
    write("d.csv", dict(reversed(people(2).items())), header=False)
    cli("stack", "c.csv", "d.csv", "-o", "turned.csv")
    assert read_back("turned.csv")["column_4"] == people(1)["email"] + people(2)["email"]


def test_headerless_files_keep_every_row_and_their_sources(cli):
    write("jan/x.csv", people(1), header=False)
    write("feb/x.csv", people(2), header=False)
    cli("stack", "jan/x.csv", "feb/x.csv", "-o", "out.csv")
    *columns, sources = read_back("out.csv").values()
    assert columns == [people(1)[name] + people(2)[name] for name in people()]
    assert sources == ["jan/x.csv"] * 60 + ["feb/x.csv"] * 60


def test_unmatched_columns_are_kept_and_later_tables_share_them(cli):
    write("a.csv", people(1) | {"value": servers()["path"], "Source": ["form"] * 60})
    write("b.csv", people(2) | {"value": weather(2)["pressure"]})
    write("c.csv", people(3) | {"value": weather(3)["pressure"]})
    assert (
        "kept value apart as value_2"
        in cli("stack", "a.csv", "b.csv", "c.csv", "-o", "out.csv").out
    )
    stacked = read_back("out.csv")
    assert list(stacked)[6:] == ["value", "Source", "value_2", "source_2"]
    assert stacked["value_2"] == [""] * 60 + weather(2)["pressure"] + weather(3)["pressure"]


def test_a_doubtful_match_is_kept_apart(cli):
    write("a.csv", unnamed(people(1)))
    write("b.csv", unnamed(people(2) | {"again": people(3)["birth_date"]}, "V"))
    assert cli("stack", "a.csv", "b.csv", "-o", "out.csv", *JSON).json["columns"][6:] == [
        "V0",
        "V6",
        "source",
    ]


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


def test_blank_lines_and_padding_are_no_rows_but_empty_records_are(cli):
    Path("a.csv").write_text("age,sex\n1,f\n\n  \n,\n2,m\n,\n,\n")
    cli("stack", "a.csv", "a.csv", "-o", "out.csv")
    assert read_back("out.csv")["age"] == ["1", "", "2"] * 2


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_names_that_look_like_patterns_are_names(cli, suffix):
    names = ["*", "^a.*$", 'say "x", twice', "two\nlines"]
    write("a.csv", dict(zip(names, people().values(), strict=False)))
    assert cli("stack", "a.csv", "a.csv", "--header", "-o", f"out.{suffix}").code == 0
    stacked = read_back("out.csv") if suffix == "csv" else pl.read_parquet("out.parquet").to_dict()
    assert list(stacked) == [*names, "source"] and list(stacked["*"]) == people()["birth_date"] * 2


def test_outputs_never_replace_inputs_and_need_force(cli):
    before = write("a.csv", people(1)).read_bytes()
    write("b.csv", people(2))
    os.symlink("a.csv", "link.csv")
    Path("out.csv").write_text("mine")
    for output in ("a.csv", "link.csv"):
        assert cli("stack", "a.csv", "b.csv", "-o", output, "--force").refused("one of the inputs")
    assert cli("stack", "a.csv", "b.csv", "-o", "out.csv").refused("--force")
    assert cli("align", "a.csv", "b.csv", "--save", "out.csv").refused("--force")
    assert cli("align", "a.csv", "b.csv", "--report", "a.csv", "--force").refused(
        "one of the inputs"
    )
    assert (Path("a.csv").read_bytes(), Path("out.csv").read_text()) == (before, "mine")
    assert cli("stack", "a.csv", "b.csv", "-o", "out.csv", "--force").code == 0


def test_a_long_row_far_down_stops_the_run_and_leaves_nothing(cli):
    write("a.csv", people(1))
    with write("b.csv", people(2, 3_000)).open("a") as file:
        file.write("1,2,3,4,5,6,7\n")
    assert cli("stack", "a.csv", "b.csv", "-o", "out.csv").refused(
        "b.csv, data row 3001", "7 cells"
    )
    assert sorted(os.listdir()) == ["a.csv", "b.csv"]


def test_a_cell_too_long_for_a_workbook_is_refused(cli):
    write("a.csv", {"id": "12", "note": ["x" * 40_000, "y"]})
    assert cli("stack", "a.csv", "a.csv", "-o", "out.xlsx").refused("32,767 characters")
    assert os.listdir() == ["a.csv"]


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


@pytest.mark.parametrize(
    ("factor", "offset", "words"), [(1.8, 32, "°F against °C"), (1000, 0, "times 0.001")]
)
def test_units_and_scales_are_noticed(factor, offset, words):
    celsius = [[(int(age) - 10) / 2 for age in people(seed)["age"]] for seed in (3, 4)]
    found = proposal(celsius[0], [round(degrees * factor + offset, 1) for degrees in celsius[1]])
    assert words in found.description and found.settings["factor"] == pytest.approx(1 / factor)
    assert proposal(*celsius) is None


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
        ([{"left": "age"}], 1, "match 1: needs"),
        ([{"left": "age", "right": "age", "conversion": {"apply": "true"}}], 1, "without quotes"),
        (
            [{"left": "age", "right": "age", "conversion": {"apply": True, "kind": "x"}}],
            1,
            "unknown",
        ),
        ([], 2, "newer varmatch"),
    ],
)
def test_bad_mappings_are_refused(cli, matches, version, cause):
    table = write("a.csv", people())
    assert cli(
        "stack", table, table, "-o", "out.csv", "--mapping", mapping(*matches, version=version)
    ).refused(cause)
