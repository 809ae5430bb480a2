"""Opening any source as a Table."""

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.support.forks import refuse_if_forked
from varmatch_cli.support.progress import track
from varmatch_cli.tables.delimited import read_delimited
from varmatch_cli.tables.formats import FORMATS, find_format, inner_name, suffix_of
from varmatch_cli.tables.frames import read_lazy, read_pandas, read_polars
from varmatch_cli.tables.parquet import read_parquet
from varmatch_cli.tables.sibling_files import settled_options, with_equal_parts
from varmatch_cli.tables.storage import Stored
from varmatch_cli.tables.table import EmptyFileError, Table, log, refusing_unreadable
from varmatch_cli.tables.text import TextFile

if TYPE_CHECKING:
    import pandas as pd

    from varmatch_cli.tables.excel import Workbooks


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...


type Source = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pd.DataFrame | ArrowStream

STANDARD_INPUT = "-"
FEW_TABLES = 4


def path_of(source: Source) -> Path | None:
    is_path = isinstance(source, str | os.PathLike) and source != STANDARD_INPUT
    return Path(source) if is_path else None  # type: ignore[arg-type]


def read(source: Source, options: ReadOptions | None = None) -> Table:
    """Open a path, standard input or a frame, and log what had to be assumed."""
    return read_all([source], [options])[0]


def read_all(sources: Sequence[Source], options: Sequence[ReadOptions | None]) -> list[Table]:
    """As `read_each`, but raise the first error."""
    opened = _open_together(sources, options, [None] * len(sources))
    for table in opened:
        if isinstance(table, VarmatchError):
            raise table
    return _log_notes(opened)


def read_each(
    sources: Sequence[Source],
    options: Sequence[ReadOptions | None],
    labels: Sequence[str | None] | None = None,
) -> list[Table | VarmatchError]:
    """Open the inputs of one run. One that cannot be opened gives its error in its place."""
    opened = _open_together(sources, options, labels or [None] * len(sources))
    _log_notes(opened)
    return opened


def read_file(path: Path, label: str, options: ReadOptions) -> Table:
    """Open one file by itself, and log nothing."""
    return FileReader().read(path, label, options)


def sheets_of(path: Path) -> list[str | None]:
    return FileReader().sheets(path, str(path))


class FileReader:
    """Opens files, and a workbook only once for all its sheets."""

    def __init__(self, keeps_rows: bool = True) -> None:
        """`keeps_rows`: whether a small file's table may hold its rows, as a few tables can."""
        refuse_if_forked()
        self._keeps_rows = keeps_rows
        self._format = lru_cache(1)(find_format)  # asked again for each sheet

    @cached_property
    def _workbooks(self) -> Workbooks:
        from varmatch_cli.tables.excel import Workbooks

        return Workbooks()

    def sheets(self, path: Path, label: str) -> list[str | None]:
        """The visible sheets of a workbook. Any other file is one table, without a sheet."""
        with refusing_unreadable(label):
            suffix = suffix_of(inner_name(path))
            if FORMATS.get(suffix) != "excel":
                return [None]
            stored = Stored.at(path, label)
            is_workbook = stored.size > 0 and self._format(stored, suffix) == "excel"
            return [*self._workbooks.sheet_names(stored)] if is_workbook else [None]

    def read(self, path: Path, label: str, options: ReadOptions) -> Table:
        with refusing_unreadable(label):
            return self.read_stored(Stored.at(path, label), options)

    def read_stored(self, stored: Stored, options: ReadOptions) -> Table:
        if options.header_row is not None and options.header_row < 1:
            raise VarmatchError(f"{stored.label}: the header's row is counted from 1")
        if stored.size == 0:
            raise EmptyFileError(f"{stored.label}: is empty")
        with refusing_unreadable(stored.label):
            suffix = suffix_of(inner_name(stored.path)) if stored.path else ""
            form = self._format(stored, suffix)
            if form == "excel":
                return self._workbooks.read(stored, options)
            if form == "parquet":
                return read_parquet(stored)
            text = TextFile.open(stored, options.encoding)
            if form == "delimited":
                return read_delimited(text, options, suffix not in FORMATS, self._keeps_rows)
            if form == "json":
                from varmatch_cli.tables.json_records import read_json

                return replace(read_json(text), options=options)
            from varmatch_cli.tables.arff_rows import read_arff

            return replace(read_arff(text), options=options)


def _open_together(
    sources: Sequence[Source], options: Sequence[ReadOptions | None], labels: Sequence[str | None]
) -> list[Table | VarmatchError]:
    if sum(isinstance(source, str) and source == STANDARD_INPUT for source in sources) > 1:
        raise VarmatchError("standard input can be only one of the tables")
    reader = FileReader(keeps_rows=len(sources) <= FEW_TABLES)
    openers: dict[int, Callable[[ReadOptions], Table]] = {}
    tables: dict[int, Table] = {}
    errors: dict[int, VarmatchError] = {}
    for number in track(range(len(sources)), "opening files", len(sources)):
        try:
            openers[number] = _opener(sources[number], labels[number], reader)
            tables[number] = openers[number](options[number] or ReadOptions())
        except VarmatchError as error:
            error.__traceback__ = None  # its frames hold the file's rows
            errors[number] = error
    for number, settled in zip(tables, settled_options(list(tables.values())), strict=True):
        if settled:
            tables[number] = openers[number](settled)
            verdict = "names the columns" if tables[number].has_header else "is data"
            tables[number].remarks.note(f"its first row {verdict}, judging by the other files")
    tables = dict(zip(tables, with_equal_parts(list(tables.values())), strict=True))
    return [tables.get(number) or errors[number] for number in range(len(sources))]


def _opener(
    source: Source, label: str | None, reader: FileReader
) -> Callable[[ReadOptions], Table]:
    """A file may be opened again with other options, but a pipe is copied only once."""
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        with refusing_unreadable(label or name):
            return partial(reader.read_stored, _stored(name, label or name))
    with refusing_unreadable(label or "DataFrame"):
        table = _read_frame(source, label or "DataFrame")
    return lambda _: table


def _stored(name: str, label: str) -> Stored:
    if name == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.closed:
            raise VarmatchError(f"{label}: standard input is closed")
        return Stored.copy_of(sys.stdin.buffer, label)
    path = Path(name)
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise VarmatchError(f"{label}: is a folder, not a table")
    if stat.S_ISFIFO(mode):
        with path.open("rb") as pipe:
            return Stored.copy_of(pipe, label)
    return Stored.at(path, label)


def _read_frame(source: object, label: str) -> Table:
    if isinstance(source, pl.DataFrame):
        return read_polars(source, label)
    if isinstance(source, pl.LazyFrame):
        return read_lazy(source, label)
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        return read_pandas(source, label)
    if hasattr(source, "__arrow_c_stream__"):  # which may be readable only once
        return read_polars(pl.DataFrame(source), label)
    raise TypeError(f"expected a path, a frame or an Arrow stream, not {type(source).__name__}")


def _log_notes(opened: Sequence[Table | VarmatchError]) -> list[Table]:
    """One line for all the tables of which the same is to be said. Returns the tables."""
    tables = [table for table in opened if isinstance(table, Table)]
    labels: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for table in tables:
        labels["; ".join(table.remarks.notes)][table.label] = None
        table.remarks.logged = len(table.remarks.notes)
    for notes, (first, *others) in labels.items():
        if notes and others:
            rest = others[0] if len(others) == 1 else f"{len(others):,} others"
            log.info("%s and %s: %s", first, rest, notes)
        elif notes:
            log.info("%s: %s", first, notes)
    return tables
