import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

import varmatch_cli as varmatch
from tests.tables import ROOT
from varmatch_cli.cli.main import app

PAGES = [ROOT / "README.md", ROOT / "pretrained" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(group, prefix="varmatch"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_the_reference_has_every_command_and_option():
    shared, *sections = page("commands.md").split("\n## `")
    for name, command in commands(get_command(app)):
        [section] = [section for section in sections if section.startswith(f"{name} ")]
        flags = {
            flag for p in command.params for flag in p.opts + p.secondary_opts if flag[0] == "-"
        }
        assert flags <= set(re.findall(r"--?[a-z][a-z-]*", shared + section)), name


@pytest.mark.usefixtures("examples")
def test_the_api_page_has_every_name_and_its_example_runs(capsys):
    text = page("api.md")
    assert all(
        re.search(rf"`{name}\b", text) and getattr(varmatch, name) for name in varmatch.__all__
    )
    exec(re.search("```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert "sales/2024.csv" in capsys.readouterr().out


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("path", [ROOT / "README.md", ROOT / "docs" / "walkthrough.md"])
def test_transcripts_are_real(cli, path):
    def without_probabilities(text):
        return re.sub(r"\b[01]\.\d\d\b", "p", text).split()

    steps = re.findall(
        r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", path.read_text(encoding="utf-8"), re.MULTILINE
    )
    assert steps
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        if program == "varmatch":
            outcome = cli(*arguments)
            printed = outcome.err + outcome.out
        else:
            printed = subprocess.check_output(command, shell=True, text=True)
        assert without_probabilities(printed) == without_probabilities(shown), command


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8"))
    assert [link for link in links if not Path(path.parent, link).exists()] == []
