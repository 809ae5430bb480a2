"""Formats with types: workbooks, Parquet, JSON, ARFF and frames, in and out."""

import datetime
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from python_calamine import CalamineWorkbook

import varmatch_cli as varmatch
from tests.files import cells_of, contents, saved, workbook
from varmatch_cli.tables import excel
from varmatch_cli.tables.reading import read, read_each

DAY = datetime.date(2024, 1, 31)
TYPED = pl.DataFrame(
    {
        "id": [1, None, 3],
        "price": [1.5, None, 2.0],
        "paid": [True, None, False],
        "day": [DAY, None, DAY],
        "seen": [datetime.datetime(2024, 1, 31, 9, 30), None, datetime.datetime(2024, 2, 1)],
        "opens": [datetime.time(9, 30), None, datetime.time(0, 0, 1)],
        "took": [datetime.timedelta(hours=30, minutes=5), None, datetime.timedelta(seconds=90)],
        "*": ["007", "=1+1", None],
    }
)


def stacked(source, output="out.parquet"):
    varmatch.stack([source, source], output, force=True)
    return output


def first_copy(path):
    frame = pl.read_parquet(path)
    return frame[: frame.height // 2, : frame.width - 1]


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.clone,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
    ],
    ids=["polars", "lazy", "arrow", "pandas"],
)
def test_types_and_nulls_reach_parquet(convert):
    assert_frame_equal(first_copy(stacked(convert(TYPED))), TYPED)


def test_types_and_nulls_survive_a_workbook():
    varmatch.stack([TYPED, TYPED.clear()], "t.xlsx")
    assert_frame_equal(first_copy(stacked("t.xlsx"))[:, : TYPED.width], TYPED)


def test_a_duckdb_relation_is_a_table():
    assert cells_of(read(duckdb.sql("SELECT 1 AS id, NULL::TEXT AS t"))) == [
        ["id", "t"],
        ["1", None],
    ]


def test_columns_that_disagree_on_a_type_arrive_as_written():
    workbook("a.xlsx", data=[["id", "price"], [1, 5], [2, 6]])
    workbook("b.xlsx", data=[["id", "price"], ["A7", 5], ["A8", 6.5]])
    varmatch.stack(["a.xlsx", "b.xlsx"], "out.parquet")
    frame = pl.read_parquet("out.parquet")
    assert frame["id"].to_list() == ["1", "2", "A7", "A8"]
    assert frame["price"].to_list() == [5.0, 6.0, 5.0, 6.5]


def test_what_a_cell_cannot_hold_is_written_as_text():
    frame = pl.DataFrame(
        {
            "id": [2**63 - 1],
            "sum": [Decimal("1234567890.1234567")],
            "rate": [float("inf")],
            "day": [datetime.date(1850, 1, 1)],
            "at": [datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)],
            "tick": pl.Series([1], dtype=pl.Datetime("ns")),
        }
    )
    sheet = CalamineWorkbook.from_path(stacked(frame, "out.xlsx"))
    assert sheet.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:-1] == [
        "9223372036854775807",
        "1234567890.1234567",
        "inf",
        "1850-01-01",
        "2024-01-01 00:00:00+00:00",
        "1970-01-01 00:00:00.000000001",
    ]


def test_a_sheet_reads_as_a_person_sees_it():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ratio", "time", "id", "sum", "rate"])
        sheet.write_formula(1, 0, "=1/0", None, "#DIV/0!")
        sheet.write(1, 1, 30 / 24 + 5 / 1440, book.add_format({"num_format": "[h]:mm:ss"}))
        sheet.write_row(1, 2, [12345678901234570, 1.1 + 2.2, 0.00001])
        sheet.write_blank(1_048_575, 60, None, book.add_format({"bold": True}))
    row = ["#DIV/0!", "30:05:00", "12345678901234570", "3.3", "0.00001"]
    assert cells_of(read("t.xlsx"))[1:] == [row]


def test_merged_cells_name_groups_and_fill_their_rows():
    rows = [["Town", "Sales", None, "Boss"], [None, "Units", "Value"]]
    rows += [["Leeds", 1, 2, "Ann"], [None, 3, 4, "Bo"], [], ["York", 5, 6, "Cy"]]
    workbook("t.xlsx", ["A1:A2", "B1:C1", "D1:D2", "A3:A4"], cover=[], data=rows)
    assert cells_of(read("t.xlsx", varmatch.ReadOptions(sheet="data"))) == [
        ["Town", "Sales Units", "Sales Value", "Boss"],
        ["Leeds", "1", "2", "Ann"],
        ["Leeds", "3", "4", "Bo"],
        ["York", "5", "6", "Cy"],
    ]


def test_a_workbook_is_opened_once_for_all_its_sheets(monkeypatch):
    opened = []
    load = excel._load_workbook
    monkeypatch.setattr(excel, "_load_workbook", lambda stored: opened.append(1) or load(stored))
    workbook("t.xlsx", **{f"s{number}": [["id"], [number]] for number in range(9)})
    options = [varmatch.ReadOptions(sheet=f"s{number}") for number in range(9)]
    tables = read_each(["t.xlsx"] * 9, options, list("abcdefghi"))
    assert [cells_of(table)[1] for table in tables] == [[str(number)] for number in range(9)]
    assert opened == [1]


def test_a_cover_sheet_is_passed_over():
    assert read(workbook("t.xlsx", cover=[["Read me first"]], data=[["id"], [1]])).sheet == "data"


def test_a_workbook_whose_archive_disagrees_on_times_is_read():
    written = bytearray(Path(workbook("t.xlsx", data=[["id"], [1]])).read_bytes())
    with zipfile.ZipFile("t.xlsx") as archive:
        for member in archive.infolist():
            written[member.header_offset + 10] ^= 1
    assert contents(bytes(written), "t.xlsx") == [["id"], ["1"]]


@pytest.mark.parametrize(
    ("values", "dtype", "text"),
    [
        ([b"Leeds"], pa.binary(), "Leeds"),
        ([b"\xff\x01"], pa.binary(), "ff01"),
        ([1_500], pa.duration("ns"), "0:00:00.0000015"),
        ([[1]], pa.list_(pa.timestamp("ns")), '["1970-01-01 00:00:00.000000001"]'),
        ([{"*": Decimal("1.10")}], pa.struct([("*", pa.decimal128(5, 2))]), '{"*": 1.10}'),
        ([[(DAY, 1)]], pa.map_(pa.date32(), pa.int32()), '{"2024-01-31": 1}'),
        ([0], pa.timestamp("ms", "+05:30"), "1970-01-01 00:00:00+00:00"),
        ([2**63 - 1], pa.timestamp("us"), "infinity"),
        ([-(2**31) + 1], pa.date32(), "-infinity"),
        (["{}"], pa.json_(), "{}"),
        ([""], pa.string(), ""),
    ],
)
def test_odd_parquet_columns(values, dtype, text):
    pq.write_table(pa.table({"^a.*$": pa.array([*values, None], dtype)}), "t.parquet")
    assert cells_of(read("t.parquet")) == [["^a.*$"], [text], [None]]
    assert [
        cell is None
        for cell in first_copy(stacked("t.parquet")).to_series().alias("").to_physical()
    ] == [False, True]


def test_an_unnamed_pandas_index_is_no_column():
    pd.DataFrame({"age": [1, 2, 3]}, index=[5, 9, 2]).to_parquet("t.parquet")
    assert read("t.parquet").names == ["age"]


def test_json_keeps_digits_nulls_and_types():
    line = '{"a": 1, "b": {"x": 1.10, "y": 1e400}, "c": "", "d": null, "e": 1.50, "f": 1e400}\n'
    assert contents(line, "t.jsonl")[1] == [
        "1",
        '{"x": 1.10, "y": 1e400}',
        "",
        None,
        "1.50",
        "1e400",
    ]
    typed = (1, '{"x": 1.10, "y": 1e400}', "", None, 1.5, "1e400")
    assert first_copy(stacked("t.jsonl")).row(0) == typed


def test_arff_with_tabs_comments_weights_and_sparse_rows():
    written = (
        "% made by hand\n@RELATION\tr\n@ATTRIBUTE\t'net price'\tNUMERIC % euros\n"
        "@attribute day date 'yyyy-MM-dd'\n@attribute size {'very small', large}\n@DATA\n"
        "1.50\t2024-01-31\tlarge % checked\n% a gap\n?, '50%, or\\tso', large, {2.5}\n{1 x}, {3}\n"
    )
    assert cells_of(read(saved(written, "t.arff"))) == [
        ["net price", "day", "size"],
        ["1.50", "2024-01-31", "large"],
        [None, "50%, or\tso", "large"],
        ["0", "x", "very small"],
    ]


def test_an_open_document_sheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("city", "Köln")
    )
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert cells_of(read("t.ods")) == [["city"], ["Köln"]]
