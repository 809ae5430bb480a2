import os
from collections import defaultdict
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

import varmatch_cli as varmatch
from tests.exports import exports, renamed
from tests.tables import COUNTRIES, JSON, people, read_back, servers, unnamed, weather, write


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
    write("a.csv", people(1) | {"path": servers()["path"], "Source": ["form"] * 60})
    write("b.csv", people(2) | {"pressure": weather(2)["pressure"]})
    write("c.csv", people(3) | {"air pressure": weather(3)["pressure"]})
    result = cli("stack", "a.csv", "b.csv", "c.csv", "-o", "out.csv", *JSON).json
    stacked = read_back("out.csv")
    assert list(stacked)[6:] == ["path", "Source", "pressure", "source_2"]
    assert stacked["pressure"] == [""] * 60 + weather(2)["pressure"] + weather(3)["pressure"]
    _, second, third = result["sources"]
    assert (second["kept_apart"], second["rows"]) == ({"pressure": "pressure"}, 60)
    assert (third["merged"][-1]["left"], third["merged"][-1]["right"]) == (
        "pressure",
        "air pressure",
    )
    assert third["columns"][-1] | {"probability": 1} == {
        "position": 7,
        "name": "air pressure",
        "output": "pressure",
        "probability": 1,
        "doubtful": False,
    }


def test_a_column_with_two_equal_partners_needs_a_look(cli):
    write("a.csv", unnamed(people(1)))
    write("b.csv", unnamed(people(2) | {"again": people(3)["birth_date"]}, "V"))
    result = cli("stack", "a.csv", "b.csv", "-o", "out.csv", *JSON).json
    doubted = {concern["column"] for concern in result["concerns"]}
    assert doubted & {"col0", "V0", "V6"} and len(result["columns"]) > 7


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


def test_a_folder_gives_its_files_and_every_sheet(cli):
    write("in/a.csv", people(1))
    write("in/deep/b.tsv", people(2), delimiter="\t")
    with Workbook("in/c.xlsx") as book:
        for sheet, seed in (("Jan", 3), ("Feb", 4)):
            pl.DataFrame(people(seed)).write_excel(book, sheet)

    def sources(*arguments):
        result = cli("stack", *arguments, "--dry-run", *JSON).json
        assert result["columns"] == [*people(), "source"]
        return [source["path"] for source in result["sources"]]

    sheets = ["in/c.xlsx, sheet Jan", "in/c.xlsx, sheet Feb"]
    assert sources("in") == ["in/a.csv", *sheets, "in/deep/b.tsv"]
    assert sources("in/c.xlsx") == sheets
    assert sources("in/a.csv", "in/c.xlsx") == ["in/a.csv", "in/c.xlsx"]
    assert sources("in/a.csv", "in/c.xlsx", "--all-sheets") == ["in/a.csv", *sheets]
    assert cli("stack", "in", "-o", "in/a.csv", "--force").refused("one of the inputs")


def test_a_file_without_rows_adds_a_note_and_nothing_else(cli):
    write("in/a.csv", people(1))
    Path("in/empty.csv").touch()
    pl.DataFrame(schema={"other": pl.Int64}).write_parquet("in/none.parquet")
    outcome = cli("stack", "in", "-o", "out.csv", "--strict")
    assert outcome.code == 0 and "No rows in in/empty.csv, in/none.parquet." in outcome.out
    assert list(read_back("out.csv")) == [*people(), "source"]
    assert cli("stack", "in/empty.csv", "--dry-run").refused("none of the inputs")


def test_an_unreadable_file_stops_the_run_or_is_skipped_whole(cli):
    write("in/a.csv", people(1))
    Path("in/b.parquet").write_text("no")
    with write("in/c.csv", people(2, 3_000)).open("a") as file:
        file.write("1,2,3,4,5,6,7\n")
    assert cli("stack", "in", "-o", "out.csv").refused("in/b.parquet")
    result = cli("stack", "in", "-o", "out.csv", "--skip-unreadable", *JSON).json
    assert [each["path"] for each in result["skipped"]] == ["in/b.parquet", "in/c.csv"]
    assert read_back("out.csv")["source"] == ["in/a.csv"] * 60


def test_a_first_part_lends_its_header_to_the_others():
    write("1.csv", people(1), header=False)
    write("2.csv", people(2))
    frame = varmatch.stack(["1.csv", "2.csv"]).frame
    assert frame.drop("source").to_dict(as_series=False) == {
        name: people(1)[name] + people(2)[name] for name in people()
    }


def test_shifted_labels_keep_their_names_across_layouts():
    def year(shift):
        return {f"Q{q}": range(100 * (q + shift), 100 * (q + shift) + 40) for q in (1, 2, 3, 4)}

    result = varmatch.stack([pl.DataFrame(year(0)), pl.DataFrame(year(1) | weather(0, 40))])
    assert all(column.output == column.name for column in result.sources[1].columns)


def test_a_new_year_is_a_new_column():
    def years(*numbers):
        return pl.DataFrame({str(year): people(year)["salary"] for year in numbers})

    result = varmatch.stack([years(2021, 2022, 2023), years(2022, 2023, 2024)])
    assert result.columns == ["2021", "2022", "2023", "2024", "source"]


@pytest.mark.parametrize(
    ("name", "first", "second", "topic"),
    [
        ("gender", ["Male", "Female"] * 30, ["0", "1", "2"] * 20, "kind"),
        ("status", ["open", "closed"] * 30, ["A", "B", "C"] * 20, "coding"),
        ("life_expectancy", range(40, 100), [n / 60 for n in range(40, 100)], "scale"),
    ],
)
def test_equal_names_merge_and_unlike_values_need_a_look(cli, name, first, second, topic):
    write("a.csv", weather(1) | {name: first})
    write("b.csv", weather(2) | {name.upper(): second, "ip": servers()["ip"]})
    result = cli("stack", "a.csv", "b.csv", "-o", "out.csv", *JSON).json
    assert read_back("out.csv")[name] == [*map(str, [*first, *second])]
    assert [(each["topic"], each["output"]) for each in result["concerns"]] == [(topic, name)]

    strict = cli("stack", "a.csv", "b.csv", "-o", "strict.csv", "--strict", "--save", "map.json")
    assert strict.code == 3 and "Needs a look (1)" in strict.out and "its values: " in strict.out
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "map.json", "out.csv"]
    with pytest.raises(varmatch.NeedsReviewError, match=name) as refusal:
        varmatch.stack(["a.csv", "b.csv"], strict=True)
    assert refusal.value.result.frame is None
    reviewed = cli(
        "stack", "a.csv", "b.csv", "-o", "strict.csv", "--strict", "--mapping", "map.json"
    )
    assert reviewed.code == 0


def test_the_summary_names_each_column_once_and_a_dry_run_writes_nothing(cli):
    for month in range(3):
        write(f"in/{month}.csv", people(month))
    write("in/crm.csv", renamed(people(3), email="E-mail address"))
    lines = [" ".join(line.split()) for line in cli("stack", "in", "--dry-run").out.splitlines()]
    assert [line for line in lines if "email" in line] == ["email 4 E-mail address"]
    assert "240 rows and 7 columns, from 4 tables in 2 layouts" in " ".join(lines)
    assert os.listdir() == ["in"] and cli("stack", "in").code == 2


def test_a_dict_of_frames_gives_a_frame_whose_source_holds_the_keys():
    tables = {"old": pl.DataFrame(people(1)), "new": pd.DataFrame(renamed(people(2), sex="gender"))}
    frame = varmatch.stack(tables).frame
    assert frame["sex"].to_list() == people(1)["sex"] + people(2)["sex"]
    assert frame["source"].to_list() == ["old"] * 60 + ["new"] * 60
    lazy = varmatch.stack(tables, lazy=True).frame
    assert lazy.collect().equals(frame) and lazy.head(61).collect().equals(frame.head(61))
    assert lazy.filter(source="new").select("age").collect()["age"].to_list() == people(2)["age"]


def test_columns_keep_a_type_on_which_their_inputs_agree():
    first = pl.DataFrame({"count": [1, None], "code": [7, 8], "day": [date(2020, 1, 2)] * 2})
    second = pl.DataFrame({"count": [3], "code": ["007"], "day": [date(2021, 3, 4)]})
    varmatch.stack([first, second], "out.parquet")
    assert pl.read_parquet("out.parquet").drop("source").to_dict(as_series=False) == {
        "count": [1, None, 3],
        "code": ["7", "8", "007"],
        "day": [date(2020, 1, 2), date(2020, 1, 2), date(2021, 3, 4)],
    }


@pytest.mark.parametrize("library", [pl, pd])
def test_an_alignment_renames_padded_and_clashing_names(library):
    right = renamed(people(2), email=" contact ") | {"email": weather()["pressure"]}
    alignment = varmatch.Alignment([varmatch.Match("email", "contact", 1)], ["age"], [], [], {}, {})
    frame = alignment.apply(library.DataFrame(right))
    assert list(frame.columns) == [*list(people())[:5], "age_2", "email_2"]
    assert list(frame["email"]) == people(2)["email"]
    with pytest.raises(varmatch.VarmatchError, match='no column "contact"'):
        alignment.apply(library.DataFrame(people()))


def test_many_layouts_are_not_all_compared_and_still_share_their_columns(monkeypatch):
    monkeypatch.setattr("varmatch_cli.stacking.links.COLUMN_PAIRS", 0)
    tables = [
        pl.DataFrame(
            people(seed, 20) | {f"note {chr(97 + seed // 2)}{chr(97 + seed // 2)}": [None] * 20}
        ).drop(list(people())[seed % 6])
        for seed in range(30)
    ]
    for source in varmatch.stack(tables, dry_run=True).sources:
        assert all(column.output == column.name for column in source.columns[:-1])


@settings(max_examples=8)
@given(exports(), st.randoms())
def test_order_changes_no_grouping_and_no_cell_is_lost(tables, rng):
    def stacked(labels):
        result = varmatch.stack({label: pl.DataFrame(tables[label]) for label in labels})
        groups = defaultdict(set)
        for source in result.sources:
            rows = result.frame.filter(pl.col(result.source_column) == source.path)
            for column in source.columns:
                assert rows[column.output].to_list() == tables[source.path][column.name]
                groups[column.output].add((source.path, column.name))
        return set(map(frozenset, groups.values()))

    assert stacked(tables) == stacked(rng.sample(list(tables), len(tables)))


def test_cleaning_is_hinted_at_then_done_and_its_rejects_are_kept(cli):
    days = [f"{day}.01.2021" for day in range(10, 30)] * 3
    write("a.csv", people(1))
    write("b.csv", people(2) | {"birth_date": [*days[:30], "soon", *days[31:]], "note": "x" * 60})
    assert (
        "--clean would give one spelling and type to birth_date"
        in cli("stack", "a.csv", "b.csv", "--dry-run").out
    )

    command = ("stack", "a.csv", "b.csv", "--clean", "-o", "out.csv")
    assert cli(*command, "--strict").code == 3 and sorted(os.listdir()) == ["a.csv", "b.csv"]
    result = cli(*command, *JSON).json
    assert (result["rejected"], result["rejects"]) == ({"birth_date": 1}, "out.rejects.csv")
    assert read_back("out.csv")["birth_date"][60] == "2021-01-10"
    assert read_back("out.rejects.csv")["text"] == ["soon"]
    in_memory = varmatch.stack(["a.csv", "b.csv"], clean=True, lazy=True)
    assert in_memory.rejects_frame["text"].to_list() == ["soon"]
    assert in_memory.frame.collect()["birth_date"][60] == date(2021, 1, 10)

    Path("out.csv").unlink()
    assert cli(*command).refused("out.rejects.csv", "--force")
    write("b.csv", people(2))
    assert cli(*command, "--force").code == 0 and not Path("out.rejects.csv").exists()


def test_unlike_values_need_no_look_once_they_are_cleaned():
    first = people(1) | {"member": ["yes", "no"] * 30}
    second = people(2) | {"member": ["1", "0"] * 30, "ip": servers()["ip"]}
    second["country"] = [COUNTRIES[name] for name in second["country"]]
    tables = [pl.DataFrame(first), pl.DataFrame(second)]
    assert {each.output for each in varmatch.stack(tables).concerns} == {"country", "member"}
    assert varmatch.stack(tables, clean=True).concerns == []
