"""Converting the distinct cells of many columns at once, in one long frame.

polars costs about as much to call as to run on a thousand cells, so nothing goes column by column.
"""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from varmatch_cli.cleaning.comparing.label_pairs import same_spelling
from varmatch_cli.cleaning.comparing.relabelling import may_be_label
from varmatch_cli.cleaning.converting import moments
from varmatch_cli.cleaning.converting.quantities import read_quantities, write_quantities
from varmatch_cli.cleaning.rules import ColumnType, Feed
from varmatch_cli.lexicon.code_lists import TRUTH_VALUES
from varmatch_cli.lexicon.spellings import MISSING, SPREADSHEET_ERRORS

NUMBER_TYPES: tuple[ColumnType, ...] = ("integer", "decimal")
DATE_TYPES: tuple[ColumnType, ...] = ("date", "datetime")
OUTCOME_SCHEMA = {
    "column": pl.UInt32,
    "text": pl.String,
    "value": pl.String,  # null for a gap, and where there is a reason
    "reason": pl.String,  # why the cell does not convert
    "is_contrary": pl.Boolean,  # it could be read only against the recipe's spelling
}
# A spreadsheet's error is no value either, but a person should hear of it.
GAPS = MISSING - SPREADSHEET_ERRORS | {"n / a", "(n/a)", "---", "...", "k.a.", "n/d", "н/д"}

_HAS_TIME = "has a time or a zone, which a date would lose"
_EXPECTED: dict[ColumnType | None, str] = {
    **dict.fromkeys(NUMBER_TYPES, "is not a number"),
    **dict.fromkeys(DATE_TYPES, "is not a date"),
    "time": "is not a time of day",
    "boolean": "is neither yes nor no",
}
# Fullwidth, Arabic-Indic, Persian and Devanagari digits, and marks with several code points.
_LOOKALIKES = {
    **{chr(zero + n): str(n) for zero in (0xFF10, 0x660, 0x6F0, 0x966) for n in range(10)},
    **dict.fromkeys("\xa0\u202f\u2009\u3000", " "),
    **dict.fromkeys("\u200b\u200e\u200f\u061c\ufeff", ""),
    **dict(zip("–‑－，．／：％￥٫٬", "---,./:%¥.,", strict=True)),
}


def plain_text(text: pl.Expr) -> pl.Expr:
    """Not Unicode's compatibility form, which would make 102 of 10²."""
    return text.str.replace_many(list(_LOOKALIKES), list(_LOOKALIKES.values())).str.strip_chars()


class DistinctCells:
    """Cells as `column` and `text`, each read at most once however often it is converted."""

    def __init__(self, cells: pl.DataFrame) -> None:
        cells = cells.with_columns(clean=plain_text(pl.col("text")))
        self.all = cells.with_columns(is_gap=pl.col("clean").str.to_lowercase().is_in(list(GAPS)))
        self.present = self.all.filter(~pl.col("is_gap")).drop("is_gap")
        self._quantities: pl.DataFrame | None = None
        self._moments: pl.DataFrame | None = None

    def read_every_way(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The parts of all that are numbers, and of all that are dates. Converting reuses them."""
        self._quantities = read_quantities(self.present)
        self._moments = moments.read_moments(self.present)
        return self._quantities, self._moments

    def _parts(
        self,
        known: pl.DataFrame | None,
        read: Callable[[pl.DataFrame], pl.DataFrame],
        columns: list[int],
    ) -> pl.DataFrame:
        return (
            read(_of_columns(self.present, columns))
            if known is None
            else _of_columns(known, columns)
        )

    def convert(self, feeds: Mapping[int, Feed]) -> pl.DataFrame:
        """Each cell of these columns, with the `OUTCOME_SCHEMA` and its own further columns."""
        cells = _of_columns(self.all, list(feeds))
        nothing = pl.DataFrame(schema=OUTCOME_SCHEMA)
        # Where two read a cell, the earlier wins: the recipe's own values come first.
        found = pl.concat([nothing, *self._readings(feeds)], how="diagonal")
        found = found.unique(["column", "text"], keep="first").with_columns(is_read=True)
        cells = cells.join(found, on=["column", "text"], how="left")

        def by_column(values: Mapping[int, object], dtype: pl.DataType) -> pl.Expr:
            return pl.col("column").replace_strict(values, default=None, return_dtype=dtype)

        types = {column: feed.rule.read_as for column, feed in feeds.items()}
        expected = by_column({c: _EXPECTED.get(t) for c, t in types.items()}, pl.String())
        is_date = pl.col("column").is_in([c for c, t in types.items() if t == "date"])
        is_unread = pl.col("is_read").is_null()
        value = pl.col("value")
        reason = (
            pl.when(is_unread & ~pl.col("is_gap"))
            .then(expected)
            .when(
                pl.col("reason").is_null() & is_date & (value.str.len_bytes() > moments.DAY_LENGTH)
            )
            .then(pl.when(~value.str.ends_with(moments.MIDNIGHT)).then(pl.lit(_HAS_TIME)))
            .otherwise("reason")
        )
        cells = cells.with_columns(reason=reason)
        value = pl.when(is_date).then(value.str.head(moments.DAY_LENGTH)).otherwise(value)
        value = pl.when(is_unread & expected.is_null()).then("text").otherwise(value)
        return cells.with_columns(value=pl.when(pl.col("reason").is_null()).then(value))

    def _readings(self, feeds: Mapping[int, Feed]) -> Iterator[pl.DataFrame]:
        def typed(*types: str) -> list[int]:
            return [column for column, feed in feeds.items() if feed.rule.read_as in types]

        yield self._listed(feeds)
        if columns := typed(*NUMBER_TYPES):
            yield write_quantities(self._parts(self._quantities, read_quantities, columns), feeds)
        if columns := typed(*DATE_TYPES):
            yield moments.write_moments(
                self._parts(self._moments, moments.read_moments, columns), feeds
            )
            counted = [column for column in columns if feeds[column].recipe.epoch]
            for column in counted:
                feed = feeds[column]
                assert feed.recipe.epoch
                zone = "" if feed.rule.zones == "none" else "Z"
                cells = _of_columns(self.present, [column])
                yield moments.write_counts(cells, feed.recipe.epoch, zone)
        if columns := typed("time"):
            yield moments.write_times(_of_columns(self.present, columns))
        if columns := typed("boolean"):
            truth = pl.col("clean").str.to_lowercase().replace_strict(TRUTH_VALUES, default=None)
            cells = _of_columns(self.present, columns)
            yield cells.select("column", "text", value=truth).drop_nulls("value")

    def _listed(self, feeds: Mapping[int, Feed]) -> pl.DataFrame:
        """The cells that a recipe lists, and labels that differ from known ones in spelling."""
        columns = [
            c for c, feed in feeds.items() if feed.recipe.values or feed.rule.type == "category"
        ]
        cells = _of_columns(self.all, columns).group_by("column").agg("text")
        rows = [
            (column, text, value)
            for column, texts in cells.iter_rows()
            for text, value in _relabelled(texts, feeds[column]).items()
        ]
        schema = {name: OUTCOME_SCHEMA[name] for name in ("column", "text", "value")}
        return pl.DataFrame(rows, schema, orient="row")


def _relabelled(texts: list[str], feed: Feed) -> dict[str, str | None]:
    rule, listed = feed.rule, feed.recipe.values
    if rule.type != "category":
        return {text: listed[text.strip()] for text in texts if text.strip() in listed}
    known = {*(rule.permitted or rule.labels), *filter(None, listed.values())}
    labels = {text.strip() for text in texts}
    unseen = labels - known - listed.keys() - feed.recipe.unsure.keys()
    gaps = {label for label in unseen if not may_be_label(label, known | unseen - {"NA"})}
    found = same_spelling(unseen, known) | dict.fromkeys(gaps) | listed
    return {text: found.get(text.strip(), text.strip()) for text in texts}


def _of_columns(cells: pl.DataFrame, columns: list[int]) -> pl.DataFrame:
    return cells.filter(pl.col("column").is_in(columns))
