"""How people write missing values."""

import polars as pl

SPREADSHEET_ERRORS = frozenset(["#div/0!", "#value!", "#ref!", "#num!"])
# Among words these may be values: a strand is + or -, and an answer may be a question mark.
MISSING_SIGNS = frozenset(["-", "--", "–", "—", "?", ".", ".."])
MISSING = (
    frozenset(["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "\\n"])
    | frozenset(["null", "(null)", "none", "nil"])
    | MISSING_SIGNS
    | SPREADSHEET_ERRORS
)

LEVEL_WORDS = ("none", "nil")
MAX_LEVELS = 12  # a scale such as none, mild, severe is short
MOSTLY = 0.7


def is_missing(cells: pl.DataFrame) -> pl.Expr:
    """Which distinct cells (`column`, `clean`, and that in `lower` case) stand for no value.

    `NA` among two-letter codes is Namibia or North America, and `none` among a few words is the
    lowest of their levels.
    """
    clean, lower = pl.col("clean"), pl.col("lower")
    is_marker = lower.is_in(list(MISSING))
    is_code, is_level = clean == "NA", lower.is_in(LEVEL_WORDS)
    suspects = cells.filter(is_code | is_level)["column"]
    if suspects.is_empty():
        return is_marker
    others = cells.filter(pl.col("column").is_in(suspects.implode()) & ~is_marker)
    is_word = lower.str.contains("^[^0-9]") & ~lower.is_in(["true", "false"])
    columns = others.group_by("column").agg(
        codes=clean.str.contains("^[A-Z]{2}$").mean() > MOSTLY,
        levels=(is_word.mean() > MOSTLY) & (lower.n_unique() <= MAX_LEVELS),
    )

    def among(kind: str) -> pl.Expr:
        return pl.col("column").is_in(columns.filter(kind)["column"].implode())

    return is_marker & ~(is_code & among("codes")) & ~(is_level & among("levels"))
