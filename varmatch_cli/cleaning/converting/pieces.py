"""Cutting and gathering files' rows into batches of a size that is worth a call to polars."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from varmatch_cli.cleaning.converting.columnwise import CleanFrame
from varmatch_cli.cleaning.converting.margins import find_margins
from varmatch_cli.tables.as_text import as_text

# Fewer, and the cost of calling polars shows. More, and the copies of a batch do in memory.
BATCH_CELLS = 1_500_000
WHOLE_ROWS = "(whole rows)"  # stands for the output column of the cells of totals and units


@dataclass(frozen=True)
class FileFrames:
    layout: str
    label: str
    frames: Iterable[pl.DataFrame]  # with all of the layout's columns, by its names


@dataclass(frozen=True, eq=False)
class FilePiece:
    """Consecutive rows of one file."""

    file: int  # its number
    layout: str
    label: str
    frame: pl.DataFrame
    rows: pl.Series  # each row's number in the file
    is_first: bool
    margins: pl.DataFrame | None = None  # as rejects, the rows that were taken out


def in_batches(files: Iterable[FileFrames], *, drops_margins: bool) -> Iterator[list[FilePiece]]:
    """Several small files share a batch. A large one has many, each with one piece of it."""
    batch: list[FilePiece] = []
    cells = 0
    for number, file in enumerate(files):
        first_row = 1
        for frame, is_last in _regrouped(file.frames):
            rows = pl.int_range(first_row, first_row + frame.height, eager=True)
            piece = FilePiece(number, file.layout, file.label, frame, rows, is_first=first_row == 1)
            first_row += frame.height
            has_edge = piece.is_first or is_last
            batch.append(_without_margins(piece, is_last) if drops_margins and has_edge else piece)
            cells += frame.height * frame.width
            if cells >= BATCH_CELLS:
                yield batch
                batch, cells = [], 0
    if batch:
        yield batch


def _regrouped(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Each with whether it is the last, which is never so short that totals have no rows above."""
    waiting: list[pl.DataFrame] = []
    for frame in frames:
        if sum(part.height * part.width for part in waiting[:-1]) >= BATCH_CELLS:
            yield pl.concat(waiting[:-1], rechunk=True), False
            waiting = waiting[-1:]
        waiting.append(frame)
    if waiting:
        yield pl.concat(waiting, rechunk=True), True


def _without_margins(piece: FilePiece, is_last: bool) -> FilePiece:
    text = as_text(piece.frame)
    reasons = find_margins(text, is_top=piece.is_first, is_bottom=is_last).reasons
    if not reasons:
        return piece
    cells = [
        (piece.rows[place], name, cell, reason, WHOLE_ROWS)
        for place, reason in reasons.items()
        for name, cell in text.row(place, named=True).items()
        if cell
    ]
    is_data = ~piece.rows.is_in([piece.rows[place] for place in reasons])
    return replace(
        piece,
        frame=piece.frame.filter(is_data),
        rows=piece.rows.filter(is_data),
        margins=pl.DataFrame(cells, CleanFrame.REJECTS_SCHEMA, orient="row"),
    )
