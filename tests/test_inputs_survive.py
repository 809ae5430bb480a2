"""No output replaces an input, with or without --force."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.tables import VARMATCH, lake, people, write
from varmatch_cli.model.loading import bundled_folder

UNION = "union a.csv --repo lake --force --report"


@pytest.fixture(autouse=True)
def inputs():
    write("a.csv", people(1))
    write("b.csv", people(2))
    write("outside.csv", people(3))
    write("old.rejects.csv", people(4))
    lake("lake", each=1)
    os.symlink("../outside.csv", "lake/linked.csv")
    os.symlink("lake/people/1.csv", "link.html")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "align a.csv b.csv --force --save b.csv",
        "align a.csv b.csv --force --report ./lake/../a.csv",
        "align a.csv b.csv --force --save both.html --report both.html",
        "stack a.csv b.csv --force -o b.csv",
        "stack a.csv b.csv --force -o out.csv --save a.csv",
        "stack a.csv b.csv --force -o out.csv --save out.csv",
        "stack a.csv --force --target b.csv -o b.csv",
        "stack a.csv lake --force -o lake/weather/1.csv",
        "stack a.csv lake --force -o outside.csv",
        "stack a.csv old.rejects.csv --force --clean -o old.csv",
        f"{UNION} a.csv",
        f"{UNION} lake/weather/1.csv",
        f"{UNION} outside.csv",
        f"{UNION} link.html",
        "plot lake -o link.html",
    ],
)
def test_tables_are_kept(cli, command):
    before = contents()
    assert cli(*command.split()).refused("is one of the")
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        f"{UNION} model/config.json --model model",
        "align a.csv b.csv --force --save model/config.json --model model",
        "stack a.csv b.csv -o out.csv --force --save model/config.json --model model",
        "train lake --from model -o model --force --steps 1",
    ],
)
def test_a_model_is_kept(cli, command):
    shutil.copytree(bundled_folder(), "model")
    before = contents()
    assert cli(*command.split()).refused("model")
    assert contents() == before


def test_the_file_behind_standard_input_is_kept():
    before = contents()
    with open("a.csv") as table:
        command = [*VARMATCH, "stack", "-", "b.csv", "-o", "a.csv", "--force"]
        done = subprocess.run(command, stdin=table, capture_output=True, text=True)
    assert done.returncode == 1 and "is one of the inputs" in done.stderr
    assert contents() == before


def test_a_page_inside_the_folder_is_replaced(cli):
    Path("lake/report.html").write_text("old")
    assert cli("union", "a.csv", "--repo", "lake", "--report", "lake/report.html").code == 0
    assert "people/1.csv" in Path("lake/report.html").read_text()
