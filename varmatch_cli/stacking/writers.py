"""Writing a stream of frames as CSV, Parquet or a workbook."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from queue import Empty, Full, Queue

import polars as pl
from polars.io.plugins import register_io_source

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.tables.as_text import as_text
from varmatch_cli.tables.table import POLARS_ERRORS, chunk_rows, column_key, keyed_schema

type Writer = Callable[[Path, pl.Schema, Iterable[pl.DataFrame]], None]

FRAMES_WAITING = 2
ROW_GROUP_CHUNKS = 3  # readers like large row groups, but each is built in memory
POLL_SECONDS = 0.1
FLUSH_SECONDS = 0.3


def write_table(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    """Write frames whose columns have the schema's order and types, under the schema's names.

    The frames are made on this thread, where signals arrive, while another writes them.
    """
    write = _writer_for(path)
    waiting: Queue[pl.DataFrame | None] = Queue(FRAMES_WAITING)
    stopped = threading.Event()

    def handed_over() -> Iterator[pl.DataFrame]:
        while not stopped.is_set():
            with suppress(Empty):
                if (frame := waiting.get(timeout=POLL_SECONDS)) is None:
                    return
                yield frame

    with ThreadPoolExecutor(2) as background, ExitStack() as ending:
        ending.callback(stopped.set)
        writing = background.submit(write, path, schema, handed_over())
        flushing = background.submit(_flush_during, writing, path)
        for frame in chain(_regrouped(frames), [None]):
            if not _hand_over(frame, waiting, writing):
                break
        try:
            writing.result()
        except POLARS_ERRORS as error:  # such as a full disk
            raise OSError(one_line(error)) from error
        flushing.result()


def check_format(output: Path) -> None:
    _writer_for(output)


def keeps_types(output: Path) -> bool:
    return _writer_for(output) is not _write_csv


def _writer_for(output: Path) -> Writer:
    writers = {
        ".csv": _write_csv,
        ".tsv": _write_csv,
        ".parquet": _write_parquet,
        ".xlsx": _write_workbook,
    }
    if output.suffix.lower() not in writers:
        raise VarmatchError(f"{output}: the output's name must end in one of {', '.join(writers)}")
    return writers[output.suffix.lower()]


def _flush_during(writing: Future[None], path: Path) -> None:
    """A finished output is forced to disk. Starting early spares most of that wait."""
    while not wait([writing], FLUSH_SECONDS).done:
        with suppress(FileNotFoundError, PermissionError), path.open("rb+") as file:
            os.fsync(file.fileno())


def _hand_over(
    frame: pl.DataFrame | None, waiting: Queue[pl.DataFrame | None], writing: Future[None]
) -> bool:
    """False if the writer has failed, and will take no more."""
    while not writing.done():
        with suppress(Full):
            waiting.put(frame, timeout=POLL_SECONDS)
            return True
    return False


def _regrouped(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Under `column_key`s, with small frames joined, since each write has a fixed cost."""
    group: list[pl.DataFrame] = []
    rows = 0
    for frame in frames:
        keyed = frame.clone()
        keyed.columns = [column_key(position) for position in range(frame.width)]
        group.append(keyed)
        rows += frame.height
        if 2 * rows >= chunk_rows(frame.width):
            yield pl.concat(group)
            group = []
            rows = 0
    if group:
        yield pl.concat(group)


def _write_csv(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    gaps_alike = pl.when(pl.all() != "").then(pl.all())  # polars would quote empty text
    with path.open("wb", buffering=0) as file:
        pl.DataFrame(schema=dict.fromkeys(schema, pl.String)).write_csv(file, separator=separator)
        for frame in frames:  # one at a time, so that a slow disk holds up the reading
            text = as_text(frame).lazy().select(gaps_alike)
            text.sink_csv(file, separator=separator, include_header=False)


def _write_parquet(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    keyed = keyed_schema(schema.dtypes())
    stream = register_io_source(lambda *_pushed_down: iter(frames), schema=keyed)
    named = stream.rename(dict(zip(keyed, schema, strict=True)))
    row_group_size = ROW_GROUP_CHUNKS * chunk_rows(len(schema))
    named.sink_parquet(path, compression="snappy", row_group_size=row_group_size)


def _write_workbook(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    from varmatch_cli.stacking.workbook_writer import write_workbook

    write_workbook(path, schema, frames)
