"""The command that stacks the same inputs again, by a mapping from the review page."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from varmatch_cli.options import PathName
from varmatch_cli.stacking.delivery import REJECTS_SUFFIX
from varmatch_cli.stacking.sources import SHEET_MARK, Sources
from varmatch_cli.support.files import same_file
from varmatch_cli.tables.folder import scan
from varmatch_cli.tables.formats import holds_table
from varmatch_cli.tables.table import unused_name

OUTPUT_STEM = "stacked"  # for a run that named no output


@dataclass(frozen=True)
class StackCall:
    """The arguments of a run that its mapping does not record."""

    tables: Sources
    output: Path | None = None
    save: Path | None = None
    instruction_files: Sequence[Path] = ()  # its target and mappings
    clean: bool = False
    skip_unreadable: bool = False
    values_only: bool = False
    model: PathName | None = None


def command_for(call: StackCall, report: Path, labels: Sequence[str]) -> str | None:
    """Lines for a POSIX shell that lack only the mapping's path at their end.

    `labels` are those of the run's tables. Frames and a dict's keys cannot be named in a command.
    """
    given = call.tables if isinstance(call.tables, list | tuple) else [call.tables]
    paths = [os.fspath(each) for each in given if isinstance(each, str | os.PathLike)]
    if len(paths) < len(given):
        return None
    output = call.output or _unused_output()
    own_files = [output, output.with_suffix(REJECTS_SUFFIX), *call.instruction_files]
    inputs = [each for path in paths for each in _without(own_files, path)]
    switches = {
        "--all-sheets": inputs != paths and any(SHEET_MARK in label for label in labels),
        "--clean": call.clean,
        "--skip-unreadable": call.skip_unreadable,
        "--values-only": call.values_only,
        "--force": True,
    }
    values = {"--model": call.model, "--save": call.save, "--report": report}
    job = ["varmatch", "stack", *map(_not_a_flag, inputs), "-o", str(output)]
    options = [flag for flag, is_on in switches.items() if is_on]
    for flag, value in values.items():
        if value is not None:
            options += [flag, os.fspath(value)]
    # The inputs stay as they were given, because the source column holds them.
    lines = [shlex.join(job), shlex.join(options), "--mapping"]
    return f"cd {shlex.quote(os.getcwd())} &&\n" + " \\\n  ".join(lines)


def _unused_output() -> Path:
    taken = {path.name.partition(".")[0].casefold() for path in Path().iterdir()}
    return Path(f"{unused_name(OUTPUT_STEM, taken)}.csv")


def _without(own_files: Sequence[Path], path: str) -> list[str]:
    """A folder that holds the run's target or output is given file by file, without them."""
    folder = Path(path).resolve()
    inside = [each for each in own_files if folder in each.resolve().parents]
    tables = [each for each in inside if each.suffix.lower() != ".json" or holds_table(each)]
    if not tables:
        return [path]
    files = [os.path.join(path, name) for name in sorted(scan(folder, []))]
    return [file for file in files if not any(same_file(file, table) for table in tables)]


def _not_a_flag(path: str) -> str:
    return os.path.join(".", path) if path.startswith("-") and path != "-" else path
