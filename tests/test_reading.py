import gzip
import json
import subprocess
import zipfile
from pathlib import Path

import polars as pl
import pytest

from tests.files import cells_of, contents, saved, workbook
from tests.tables import JSON, VARMATCH, people, rows_of, weather, write
from varmatch_cli import VarmatchError
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.tables.folder import scan
from varmatch_cli.tables.reading import read
from varmatch_cli.tables.table import Sample

TABLE = people(1) | {"town": ["Köln", "São Paulo", "Málaga; old town", "Zürich, Höngg"] * 15}


def save_as(form):
    rows, plain = rows_of(TABLE), write("plain.csv", TABLE).read_bytes()
    if form == "t.csv.gz":
        Path(form).write_bytes(gzip.compress(plain))
    elif form == "t.csv.zst":
        pl.DataFrame(TABLE).write_csv(form, compression="zstd")
    elif form == "t.zip":
        with zipfile.ZipFile(form, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("export/t.csv", plain)
            archive.writestr("__MACOSX/export/._t.csv", b"")
    elif form == "t.json":
        Path(form).write_text(json.dumps(pl.DataFrame(TABLE).to_dicts(), indent=1))
    elif form == "t.parquet":
        pl.DataFrame(TABLE).write_parquet(form)
    elif form == "t.xlsx":
        workbook(form, data=[["Staff list"], [], *rows])
    elif form == "t.jsonl":
        Path(form).write_text(
            "".join(json.dumps(dict(zip(TABLE, row, strict=True))) + "\n" for row in rows[1:])
        )
    elif form == "t.arff":
        lines = [
            "% people",
            "@relation t",
            *(f"@attribute {name} string" for name in TABLE),
            "@data",
        ]
        Path(form).write_text("\n".join(lines + [",".join(map(repr, row)) for row in rows[1:]]))
    else:
        Path(form).write_bytes(b"Staff list,,,,,,\r\n,,,,,,\r\n\r\n" + plain + b"\r\n\r\n")
    return form


@pytest.mark.parametrize(
    "form",
    [
        "t.csv.gz",
        "t.csv.zst",
        "t.zip",
        "t.json",
        "t.parquet",
        "t.xlsx",
        "t.jsonl",
        "t.arff",
        "titled.csv",
    ],
)
def test_every_format_gives_the_same_answer(cli, form):
    write("other.csv", people(2))
    assert cells_of(read(save_as(form))) == rows_of(TABLE)
    assert (
        cli("align", form, "other.csv", *JSON).json
        == cli("align", "plain.csv", "other.csv", *JSON).json
    )


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dialects_and_encodings(separator, line_end, encoding):
    path = write("t.csv", TABLE, encoding=encoding, delimiter=separator, lineterminator=line_end)
    assert contents(path.read_bytes()) == rows_of(TABLE)


def test_standard_input():
    write("b.csv", people(2))
    done = subprocess.run(
        [*VARMATCH, "align", "-", "b.csv", *JSON],
        input=write("a.csv", people(1)).read_bytes(),
        capture_output=True,
    )
    assert len(json.loads(done.stdout)["matches"]) == 6


@pytest.mark.parametrize(
    "table", [people(), weather(), {"a": people()["country"], "b": people()["sex"]}]
)
def test_the_first_row_of_a_headerless_file_is_data(table):
    names, *rows = contents(write("t.csv", table, header=False).read_bytes())
    assert names == [f"column_{i + 1}" for i in range(len(table))]
    assert rows == rows_of(table)[1:]


def test_assumptions_are_said_and_can_be_overruled_for_each_side(cli):
    write("a.csv", people(1), header=False, delimiter=";")
    write("b.csv", {"город": ["Омск", "Тула"] * 30} | people(2), delimiter=":", encoding="cp1251")
    outcome = cli(
        "align", "a.csv", "b.csv", "--right-separator", ":", "--right-encoding", "cp1251", *JSON
    )
    assert "a.csv: separated by semicolons; found no header" in outcome.err
    assert outcome.pairs["column_2"] == "sex" and outcome.json["unmatched_right"] == ["город"]
    assert (
        cli("align", "a.csv", "a.csv", "--header", "--right-no-header", *JSON).pairs[
            people(1)["email"][0]
        ]
        == "column_4"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name\nx\ny\na;b\n", [["name"], ["x"], ["y"], ["a;b"]]),
        ("day,1:00-2:00AM\nMon,4\nTue,5\n", [["day", "1:00-2:00AM"], ["Mon", "4"], ["Tue", "5"]]),
        ("age,,age,age_2\n1,2,3,4\n", [["age", "column_2", "age_3", "age_2"], list("1234")]),
        (
            "country,2019,2020\nPeru,1.5,2.5\nChad,3.5,4.5\n",
            [["country", "2019", "2020"], ["Peru", "1.5", "2.5"], ["Chad", "3.5", "4.5"]],
        ),
        (
            "age,sex\n1\n2,f,extra\n",
            [["age", "sex", "column_3"], ["1", "", ""], ["2", "f", "extra"]],
        ),
        ("age,sex\n", [["age", "sex"]]),
        (
            "Who,,Pay,\nage,sex,salary,year\n1,f,2,3\n",
            [["age", "sex", "salary", "year"], list("1f23")],
        ),
        (
            "ACME,1770,1576\nBOLT,4340,4550\n",
            [
                ["column_1", "column_2", "column_3"],
                ["ACME", "1770", "1576"],
                ["BOLT", "4340", "4550"],
            ],
        ),
        ("age,sex\nage,sex\n1,f\n", [["age", "sex"], ["1", "f"]]),
        ("sep=;\nage;sex\n1;f\n", [["age", "sex"], ["1", "f"]]),
        ('age, name\n1, "Lamp, red"\n', [["age", "name"], ["1", "Lamp, red"]]),
    ],
)
def test_awkward_layouts(text, expected):
    assert contents(text) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,50", "2,5", "1.000"], ["1234.5", "2.5", "1000"]),
        (["$1,234.50", "12 %", "(40)", "1 000"], ["1234.5$", "12%", "-40", "1000"]),
        (["NA", "DE", "FR"], ["NA", "DE", "FR"]),
        (["NA", "n/a", "NULL", "-", "4"], [None, None, None, None, "4"]),
        (["0870", "870"], ["0870", "870"]),
        (["31.01.2024", "1 Feb 2024", "March 3, 2024"], ["2024-01-31", "2024-02-01", "2024-03-03"]),
        (["01/31/2024", "02/01/2024"], ["2024-01-31", "2024-02-01"]),
        (["20240131", "20240201"], ["2024-01-31", "2024-02-01"]),
        (["20240131", "20249999"], ["20240131", "20249999"]),
    ],
)
def test_cells_count_as_what_they_are(cells, expected):
    values = distinct_values([Sample(["x"], list(zip(cells)))])
    assert [
        values.text[int(entry)] if entry >= 0 else None for entry in values.cells[0][:, 0]
    ] == expected


@pytest.mark.parametrize(
    "cells", [[], ["1"], ["7"] * 9, [""] * 9, ["inf", "-inf", "1e308", "nan"], ["x" * 300_000, "y"]]
)
def test_degenerate_columns_are_aligned(cli, cells):
    path = write("t.csv", {"price": cells, "comment": cells})
    found = cli("align", path, path, "--header", "--candidates", *JSON).json["candidates"]
    assert len(found) == 4 and all(0 <= pair["probability"] <= 1 for pair in found)


def test_sheets(cli):
    workbook("t.xlsx", staff=rows_of(people(1)), sky=rows_of(weather(1)))
    write("w.csv", weather(2))
    assert len(cli("align", "t.xlsx", "w.csv", "--sheet", "sky", *JSON).pairs) == 4
    assert cli("align", "t.xlsx", "w.csv", "--sheet", "x").refused("no sheet x", "staff, sky")
    assert [
        (t["path"], t["sheet"]) for t in cli("union", "w.csv", "--repo", ".", *JSON).json["tables"]
    ] == [("t.xlsx", "sky")]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("t.csv", lambda: b"", "is empty"),
        ("t.csv", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "t.csv"),
        ("t.csv", lambda: b'a,b\n1,2\n3,"open\n5,6\n', "line 3: a quote opens"),
        ("t.csv", lambda: b",".join([b"1"] * 5_001), "the limit is 5,000"),
        ("t.csv", lambda: b"a,b\n1," + b"x" * 10_000_001, "line 2: a cell is over the limit"),
        ("t.csv.gz", lambda: gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "ended before"),
        (
            "t.csv.gz",
            lambda: (
                gzip.compress(b"x" * 999 + b",1\n")
                + gzip.compress((b"x" * 999 + b",1\n") * 10_000) * 30
            ),
            "200 times",
        ),
        ("t.jsonl", lambda: b'{"a": 1}\n{"a": \n', "line 2: is not JSON"),
        ("t.parquet", lambda: b"PAR1 not really", "not readable Parquet"),
        ("t.json", lambda: b'[{"a": 1},\n 2]', "line 2: is not a JSON object"),
        ("t.jsonl", lambda: b'{"a":' + b"[" * 100_000, "nested too deeply"),
        ("t.arff", lambda: b"@attribute a real\n@data\n1\n1,2\n", "line 4"),
        ("t.csv", lambda: b"id,city\n1,Leeds\0\n2,York\n", "line 2: holds a NUL"),
        ("t.csv", lambda: "id,city\n1,Zürich\n2,K".encode() + b"\xf6ln\n", "line 3: is not utf-8"),
        ("t.csv.zst", lambda: b"\x28\xb5\x2f\xfd not really", "cannot be unpacked"),
        ("t.xlsx", lambda: b"PK not really", "not a readable workbook"),
    ],
)
def test_bad_files_are_refused_with_the_cause(cli, name, make, cause):
    Path(name).write_bytes(make())
    assert cli("align", name, write("b.csv", people())).refused(name, cause)


def test_missing_files_and_folders_are_refused(cli):
    write("b.csv", people())
    assert cli("align", "gone.csv", "b.csv").refused("gone.csv: No such file")
    assert cli("align", ".", "b.csv").refused("is a folder")
    assert cli("union", "b.csv", "--repo", "gone").refused("gone: is not a folder")


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1250", ["Łódź", "Poznań", "Kraków"]),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("cp1252", ["£9.99", "12 €", "–"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
        ("euc_kr", ["서울", "부산", "대구"]),
        ("gbk", ["北京", "广州", "上海"]),
        ("utf-16-le", ["Köln", "Омск", "東京"]),
    ],
)
def test_an_encoding_is_found(encoding, towns):
    table = {"id": list(map(str, range(30))), "town": towns * 10}
    assert contents(write("t.csv", table, encoding=encoding).read_bytes()) == rows_of(table)


def test_a_doubtful_encoding_is_refused_until_it_is_named():
    text = "id,town\n1,Praha\n2,Fidżi\n3,Čadas\n".encode("cp1257")
    with pytest.raises(VarmatchError, match="line 3: .* in doubt; name it with --encoding"):
        contents(text)
    assert contents(text, encoding="cp1257")[3] == ["3", "Čadas"]


def test_a_column_that_starts_blank_has_examples():
    assert Sample(["x"], [[""]] * 900 + [["NULL"], ["b"], ["b"], ["c"]]).distinct(0, 3) == [
        "b",
        "c",
    ]


def test_closed_standard_input_is_refused(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(VarmatchError, match="standard input is closed"):
        read("-")


@pytest.mark.parametrize("form", ["t.parquet", "t.xlsx", "t.json", "t.csv.gz"])
def test_a_pipe_may_hold_any_format(monkeypatch, form):
    with open(save_as(form)) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert cells_of(read("-")) == rows_of(TABLE)


def test_a_folder_counts_arrays_and_archives_of_a_table_but_not_settings():
    for form in ("t.json", "t.zip", "t.csv.zst"):
        save_as(form)
    saved('{"version": 1}', "settings.json")
    saved(b"not an archive", "photos.zip")
    assert sorted(scan(Path(), [])) == ["plain.csv", "t.csv.zst", "t.json", "t.zip"]
