"""A table as a stream of polars frames, and a uniform sample of its rows."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, count, filterfalse, islice
from operator import attrgetter, itemgetter

import numpy as np
import polars as pl

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.lexicon.spellings import LEVEL_WORDS, MISSING
from varmatch_cli.options import ReadOptions
from varmatch_cli.support.arrays import Array, scramble

type Row = Sequence[str]
type NumberedRow = tuple[int, Row]  # with the line on which it starts
type LaterRow = Callable[[], Row]  # most rows that a sample draws give way to others, unparsed

MAX_COLUMNS = 5_000
CHUNK_CELLS = 400_000  # a few megabytes, which repays the cost of a call to polars
CHUNKS_AHEAD = 2
SAMPLE_ROWS = 5_000
SAMPLE_CELLS = 4_000_000

# A panic in polars is no Exception.
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

log = logging.getLogger("varmatch")


class EmptyFileError(VarmatchError):
    """A file that is readable, but has neither names nor rows."""


class RowError(Exception):
    """A row that a chunk cannot parse. The table, which counts its rows, says which it is."""

    def __init__(self, position: int, line: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position
        self.line = line


@dataclass
class Remarks:
    """What the reader assumed and left out. Some of it shows only in a pass over the rows."""

    notes: list[str] = field(default_factory=list)
    left_out: set[int] = field(default_factory=set)  # lines that are neither header nor data
    logged: int | None = None  # how many notes the user has seen; None if they are to see none

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def log_new_notes(self, label: str) -> None:
        if self.logged is not None and self.notes[self.logged :]:
            log.info("%s: %s", label, "; ".join(self.notes[self.logged :]))
            self.logged = len(self.notes)


@dataclass(frozen=True)
class FirstRow:
    """The row that may be a header, for comparing a file with its siblings."""

    cells: Row
    line: int
    odds: float  # log-odds that it is one; infinite if the user said
    next_cells: Row


@dataclass(frozen=True)
class Chunk:
    """Consecutive data rows, which are parsed only as far as they are asked for."""

    size: int
    rows: Callable[[Sequence[int]], Sequence[Row | LaterRow]]  # as text, with "" for null
    frame: Callable[[pl.Schema], pl.DataFrame]  # all of them; each column text or its own type


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, each as wide as its names."""

    names: list[str]
    rows: Sequence[Row]

    def column(self, position: int) -> list[str]:
        return [row[position] for row in self.rows]

    def distinct(self, position: int, most: int) -> list[str]:
        """The first few of a column's values, each once, without the missing ones."""
        values: list[str] = []
        seen: set[str] = set()
        cells = map(str.strip, map(itemgetter(position), self.rows))
        for cell in filterfalse(seen.__contains__, cells):
            if len(values) == most:
                break
            seen.add(cell)
            if cell.lower() not in MISSING or cell == "NA" or cell.lower() in LEVEL_WORDS:
                values.append(cell)
        return values


@dataclass(frozen=True)
class Table:
    """An opened input. Each pass reads the file again, so that many tables can wait at no cost."""

    label: str
    names: list[str]
    chunks: Callable[[], Iterator[Chunk]]
    has_rows: bool
    dtypes: Sequence[pl.DataType] | None = None  # None if every column is text
    remarks: Remarks = field(default_factory=Remarks)
    options: ReadOptions = ReadOptions()  # with which the file is read this way again
    sheet: str | None = None
    first_row: FirstRow | None = None  # None if the format names its columns
    draw: Callable[[int], list[Row] | None] | None = None  # samples without a pass, if it can

    def __post_init__(self) -> None:
        check_width(self.label, len(self.names))

    @property
    def has_header(self) -> bool:
        return self.first_row is None or self.first_row.odds > 0

    @property
    def schema(self) -> pl.Schema:
        return keyed_schema(self.dtypes or [pl.String()] * len(self.names))

    def frames(self, types: Mapping[str, pl.DataType] | None = None) -> Iterator[pl.DataFrame]:
        """Every data row, a bounded number at a time, with `column_key`s for names.

        `types` overrules the schema, by key. A column asked for as text comes as it was written.
        """
        parsed = self.schema
        casts = pl.Schema()
        for key, dtype in (types or {}).items():
            if dtype != parsed[key]:
                (parsed if dtype == pl.String else casts)[key] = dtype
        seen = 0
        with refusing_unreadable(self.label):
            try:
                for frame in _parsed_ahead(filter(attrgetter("size"), self.chunks()), parsed):
                    seen += frame.height
                    yield frame.cast(casts) if casts else frame
            except RowError as error:
                where = f"data row {seen + error.position + 1} (line {error.line})"
                raise VarmatchError(f"{self.label}, {where}: {error}") from error
        self.remarks.log_new_notes(self.label)

    def sample(self, most_rows: int = SAMPLE_ROWS) -> Sample:
        """A uniform draw of the rows, the same on every run, without those that are empty."""
        limit = min(most_rows, SAMPLE_CELLS // len(self.names))
        with refusing_unreadable(self.label):
            rows = (self.draw and self.draw(limit)) or self._draw_in_a_pass(limit)
        self.remarks.log_new_notes(self.label)
        return Sample(self.names, list(filter(any, rows)))

    def _draw_in_a_pass(self, limit: int) -> list[Row]:
        """Keep the rows whose positions hash lowest."""
        rows: list[Row | LaterRow] = []
        ranks = np.empty(0, np.uint64)
        seen = 0
        for chunk in self.chunks():
            ranks = np.concatenate([ranks, scramble(np.arange(seen, seen + chunk.size))])
            seen += chunk.size
            kept = _lowest(ranks, limit)
            fresh = chunk.rows(np.flatnonzero(kept[len(rows) :]).tolist())
            rows = [*compress(rows, kept[: len(rows)].tolist()), *fresh]
            ranks = ranks[kept]
        return list(map(parsed_row, rows))


def _parsed_ahead(chunks: Iterator[Chunk], schema: pl.Schema) -> Iterator[pl.DataFrame]:
    """Later chunks are parsed on other threads, so that no core waits. Most files have none."""
    for first in islice(chunks, 1):
        yield first.frame(schema)
    coming: deque[Future[pl.DataFrame]] = deque()
    with ThreadPoolExecutor(CHUNKS_AHEAD) as background:
        for chunk in chunks:
            coming.append(background.submit(chunk.frame, schema))
            if len(coming) > CHUNKS_AHEAD:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


def parsed_row(row: Row | LaterRow) -> Row:
    return row() if callable(row) else row


def _lowest(ranks: Array, limit: int) -> Array:
    if len(ranks) <= limit:
        return np.ones(len(ranks), bool)
    return np.asarray(ranks < np.partition(ranks, limit)[limit])


@contextmanager
def refusing_unreadable(label: str) -> Iterator[None]:
    """Turn what the system or polars says of a file into one line that names it."""
    try:
        yield
    except (*POLARS_ERRORS, OSError) as error:
        cause = getattr(error, "strerror", None) or one_line(error)
        raise VarmatchError(f"{label}: {cause}") from error
    except RecursionError as error:
        raise VarmatchError(f"{label}: has a value that is nested too deeply") from error
    except MemoryError as error:
        raise VarmatchError(f"{label}: there is not enough memory to read it") from error


def cause_of(error: Exception, label: str) -> str:
    """An error's message, without the file's name that opens it."""
    return str(error).removeprefix(label).lstrip(":, ")


def column_key(position: int) -> str:
    """A column's name inside frames. polars would take a user's `*` or `^a$` for a pattern."""
    return str(position)


def keyed_schema(dtypes: Sequence[pl.DataType]) -> pl.Schema:
    return pl.Schema({column_key(position): dtype for position, dtype in enumerate(dtypes)})


def shared_type(columns: Sequence[tuple[Table, str]]) -> pl.DataType:
    """The type in which these columns, each a table and a key, can be stacked."""
    owned = [
        (table.dtypes[int(key)] if table.dtypes else pl.String(), table) for table, key in columns
    ]
    dtypes = {dtype for dtype, _ in owned if dtype != pl.Null}
    # A sheet has one kind of number and one of date, though its cells may all happen to be whole.
    for whole, general in ((pl.Int64(), pl.Float64()), (pl.Date(), pl.Datetime("us"))):
        if general in dtypes and all(table.sheet for dtype, table in owned if dtype == whole):
            dtypes.discard(whole)
    return dtypes.pop() if len(dtypes) == 1 else pl.String()


def chunk_rows(width: int) -> int:
    return max(1, CHUNK_CELLS // max(1, width))


def check_width(label: str, width: int) -> None:
    if not width:
        raise EmptyFileError(f"{label}: is empty")
    if width > MAX_COLUMNS:
        raise VarmatchError(f"{label}: has {width:,} columns; the limit is {MAX_COLUMNS:,}")


def unused_name(name: str, taken: set[str], first_number: int = 2) -> str:
    numbered = (f"{name}_{number}" for number in count(first_number))
    return next(filterfalse(taken.__contains__, chain([name], numbered)))


def distinct_names(header: Row) -> list[str]:
    """Name blank columns by position, and number repeats without taking another's name."""
    written = [cell.strip() for cell in header]
    taken = set(written)
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, name in enumerate(written, 1):
        if not name or name in names:
            stem = name or f"column_{position}"
            repeats[stem] += 1
            name = unused_name(stem, taken, first_number=repeats[stem] + 1)
            taken.add(name)
        names[name] = None
    return list(names)
