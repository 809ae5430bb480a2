"""Following a mapping's rules and recipes, from files' frames to clean ones and their rejects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from varmatch_cli.cleaning.converting.checks import dtype_of
from varmatch_cli.cleaning.converting.columnwise import CleanFrame, clean_frame
from varmatch_cli.cleaning.converting.corrections import corrected_feeds
from varmatch_cli.cleaning.converting.memory import Memory
from varmatch_cli.cleaning.converting.pieces import FileFrames, FilePiece, in_batches
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import Feed, OutputColumn
from varmatch_cli.tables.as_text import without_surrogates

type Feeds = dict[str, Feed]  # by output column


class Cleaner:
    """Cleans files, and keeps count of what it could not convert.

    With `typed`, columns come in their real types; without, as text in one spelling. Rejected cells
    are appended to the CSV file `rejects`, which is made when the first one comes.
    """

    def __init__(self, columns: Sequence[OutputColumn], *, typed: bool, rejects: Path | None):
        self._columns = columns
        self._rejects = rejects
        self._corrected: dict[int, Feeds] = {}  # by the number of a file
        self._memory = Memory()
        self.dtypes = {
            column.name: dtype_of(column) if typed else pl.String()
            for column in columns
            if _is_rewritten(column)
        }
        self.rejected: Counter[str] = Counter()
        self.doubts: list[CleaningDoubt] = []

    def clean(self, files: Iterable[FileFrames]) -> Iterator[tuple[int, pl.DataFrame]]:
        """In order, frames of the output columns that a file fills, each with its number."""
        drops_margins = any(column.type for column in self._columns)
        # Batches are read on this thread, where signals arrive, while the last one is cleaned.
        with ThreadPoolExecutor(1) as background:
            cleaning = background.submit(self._clean_batch, [])
            for batch in in_batches(files, drops_margins=drops_margins):
                done, cleaning = cleaning.result(), background.submit(self._clean_batch, batch)
                yield from done
            yield from cleaning.result()

    def _clean_batch(self, batch: Sequence[FilePiece]) -> list[tuple[int, pl.DataFrame]]:
        alike = defaultdict(list)
        for piece in batch:
            alike[self._treatment(piece)].append(piece)
        cleaned = dict(pair for pieces in alike.values() for pair in self._clean_alike(pieces))
        for piece in batch:
            self._report(piece, cleaned[piece].rejects)
        return [(piece.file, self._arranged(piece, cleaned[piece])) for piece in batch]

    def _treatment(self, piece: FilePiece) -> str | int:
        """Its layout; or its file, if that has a spelling of its own or may stop the run."""
        recipes = (column.recipes.get(piece.layout) for column in self._columns)
        is_special = piece.file in self._corrected or any(
            recipe and (piece.label in recipe.files or recipe.conversion) for recipe in recipes
        )
        return piece.file if is_special else piece.layout

    def _feeds(self, piece: FilePiece) -> Feeds:
        return self._corrected.get(piece.file) or {
            column.name: Feed(column, column.recipes[piece.layout].for_file(piece.label))
            for column in self._columns
            if piece.layout in column.recipes and column.name in self.dtypes
        }

    def _clean_alike(self, pieces: Sequence[FilePiece]) -> Iterator[tuple[FilePiece, CleanFrame]]:
        """Small files are cleaned together, as a call to polars costs more than their cells."""
        first = pieces[0]
        feeds = self._feeds(first)
        if len(pieces) == 1:
            cleaned = [
                clean_frame(first.label, first.frame, first.rows, feeds, self.dtypes, self._memory)
            ]
        else:
            frame = pl.concat([piece.frame for piece in pieces], rechunk=True)
            places = pl.int_range(frame.height, eager=True)
            together = clean_frame(first.label, frame, places, feeds, self.dtypes, self._memory)
            cleaned = list(together.cut([piece.rows for piece in pieces]))
        for piece, own in zip(pieces, cleaned, strict=True):
            is_suspect = piece.is_first and not own.contrary_rows.is_empty()
            yield piece, (is_suspect and self._corrected_clean(piece, feeds)) or own

    def _corrected_clean(self, piece: FilePiece, feeds: Feeds) -> CleanFrame | None:
        """A file may be spelled unlike those that its mapping was made from."""
        corrected, doubts = corrected_feeds(piece.layout, piece.label, piece.frame, feeds)
        if corrected == feeds:
            return None
        self._corrected[piece.file] = corrected
        self.doubts += doubts
        return clean_frame(
            piece.label, piece.frame, piece.rows, corrected, self.dtypes, self._memory
        )

    def _arranged(self, piece: FilePiece, cleaned: CleanFrame) -> pl.DataFrame:
        """The cleaned columns among those that pass untouched."""
        columns = {}
        for column in self._columns:
            if column.name in cleaned.columns:
                columns[column.name] = cleaned.columns[column.name]
            elif recipe := column.recipes.get(piece.layout):
                columns[column.name] = piece.frame.get_column(recipe.columns[0])
        return pl.DataFrame(columns)

    def _report(self, piece: FilePiece, rejects: pl.DataFrame) -> None:
        if piece.margins is not None:
            rejects = pl.concat([piece.margins, rejects])
        if rejects.is_empty():
            return
        if self._rejects is not None:
            source = pl.lit(without_surrogates(piece.label)).alias("source")
            listed = rejects.sort("row", maintain_order=True).select(source, pl.exclude("output"))
            with self._rejects.open("ab" if self.rejected else "wb") as file:
                listed.write_csv(file, include_header=not self.rejected)
        self.rejected.update(dict(rejects["output"].value_counts().sort("output").iter_rows()))


def _is_rewritten(column: OutputColumn) -> bool:
    is_plain = all(recipe.is_plain for recipe in column.recipes.values())
    return column.type is not None or column.has_constraints or not is_plain
