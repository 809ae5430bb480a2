"""Finding the tables under a folder."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.results import Skipped
from varmatch_cli.tables.formats import FORMATS, holds_table, suffix_of
from varmatch_cli.tables.reading import FileReader
from varmatch_cli.tables.table import Sample, cause_of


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
            skipped.append(Passing(prefix or ".", str(error.strerror)))
            continue
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")):  # Excel's lock files are hidden too
                continue
            suffix = suffix_of(name)
            try:
                if entry.is_dir():
                    (links if entry.is_symlink() else folders).append(f"{prefix}{name}/")
                elif _is_table(entry, suffix):
                    status = entry.stat()
                    stamps[prefix + name] = (
                        f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    )
            except OSError as error:
                skipped.append(Passing(prefix + name, str(error.strerror)))
    return stamps


def size_of(stamp: str) -> int:
    return int(stamp.partition(" ")[0])


def _is_table(entry: os.DirEntry[str], suffix: str) -> bool:
    """Most `.json` files are settings, and most archives hold several files."""
    if suffix in FORMATS and suffix != ".json":
        return stat.S_ISREG(entry.stat().st_mode)
    may_be_one = suffix == ".json" or entry.name.lower().endswith(".zip")
    return may_be_one and entry.is_file() and holds_table(Path(entry.path))


def read_tables(folder: Path, name: str) -> Iterator[tuple[str | None, Sample | Skipped]]:
    """A sample of each table of a file, with its sheet's name, or the reason there is none."""
    path = folder / name
    reader = FileReader()
    sheets: list[str | None] = []
    # No file may stop the others, whatever a parser makes of it.
    try:
        sheets = reader.sheets(path, name)
    except Exception as error:
        yield None, _failure(name, None, error)
    for sheet in sheets:
        try:
            yield sheet, reader.read(path, name, ReadOptions(sheet=sheet)).sample()
        except Exception as error:
            yield sheet, _failure(name, sheet, error)


def _failure(name: str, sheet: str | None, error: Exception) -> Skipped:
    cause = cause_of(error, name)
    origin = error.__cause__
    may_pass = isinstance(origin, MemoryError) or getattr(origin, "errno", None)
    return (Passing if may_pass else Skipped)(name, f"sheet {sheet}: {cause}" if sheet else cause)
