"""Following a mapping's rules and recipes, from a file's frames to clean ones and their rejects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from varmatch_cli.cleaning.checks import dtype_of
from varmatch_cli.cleaning.columnwise import CleanFrame, clean_frame
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.margins import find_margins
from varmatch_cli.cleaning.rules import Feed, OutputColumn
from varmatch_cli.tables.as_text import as_text

# Fewer, and the cost of calling polars shows. More, and the copies of a frame do in memory.
BATCH_CELLS = 1_500_000
ROWS_KEY = "(whole rows)"  # where `rejected` counts the cells of totals and units


def needs_cleaner(columns: Sequence[OutputColumn]) -> bool:
    return any(map(_is_rewritten, columns))


def _is_rewritten(column: OutputColumn) -> bool:
    is_plain = all(recipe.is_plain for recipe in column.recipes.values())
    return column.type is not None or column.has_constraints or not is_plain


class Cleaner:
    """Cleans files one after another, and keeps count of what it could not convert.

    With `typed`, columns come in their real types; without, as text in one spelling. Rejected cells
    are appended to the CSV file `rejects`, which is made when the first one comes.
    """

    def __init__(self, columns: Sequence[OutputColumn], *, typed: bool, rejects: Path | None):
        self._columns = columns
        self._rejects = rejects
        self._drops_margins = any(column.type for column in columns)
        self.dtypes = {
            column.name: dtype_of(column) if typed else pl.String()
            for column in columns
            if _is_rewritten(column)
        }
        self.rejected: Counter[str] = Counter()
        self.doubts: list[CleaningDoubt] = []

    def clean(
        self, layout: str, label: str, frames: Iterable[pl.DataFrame]
    ) -> Iterator[pl.DataFrame]:
        """One file's frames, from the layout's names to those of the columns that it fills."""
        recipes = {c.name: c.recipes[layout] for c in self._columns if layout in c.recipes}
        feeds = {
            column.name: Feed(column, recipes[column.name].for_file(label))
            for column in self._columns
            if column.name in recipes and column.name in self.dtypes
        }
        first_row = 1
        for frame, is_last in _batches(frames):
            rows = pl.int_range(first_row, first_row + frame.height, eager=True)
            is_first = first_row == 1
            first_row += frame.height
            if self._drops_margins and (is_first or is_last):
                frame, rows = self._without_margins(label, frame, rows, is_first, is_last)
            cleaned = clean_frame(label, frame, rows, feeds, self.dtypes)
            if is_first and cleaned.is_contrary:
                feeds, cleaned = self._respelled(layout, label, frame, rows, feeds, cleaned)
            self._report(label, cleaned.rejects)
            passed = {
                name: frame.get_column(r.columns[0])
                for name, r in recipes.items()
                if name not in feeds
            }
            yield pl.DataFrame({name: (passed | cleaned.columns)[name] for name in recipes})

    def _respelled(
        self,
        layout: str,
        label: str,
        frame: pl.DataFrame,
        rows: pl.Series,
        feeds: dict[str, Feed],
        cleaned: CleanFrame,
    ) -> tuple[dict[str, Feed], CleanFrame]:
        """A file may be spelled unlike those that its mapping was made from."""
        from varmatch_cli.cleaning.corrections import corrected_feeds

        corrected, doubts = corrected_feeds(layout, label, frame, feeds)
        if corrected == feeds:
            return feeds, cleaned
        self.doubts += doubts
        return corrected, clean_frame(label, frame, rows, corrected, self.dtypes)

    def _without_margins(
        self, label: str, frame: pl.DataFrame, rows: pl.Series, is_top: bool, is_bottom: bool
    ) -> tuple[pl.DataFrame, pl.Series]:
        text = as_text(frame)
        reasons = find_margins(text, is_top=is_top, is_bottom=is_bottom).reasons
        if not reasons:
            return frame, rows
        cells = [
            (rows[place], name, cell, reason, ROWS_KEY)
            for place, reason in reasons.items()
            for name, cell in text.row(place, named=True).items()
            if cell
        ]
        self._report(label, pl.DataFrame(cells, CleanFrame.REJECTS_SCHEMA, orient="row"))
        is_data = ~rows.is_in([rows[place] for place in reasons])
        return frame.filter(is_data), rows.filter(is_data)

    def _report(self, label: str, rejects: pl.DataFrame) -> None:
        if rejects.is_empty():
            return
        if self._rejects is not None:
            source = pl.lit(label.encode(errors="backslashreplace").decode()).alias("source")
            listed = rejects.sort("row", maintain_order=True).select(source, pl.exclude("output"))
            with self._rejects.open("ab" if self.rejected else "wb") as file:
                listed.write_csv(file, include_header=not self.rejected)
        self.rejected.update(dict(rejects["output"].value_counts().sort("output").iter_rows()))


def _batches(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Frames of a size that is worth a call, and whether each is the last."""
    waiting: list[pl.DataFrame] = []
    for frame in frames:
        # The last batch takes a short last frame in, because totals are judged by the rows above.
        if sum(part.height * part.width for part in waiting[:-1]) >= BATCH_CELLS:
            yield pl.concat(waiting[:-1], rechunk=True), False
            waiting = waiting[-1:]
        waiting.append(frame)
    if waiting:
        yield pl.concat(waiting, rechunk=True), True
