"""Opening any source as a Table."""

import logging
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias, Union

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.delimited import read_delimited
from varmatch_cli.tables.frames import read_pandas, read_parquet, read_polars
from varmatch_cli.tables.records import read_arff, read_json_lines
from varmatch_cli.tables.table import Table
from varmatch_cli.tables.text import TextFile

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = Union[str, os.PathLike[str], pl.DataFrame, "pd.DataFrame"]

STANDARD_INPUT = "-"
FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "excel"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
    ".arff": "arff",
}

log = logging.getLogger("varmatch")


def format_of(name: str) -> str | None:
    return FORMATS.get(os.path.splitext(name.lower().removesuffix(".gz"))[1])


def path_of(source: Source) -> Path | None:
    is_path = isinstance(source, str | os.PathLike) and source != STANDARD_INPUT
    return Path(source) if is_path else None  # type: ignore[arg-type]


def read(source: Source, options: ReadOptions | None = None) -> Table:
    """Open a path, standard input or a frame, and log what had to be assumed."""
    if isinstance(source, str | os.PathLike):
        table = _read_named(os.fspath(source), options or ReadOptions())
    elif isinstance(source, pl.DataFrame):
        table = read_polars(source, "DataFrame")
    elif (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        table = read_pandas(source, "DataFrame")
    else:
        raise TypeError(f"expected a path or a DataFrame, not {type(source).__name__}")
    if table.notes:
        log.info("%s: %s", table.label, "; ".join(table.notes))
    return table


def read_all(sources: Sequence[Source], options: Sequence[ReadOptions | None]) -> list[Table]:
    if sum(isinstance(source, str) and source == STANDARD_INPUT for source in sources) > 1:
        raise VarmatchError("standard input can be only one of the tables")
    return [read(source, each) for source, each in zip(sources, options, strict=True)]


def read_each(
    sources: Sequence[Source],
    options: Sequence[ReadOptions | None],
    labels: Sequence[str | None] | None = None,
) -> list[Table | VarmatchError]:
    """Open the inputs of one run. One that cannot be opened gives its error in its place."""
    opened: list[Table | VarmatchError] = []
    for source, each, label in zip(sources, options, labels or [None] * len(sources), strict=True):
        try:
            table = read(source, each)
            object.__setattr__(table, "label", label or table.label)
            opened.append(table)
        except VarmatchError as error:
            opened.append(error)
    return opened


def sheets_of(path: Path) -> list[str | None]:
    """The visible sheets of a workbook. Any other file is one table, without a sheet."""
    if format_of(path.name) != "excel":
        return [None]
    from varmatch_cli.tables.excel import sheet_names

    return [*sheet_names(path, str(path))]


def read_file(path: Path, label: str, options: ReadOptions) -> Table:
    kind = "json lines" if path.suffix.lower() == ".json" else format_of(path.name)
    if kind == "parquet":
        return read_parquet(path, label)
    if kind == "excel":
        from varmatch_cli.tables.excel import read_excel

        return read_excel(path, label, options)
    text = TextFile.open(path, label, options.encoding)
    if kind == "json lines":
        return read_json_lines(text)
    if kind == "arff":
        return read_arff(text)
    if options.separator is not None and (
        len(options.separator) != 1 or options.separator in '"\r\n'
    ):
        raise VarmatchError(f"{label}: a separator is one character, not {options.separator!r}")
    return read_delimited(text, options)


def _read_named(name: str, options: ReadOptions) -> Table:
    if name == STANDARD_INPUT:
        return _read_stream(sys.stdin.buffer, name, options)
    path = Path(name)
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise VarmatchError(f"{name}: is a folder, not a table")
        if stat.S_ISFIFO(mode):
            with path.open("rb") as pipe:
                return _read_stream(pipe, name, options)
    except OSError as error:
        raise VarmatchError(f"{name}: {error.strerror}") from error
    return read_file(path, name, options)


def _read_stream(stream: IO[bytes], label: str, options: ReadOptions) -> Table:
    """A table is read more than once, so a pipe is copied to a file that lives as long as it."""
    with tempfile.NamedTemporaryFile(delete=False) as copy:
        shutil.copyfileobj(stream, copy)
    try:
        table = read_file(Path(copy.name), label, options)
    except BaseException:
        os.unlink(copy.name)
        raise
    weakref.finalize(table, os.unlink, copy.name)
    return table
