import csv
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import pytest

import varmatch_cli as varmatch
from tests.tables import JSON, VARMATCH, lake, people, unnamed, write
from varmatch_cli.cli.output import show
from varmatch_cli.cli.views import evaluation_view

HOSTILE = [
    "[red]x[/red]",
    "\x1b[2Jcleared",
    "<script>alert(1)</script>",
    "=1+1",
    '"><img src=x>',
    "a\u202eb",
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def hostile():
    for path, seed in (("a.csv", 1), ("lake/<b>\x1b.csv", 2)):
        columns = [*list(people(seed).values())[:5], HOSTILE * 10]
        write(path, dict(zip(HOSTILE, columns, strict=True)))
    return "a.csv", path


def test_text_stays_text_in_the_terminal(cli, hostile):
    commands = [
        ("align", *hostile, "--explain"),
        ("stack", *hostile, "-o", "o.csv"),
        ("label", "a.csv"),
    ]
    for command in [
        *commands,
        *((verb, "a.csv", "--repo", "lake") for verb in ("union", "search")),
    ]:
        outcome = cli(*command)
        assert "[red]x[/red]" in outcome.out and "\\x1b[2Jcleared" in outcome.out
        assert not re.search("[\x1b\u202e]", outcome.out + outcome.err)
    assert "\x1b" not in cli("align", "a.csv", "gone\x1b.csv").err


def test_csv_output_starts_no_formula_and_json_is_exact(cli, hostile):
    rows = list(csv.DictReader(io.StringIO(cli("align", *hostile, "--format", "csv").out)))
    assert (rows[3]["left"], rows[3]["status"]) == ("'=1+1", "match")
    assert list(cli("align", *hostile, *JSON).pairs) == HOSTILE


def test_a_workbook_holds_no_formula(cli, hostile):
    cli("stack", *hostile, "-o", "out.xlsx")
    with zipfile.ZipFile("out.xlsx") as workbook:
        sheet = workbook.read("xl/worksheets/sheet1.xml")
    assert b"<t>=1+1</t>" in sheet and b"<f>" not in sheet


def test_pages_are_self_contained_and_keep_text_as_text(cli, hostile):
    cli("align", *hostile, "--report", "align.html")
    cli("union", "a.csv", "--repo", "lake", "--report", "union.html")
    cli("plot", "lake", "-o", "map.html")
    for page in map(Page, ["align.html", "union.html", "map.html"]):
        assert "svg" in page.tags and "<script>alert(1)</script>" in page.text
        assert not page.tags & {"script", "img", "link"} and not page.attributes & {"src", "href"}


def test_the_report_puts_doubts_first(cli):
    write("a.csv", unnamed(people(1)))
    write("b.csv", unnamed(people(2) | {"again": people(3)["birth_date"]}, "V"))
    matches = cli("align", "a.csv", "b.csv", "--report", "r.html", *JSON).json["matches"]
    text = Page("r.html").text
    assert "both hold dates" in text and not any(match["evidence"] for match in matches)
    places = [
        text.index(part)
        for part in ("Doubtful", "col0 = V", "Probabilities", "Confident", "female")
    ]
    assert places == sorted(places)


def test_tables_fit_80_columns(cli):
    path = write("a.csv", {name * 14: cells for name, cells in people().items()})
    assert max(map(len, cli("align", path, path).out.splitlines())) <= 80
    assert max(map(len, cli("search", path, "--repo", lake("lake")).out.splitlines())) <= 80


@pytest.mark.parametrize(("no_colour", "is_styled"), [("", True), ("1", False)])
def test_a_terminal_is_plain_under_no_color(no_colour, is_styled):
    path = write("a.csv", people())
    reader, terminal = os.openpty()
    subprocess.run(
        [*VARMATCH, "label", path],
        stdout=terminal,
        env=os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"},
        check=True,
    )
    os.close(terminal)
    assert (b"\x1b[" in os.read(reader, 1 << 16)) == is_styled
    os.close(reader)


def test_intervals_lose_only_a_leading_nought(capsys):
    measured = varmatch.Measurement("all", "text", "rank", "k=1", "m", 10.0, 0.5, 100.25, 9)
    show(varmatch.Evaluation(1, 1, [measured]), evaluation_view, "table")
    assert "10.00 [.50 100.25]" in capsys.readouterr().out


@pytest.mark.parametrize(("typed", "offered"), [("st", "stack"), ("align --val", "--values-only")])
def test_the_shell_completes_commands_and_options(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_VARMATCH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"varmatch {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [offered]


def test_bad_usage_exits_2(cli):
    usages = [
        ["align", "a.csv"],
        ["align", "a", "b", "--method", "x"],
        ["stack", "-o", "o.csv"],
        ["union", "a", "--repo", ".", "--top", "0"],
    ]
    assert [cli(*usage).code for usage in usages] == [2] * 4


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["numpy", "polars", "onnxruntime", "torch"]),
        (
            ["align", "a.csv", "a.csv"],
            ["torch", "pandas", "scipy", "varmatch_cli.learning"],
        ),
        (["union", "a.csv", "--repo", "lake"], ["torch", "pynndescent", "distributed"]),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    write("a.csv", people())
    lake("lake", each=1)
    script = (
        "import atexit, json, sys; atexit.register(lambda: print(json.dumps(list(sys.modules))));"
        "from varmatch_cli.cli.main import run; run()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    assert not set(unwanted) & set(json.loads(printed.splitlines()[-1]))
