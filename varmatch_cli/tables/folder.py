"""Finding the tables under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.results import Skipped
from varmatch_cli.tables.reading import format_of, read_file
from varmatch_cli.tables.table import Sample


class Passing(Skipped):
    """A failure that the file's contents did not cause, so that it is worth trying again."""


def scan(folder: Path, skipped: list[Skipped]) -> dict[str, str]:
    """Each table file's relative path, with a stamp that changes when the file does."""
    if not folder.is_dir():
        raise VarmatchError(f"{folder}: is not a folder")
    stamps: dict[str, str] = {}
    visited: set[str] = set()
    folders, links = [""], list[str]()
    # Links wait until the real folders are done, so that a table keeps its real path.
    while folders or links:
        prefix = folders.pop() if folders else links.pop(links.index(min(links)))
        real = os.path.realpath(folder / prefix)
        if real in visited:
            continue
        visited.add(real)
        try:
            entries = list(os.scandir(real))
        except OSError as error:
            skipped.append(Skipped(prefix or ".", str(error.strerror)))
            continue
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")):  # Excel's lock files are hidden too
                continue
            try:
                if entry.is_dir():
                    (links if entry.is_symlink() else folders).append(f"{prefix}{name}/")
                elif format_of(name) and (status := entry.stat()) and entry.is_file():
                    stamps[prefix + name] = (
                        f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    )
            except OSError as error:
                if format_of(name):
                    skipped.append(Skipped(prefix + name, str(error.strerror)))
    return stamps


def size_of(stamp: str) -> int:
    return int(stamp.partition(" ")[0])


def read_tables(folder: Path, name: str) -> Iterator[tuple[str | None, Sample | Skipped]]:
    """A sample of each table of a file, with its sheet's name, or the reason there is none."""
    path = folder / name

    def failure(error: VarmatchError, sheet: str | None) -> Skipped:
        cause = str(error).removeprefix(name).lstrip(":, ")
        kind = Passing if getattr(error.__cause__, "errno", None) else Skipped
        return kind(name, f"sheet {sheet}: {cause}" if sheet else cause)

    sheets: list[str | None] = [None]
    if format_of(name) == "excel":
        from varmatch_cli.tables.excel import sheet_names

        try:
            sheets = [*sheet_names(path, name)]
        except VarmatchError as error:
            yield None, failure(error, None)
            return
    for sheet in sheets:
        try:
            yield sheet, read_file(path, name, ReadOptions(sheet=sheet)).sample()
        except VarmatchError as error:
            yield sheet, failure(error, sheet)
