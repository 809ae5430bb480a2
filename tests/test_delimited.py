"""Dialects, headers, and which lines are rows."""

import csv
import io
import logging
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varmatch_cli as varmatch
from tests.files import cells_of, contents, saved, workbook
from tests.tables import people, read_back, rows_of, weather, write
from varmatch_cli import VarmatchError
from varmatch_cli.tables import delimited, text
from varmatch_cli.tables.reading import read, read_all

HEADER = "id,city,amount\n"
BODY = "".join(f"{i},{city},{i}.5\n" for i, city in enumerate(["Lyon", "Rome", "Paris"] * 2, 1))
CLEAN = list(csv.reader(io.StringIO(HEADER + BODY)))

SIGNS = st.sampled_from('",;\t|\n\r #\\é東')
CELLS = st.text(
    SIGNS | st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=6
)


@settings(max_examples=120)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    block_bytes=st.sampled_from([150, text.BLOCK_BYTES]),
)
def test_any_table_in_any_dialect_stacks_back(
    rows, separator, quoting, line_end, encoding, block_bytes
):
    first, second = map(list, zip(*rows, strict=True))
    table = {"id": list(map(str, range(len(rows)))), "name": first, "comment": second}
    written = ""
    for row in rows_of(table):  # Python quotes only the line ends that it writes itself
        line = io.StringIO()
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(row)
        written += line.getvalue().removesuffix("\r\n") + line_end
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", block_bytes)
        assert contents(written.encode(encoding)) == rows_of(table)
        varmatch.stack(["t.csv", "t.csv"], "out.csv", force=True)
    assert rows_of(read_back("out.csv"))[1:] == [[*row, "t.csv"] for row in rows_of(table)[1:]] * 2


@pytest.mark.parametrize(
    "written",
    [
        '"Account:","Giro",\n\n"From:","2024-01-01",\n"Balance:","10.00",\n\n' + HEADER + BODY,
        "Summary,,Total\nMoney in,,0.00\nMoney out,,-400.00\n\n" + HEADER + BODY,
        "Staff list,,\nkept by hand,,draft\nask,,reception\n" + HEADER + BODY,
        '# made with 5" care, by hand\n' * 70 + HEADER + BODY + "# the end\n",
        HEADER + BODY[:11] + "\ufeff" + HEADER + "\n   \n" + BODY[11:] + HEADER,
        HEADER + BODY + "\nSource: the census\n,,\n,,\n",
        HEADER + BODY + "(6 rows affected)\n",
        (HEADER + BODY).replace("\n", "," * 16_381 + "\n"),
        "".join(f",{line.replace(',', ',,', 1)},\n" for line in (HEADER + BODY).splitlines()),
        (HEADER + BODY).replace(",", ", "),
        "".join(f"{a:<5}{b:<7}{c:>7}\n" for a, b, c in CLEAN),
    ],
    ids="preamble summary notes comments repeats source count padded gaps typed aligned".split(),
)
def test_what_surrounds_a_table_is_no_part_of_it(written):
    assert contents(written) == CLEAN


@pytest.mark.parametrize(
    "written",
    [
        f"```csv\n{HEADER}{BODY}```\n",
        f"~~~\n{HEADER}{BODY}~~~".replace("\n", "\r\n"),
        f"Here it is, as asked:\n\n```\n{HEADER}{BODY}```\n\nSay so, if you need more.\n",
        f"```csv\n{HEADER}{BODY}",
        f"```\n{HEADER}--,----,------\n{BODY}```\n",
        "".join(f"|{'|'.join(row)}|\n" for row in [CLEAN[0], ["---", ":-", "--:"], *CLEAN[1:]]),
        f"{HEADER}--+----+------\n{BODY}".replace(",", "|"),
    ],
    ids="fence tildes prose unclosed dashes markdown console".split(),
)
def test_fences_and_rules_are_not_stacked(written):
    frame = varmatch.stack(saved(written)).frame.drop("source")
    assert [frame.columns, *map(list, frame.rows())] == CLEAN


def drawn(rows, edges="", rule="-+-"):
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.center, row, widths, strict=True)) for row in rows]
    lines = [f"{edges} {line} {edges}\n" for line in lines]
    corner = edges and rule[1]
    return lines, f"{corner}-{rule.join('-' * width for width in widths)}-{corner}\n"


def as_markdown(rows):
    escaped = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    (names, *body), rule = drawn(escaped, "|", "-|-")
    return "".join([names, rule, *body])


def as_psql(rows):
    (names, *body), rule = drawn(rows)
    return "".join([names, rule, *body, f"({len(body)} rows)\n"])


def as_mysql(rows):
    (names, *body), rule = drawn(rows, "|")
    return "".join([rule, names, rule, *body, rule, f"{len(body)} rows in set (0.00 sec)\n"])


@pytest.mark.parametrize("draw", [as_markdown, as_psql, as_mysql])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_drawn_table_is_read_as_a_clean_one(draw, newline):
    rows = [*CLEAN, ["7", '"São" Paulo, SP', ""], ["8", '5" nail', "-"]]
    assert contents(draw(rows).replace("\n", newline)) == rows
    assert contents(draw(rows), header=True) == rows
    assert contents(f"```\n{draw(CLEAN[:2])}```\n") == CLEAN[:2]


def test_an_escaped_bar_is_text():
    rows = [*CLEAN, ["7", "Buda | Pest", "1.5"]]
    assert contents(as_markdown(rows)) == rows


@pytest.mark.parametrize(
    "cell", [as_markdown(CLEAN), as_mysql(CLEAN), "a = 1; b = 2;\n" * 80, "x\ty\tz\n" * 20]
)
def test_the_lines_of_a_quoted_cell_do_not_choose_the_separator(cell):
    assert contents(f'id,comment\n1,"{cell}"\n2,none\n')[1:] == [["1", cell], ["2", "none"]]


def test_a_fence_goes_only_where_it_is_plainly_one():
    assert contents("```\ncity\nLyon\n```\n", header=True) == [["city"], ["Lyon"]]
    code = "Try:\n```\n" + "x = 1\n" * 9 + "```\n"
    assert contents(f'id,comment\n1,"{code}"\n')[1:] == [["1", code]]
    assert len(contents(f"{HEADER}~~~\n{BODY}~~~\n")) == 1 + 8
    assert len(contents(f"{HEADER}{BODY}```\nnote\n```\n")) == 1 + 9
    assert contents(f"{HEADER}-,-,-\n{BODY}")[1] == ["-"] * 3
    with pytest.raises(VarmatchError, match="line 10: a second code block"):
        contents(f"```\n{HEADER}{BODY}```\n" * 2)


@pytest.mark.parametrize(
    "lines",
    [
        ["2024-01-02,Lyon,basic,France,Ed Gray,red,big,soft,blue"],
        ["ed@example.com,Lyon,basic,France,Ed Gray,red,big,soft,blue"],
        ["Ed Gray,Lyon,basic", "Ann Lee,Paris,basic", "Bo Chan,Rome,plus"],
        [",".join([town] * 20) for town in ("Lyon", "Paris", "Rome")],
    ],
    ids=["date", "address", "words", "many words"],
)
def test_a_file_of_one_row_keeps_it(lines):
    files = [saved(line + "\n", f"{number}.csv") for number, line in enumerate(lines)]
    rows = varmatch.stack(files).frame.drop("source").rows()
    assert list(map(",".join, rows)) == lines


def test_a_line_that_may_be_a_header_or_a_row_needs_a_look(cli):
    saved(HEADER + BODY, "a.csv")
    saved("Rex,Ball\n", "b.csv")
    job = ["stack", "a.csv", "b.csv", "--dry-run", "--strict"]
    outcome = cli(*job)
    assert outcome.code == 3 and "the only line of b.csv" in outcome.out
    assert cli(*job, "--right-header").code == 0
    assert varmatch.stack(["b.csv", saved("Rex,Ball\n1,2\n", "c.csv")]).concerns == []


def test_single_spaces_separate_only_what_is_plainly_a_table():
    assert contents((HEADER + BODY).replace(",", " "), "t.txt") == CLEAN
    assert contents("Room 12\nRoom 14\nHall 2\n", "t.txt", header=False)[1] == ["Room 12"]


def test_lines_left_out_are_counted(caplog):
    caplog.set_level(logging.INFO, "varmatch")
    table = read(saved("Sales\n\n" + HEADER + BODY + "\nSource: the census\n"))
    list(table.frames())
    assert table.remarks.left_out == {1, 11}
    assert "1 line(s) above" in caplog.text and "1 line(s) below" in caplog.text


@pytest.mark.parametrize(
    ("row", "cell"),
    [
        ('7,"say \\"hi\\", now",1', 'say "hi", now'),
        ('7,5" disk,1', '5" disk'),
        ('7,"Weird Al" Yankovic,1', '"Weird Al" Yankovic'),
        ('7,"C:\\temp\\",1', "C:\\temp\\"),
        ('7\t"Best ever\t1', '"Best ever'),
    ],
)
@pytest.mark.parametrize("copies", [1, 700], ids=["in the head", "far down"])
def test_stray_quotes_lose_no_row(monkeypatch, row, cell, copies):
    monkeypatch.setattr(text, "BLOCK_BYTES", 4_000)
    separator = row[1]
    head, body = (part.replace(",", separator) for part in (HEADER, BODY))
    rows = contents(head + body * copies + row + "\n" + body)
    assert rows == [CLEAN[0], *CLEAN[1:] * copies, ["7", cell, "1"], *CLEAN[1:]]


def test_quotes_that_span_rows_are_text_in_a_tsv_and_reported_in_a_csv(caplog):
    caplog.set_level(logging.INFO, "varmatch")
    written = HEADER + '0,"Nice,1\n' + BODY + '7,27",2\n'
    assert [row[1] for row in contents(written.replace(",", "\t"))][1::7] == ['"Nice', '27"']
    assert len(contents(written)) == 2
    assert "line 2 swallows what look like 7 rows" in caplog.text


def test_options_skip_nothing_by_guesswork():
    written = "milk\n# tea\n" + BODY + "\nSource: the census\n"
    assert len(contents(written, header=False)) == 1 + 9
    assert contents(written, header=True)[0] == ["milk", "column_2", "column_3"]
    assert len(contents(written, header=True)) == 1 + 8


def test_the_header_row_can_be_named():
    assert contents("a;b\n1;2\n\n" + HEADER + BODY, header_row=4) == CLEAN
    workbook("t.xlsx", data=[[], ["age", "sex", "id"], [1, 2, 3], *CLEAN])
    assert cells_of(read("t.xlsx", varmatch.ReadOptions(header_row=4))) == CLEAN
    for row in (3, 99):
        with pytest.raises(VarmatchError, match=f"row {row} is empty"):
            contents("a;b\n1;2\n\n" + HEADER + BODY, header_row=row)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            ",Plan,,Actual,\nTown,Units,Cost,Units,Cost",
            "Town|Plan Units|Plan Cost|Actual Units|Actual Cost",
        ),
        (
            "Town,Sales,,Stock,\n,Units,Value,Held,Lost",
            "Town|Sales Units|Sales Value|Stock Held|Stock Lost",
        ),
        ("height,weight,age,score", "column_1|height|weight|age|score"),
    ],
    ids=["groups", "two rows", "row names"],
)
def test_each_column_gets_its_own_name(header, names):
    assert contents(header + "\nLeeds,1,2,3,4\nYork,5,6,7,8\n") == [
        names.split("|"),
        ["Leeds", *"1234"],
        ["York", *"5678"],
    ]


def test_a_short_file_follows_its_siblings():
    first = saved("Ann Lee,Paris,gold\nBo Chan,Rome,silver\nCy Dunn,Rome,gold\n", "a.csv")
    second = saved("Ed Gray,Lyon,gold\n", "b.csv")
    assert cells_of(read_all([first, second], [None, None])[1])[1] == ["Ed Gray", "Lyon", "gold"]

    first = saved("Pet,Toy\nRex,Ball\nTom,Wool\n", "a.csv")
    second = saved("Pet,Toy\nKit,Bell\n", "b.csv")
    assert [t.names for t in read_all([first, second], [None, None])] == [["Pet", "Toy"]] * 2


def test_a_headerless_part_keeps_a_column_that_only_its_sibling_fills():
    parts = read_all([saved("1,2,\n3,4,\n", "a.csv"), saved("5,6,7\n", "b.csv")], [None, None])
    assert cells_of(parts[0])[1:] == [["1", "2", ""], ["3", "4", ""]]


def test_repeated_rows_of_a_headerless_file_all_arrive():
    assert len(contents("None,Control,Female\n" * 50 + "Some,Case,Male\n")) == 1 + 51


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["", " ", "1", "2.5", "name", "a b", "# x", "Total:", "2020"]),
            max_size=5,
        ),
        max_size=8,
    )
)
def test_the_header_finder_loses_no_cell_in_silence(rows):
    """Each row is marked, and must come out as names, as a row, or as a line left out."""
    marks = [f"{number}7{number}" for number, row in enumerate(rows, 1) if len(row) > 2]
    rows = [
        [*row[:2], f"{n}7{n}", *row[3:]] if len(row) > 2 else row for n, row in enumerate(rows, 1)
    ]
    try:
        table = read(saved("\n".join(map(",".join, rows))), varmatch.ReadOptions(separator=","))
    except VarmatchError as error:
        assert "is empty" in str(error) and not marks
        return
    found = str(cells_of(table)) + str([rows[line - 1] for line in table.remarks.left_out])
    assert all(mark in found for mark in marks)


@settings(max_examples=150)
@given(
    st.text(st.sampled_from('ab1 ,;\t|"\\#\n\r\ufeff-'), max_size=40),
    st.sampled_from(["t.csv", "t.txt"]),
)
def test_any_text_is_read_or_refused_in_a_line(written, name):
    try:
        names, *rows = contents(written, name)
    except VarmatchError as error:
        assert str(error).startswith(name) and "\n" not in str(error)
    else:
        assert all(len(row) == len(names) for row in rows)


@pytest.mark.parametrize("seed", range(20))
def test_the_header_is_found_under_any_preamble(seed):
    rng = Random(seed)
    table = rng.choice([people, weather])(seed, rng.randint(3, 40))
    lines = ["", "Monthly report", "From:,2024-01-01", "# export 7", ",,,", "Region,North"]
    preamble = "".join(line + "\n" for line in rng.choices(lines, k=rng.randint(0, 8)))
    assert contents(preamble + write("t.csv", table).read_text()) == rows_of(table)


def test_a_large_file_is_sampled_evenly_without_being_read_through(monkeypatch):
    monkeypatch.setattr(delimited, "PROBED_BYTES", 0)
    notes = ["short"] * 30_000 + ["twice as long"] * 30_000
    table = read(write("t.csv", {"id": range(60_000), "note": notes}))
    monkeypatch.setattr(delimited, "cut_records", None)
    sample = table.sample(1_000)
    assert sample == table.sample(1_000)
    assert len(set(sample.column(0))) == 1_000
    assert 450 < sample.column(1).count("short") < 550
