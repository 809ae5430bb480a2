"""From what the user gave, such as folders, workbooks and frames, to a list of open tables."""

import os
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.results import Skipped
from varmatch_cli.stacking.headers import header_key
from varmatch_cli.stacking.mapping import Mapping
from varmatch_cli.tables.folder import scan
from varmatch_cli.tables.reading import Source, path_of, read_each, read_file, sheets_of
from varmatch_cli.tables.sibling_files import may_be_one_row
from varmatch_cli.tables.table import EmptyFileError, Table, cause_of

type Sources = Source | Sequence[Source] | Iterator[Source] | dict[str, Source]

SHEET_MARK = ", sheet "  # in a label, between the workbook and one of its several sheets


@dataclass(frozen=True)
class Listed:
    """A file or frame to read."""

    source: Source
    label: str
    options: ReadOptions  # those that the user gave
    all_sheets: bool
    sheet: str | None = None


@dataclass(frozen=True)
class Opened:
    table: Table
    options: ReadOptions  # those that a mapping must record to read it again


@dataclass
class Intake:
    """The inputs of one run, and what became of those that give no rows."""

    skip_unreadable: bool
    opened: list[Opened] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    without_rows: list[str] = field(default_factory=list)
    lone_lines: list[Table] = field(default_factory=list)  # whose header may be their only row

    def note_rowless(self, mapping: Mapping) -> None:
        """A header that another file or the mapping has too is beyond doubt."""
        rowless = [each.table for each in self.opened if not each.table.has_rows]
        self.without_rows += [table.label for table in rowless]
        if doubtful := list(filter(may_be_one_row, rowless)):
            headers = Counter(header_key(each.table.names) for each in self.opened)
            headers.update(header_key(layout.header) for layout in mapping.layouts.values())
            self.lone_lines = [each for each in doubtful if headers[header_key(each.names)] == 1]

    def fail(self, label: str, error: VarmatchError) -> None:
        if isinstance(error, EmptyFileError):
            self.without_rows.append(label)
        elif self.skip_unreadable:
            self.skipped.append(Skipped(label, cause_of(error, label)))
        else:
            raise error


def list_sources(
    sources: Sources,
    options: tuple[ReadOptions, ReadOptions],
    all_sheets: bool,
    not_tables: Collection[Path],
    intake: Intake,
) -> list[Listed]:
    """Every file and frame, in order. The options are for the first input, and for the others."""
    if isinstance(sources, dict):
        given = [(str(key), source) for key, source in sources.items()]
    else:
        several: Any = sources if _is_several(sources) else [sources]
        given = [(_label(source, number), source) for number, source in enumerate(several, 1)]
    if not given:
        raise VarmatchError("stacking needs a table, a folder, or a list or dict of them")
    listed = []
    for number, (label, source) in enumerate(given):
        chosen = options[min(number, 1)]
        if (folder := path_of(source)) and folder.is_dir():
            for name in _table_files(folder, not_tables, intake):
                listed.append(Listed(folder / name, os.path.join(label, name), chosen, True))
        else:
            listed.append(Listed(source, label, chosen, all_sheets or len(given) == 1))
    return listed


def open_sources(listed: Sequence[Listed], mapping: Mapping, intake: Intake) -> None:
    sheets = [sheet for each in listed for sheet in _sheets(each, mapping, intake)]
    recorded = _RecordedReadings(mapping)
    chosen = [recorded.options_for(each) for each in sheets]
    tables = read_each(
        [each.source for each in sheets],
        [
            _over(options, ReadOptions(sheet=each.sheet))
            for each, options in zip(sheets, chosen, strict=True)
        ],
        [each.label for each in sheets],
    )
    for each, options, table in zip(sheets, chosen, tables, strict=True):
        if isinstance(table, VarmatchError):
            intake.fail(each.label, table)
        elif not intake.skip_unreadable or _reads_to_its_end(table, intake):
            intake.opened.append(Opened(table, options))


def _is_several(sources: Sources) -> bool:
    is_stream = hasattr(sources, "__arrow_c_stream__")  # which may be an iterator of batches
    return isinstance(sources, list | tuple | Iterator) and not is_stream


def _label(source: Source, number: int) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"DataFrame {number}"


def _table_files(folder: Path, not_tables: Collection[Path], intake: Intake) -> list[str]:
    failures: list[Skipped] = []
    names = sorted(scan(folder, failures))
    for failure in failures:
        label = str(folder / failure.path)
        intake.fail(label, VarmatchError(f"{label}: {failure.cause}"))
    others = {os.path.realpath(path) for path in not_tables}
    if others:
        names = [name for name in names if os.path.realpath(folder / name) not in others]
    if not names:
        raise VarmatchError(f"{folder}: holds no table")
    return names


def _sheets(listed: Listed, mapping: Mapping, intake: Intake) -> list[Listed]:
    """A workbook as the sheets to read of it, and anything else as it is."""
    path = path_of(listed.source)
    recorded = {layout.reading.sheet for layout in mapping.layouts.values()} - {None}
    if path is None or listed.options.sheet is not None or not (listed.all_sheets or recorded):
        return [listed]
    try:
        sheets = sheets_of(path)
    except VarmatchError as error:
        intake.fail(listed.label, error)
        return []
    if chosen := [sheet for sheet in sheets if sheet in recorded]:
        return [replace(listed, options=replace(listed.options, sheet=chosen[0]))]
    if len(sheets) < 2 or not listed.all_sheets:
        return [listed]
    return [
        replace(listed, label=f"{listed.label}{SHEET_MARK}{sheet}", sheet=sheet) for sheet in sheets
    ]


def _reads_to_its_end(table: Table, intake: Intake) -> bool:
    """A file can only be skipped whole if its fault is known before any row is written."""
    try:
        deque(table.frames(), maxlen=0)
    except VarmatchError as error:
        intake.fail(table.label, error)
        return False
    return True


def _over(options: ReadOptions, below: ReadOptions) -> ReadOptions:
    """The options, with those that they leave open taken from below."""
    return replace(below, **{key: v for key, v in vars(options).items() if v is not None})


class _RecordedReadings:
    """A layout is known by its header, which can only be seen under the layout's options."""

    def __init__(self, mapping: Mapping) -> None:
        self._by_file: dict[str, ReadOptions] = {}
        self._headers: dict[ReadOptions, set[tuple[str, ...]]] = {}
        for layout in mapping.layouts.values():
            for file in layout.files:
                reading = layout.reading_by_file.get(file, layout.reading)
                self._by_file[os.path.abspath(file)] = replace(reading, sheet=None)
            reading = replace(layout.reading, sheet=None)
            self._headers.setdefault(reading, set()).add(header_key(layout.header))

    def options_for(self, listed: Listed) -> ReadOptions:
        if (reading := self._by_file.get(os.path.abspath(listed.label))) is not None:
            return _over(listed.options, reading)
        path = path_of(listed.source)
        if path and path.is_file() and self._headers.keys() - {ReadOptions()}:
            for reading in self._fitting(listed, path):
                return _over(listed.options, reading)
        is_shared = len(self._headers) == 1
        return _over(listed.options, next(iter(self._headers)) if is_shared else ReadOptions())

    def _fitting(self, listed: Listed, path: Path) -> Iterator[ReadOptions]:
        known = set[tuple[str, ...]]().union(*self._headers.values())
        trials = [each for each in self._headers.items() if each[0] != ReadOptions()]
        with_header = [each for each in trials if each[0].header is not False]
        without = [each for each in trials if each[0].header is False]
        # Without a header only the width must fit, so those options are tried last.
        for reading, headers in [*with_header, (ReadOptions(), known), *without]:
            options = _over(_over(listed.options, reading), ReadOptions(sheet=listed.sheet))
            with suppress(VarmatchError):
                if header_key(read_file(path, listed.label, options).names) in headers:
                    yield reading
