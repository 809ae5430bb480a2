"""What sampled columns hold, boiled down to the few forms that their numbers and dates take."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import polars as pl

from varmatch_cli.cleaning.comparing.relabelling import MAX_LABELS
from varmatch_cli.cleaning.converting.distinct_cells import DistinctCells
from varmatch_cli.cleaning.converting.quantities import is_code
from varmatch_cli.cleaning.rules import DayOrder
from varmatch_cli.lexicon import numbers


@dataclass(frozen=True)
class NumberForm:
    """Numbers that are written alike. An open one's sizes take its mark for a decimal mark."""

    needs: str | None  # the decimal mark without which it is no number
    open_mark: str | None  # the mark of the likes of 1,234, which is a number either way
    is_code: bool
    is_whole: bool
    currency: str | None
    unit: str | None
    is_faint: bool  # its affix is a letter or so, as an id's might be
    has_odd_sign: bool  # brackets, or a minus behind it
    width: int  # of its digits before any mark
    count: int
    low: float
    median: float
    high: float

    def size_factor(self, decimal: str) -> int:
        return 1000 if self.open_mark not in (None, decimal) else 1


@dataclass(frozen=True)
class DateForm:
    """Real days that are written alike."""

    separator: str
    stated: DayOrder | None
    is_dmy: bool
    is_mdy: bool
    is_ymd: bool
    is_symmetric: bool  # as 03/03/2020 is
    is_compact: bool  # 20240131, which is a number too
    is_faint: bool  # 1.2.10 may as well be a version, and 3-1-12 a score
    has_half: bool  # am or pm
    has_zone: bool
    has_short_year: bool
    count: int
    example: str
    first_numbers: list[int]
    second_numbers: list[int]
    third_numbers: list[int]

    def years(self, order: DayOrder | None) -> list[int]:
        """As they are written, in two digits or four."""
        return self.first_numbers if (self.stated or order) == "ymd" else self.third_numbers


@dataclass(frozen=True)
class Survey:
    cells: int  # gaps apart
    distinct: int
    values: Counter[str]  # the commonest, trimmed
    gaps: list[str]  # how it spells a missing value, other than by a blank
    numbers: list[NumberForm]
    dates: list[DateForm]


def total(forms: Iterable[NumberForm | DateForm]) -> int:
    return sum(form.count for form in forms)


def typical_size(sized: Iterable[tuple[float, int]]) -> float | None:
    """The median of sizes that come with counts, without zeros and signs."""
    ordered = sorted((abs(size), count) for size, count in sized if size)
    remaining = sum(count for _, count in ordered) / 2
    for size, count in ordered:
        remaining -= count
        if remaining <= 0:
            return size
    return None


def survey_columns(columns: Sequence[pl.Series]) -> tuple[list[Survey], DistinctCells]:
    """A survey of each column of text, and their cells, numbered in the same order."""
    stacked = pl.concat([pl.Series(dtype=pl.String), *(column.alias("") for column in columns)])
    lengths = pl.Series([len(column) for column in columns], dtype=pl.UInt32)
    owners = pl.int_range(len(columns), dtype=pl.UInt32).repeat_by(lengths).explode().drop_nulls()
    long = pl.select(column=owners).with_columns(text=stacked).filter(pl.col("text") != "")
    counted = long.group_by("column", "text", maintain_order=True).len("count")
    cells = DistinctCells(counted)

    label = pl.col("text").str.strip_chars()
    commonest = cells.present.sort("count", descending=True, maintain_order=True)
    summaries = commonest.group_by("column").agg(
        cells=pl.col("count").sum(),
        distinct=pl.len(),
        labels=label.head(MAX_LABELS),
        counts=pl.col("count").head(MAX_LABELS),
    )
    by_column = {column: summary for column, *summary in summaries.iter_rows()}
    gaps = dict(cells.all.filter("is_gap", label != "").group_by("column").agg(label).iter_rows())
    quantities, moments = cells.read_every_way()
    number_forms = _by_column(_number_forms(quantities), NumberForm)
    date_forms = _by_column(_date_forms(moments), DateForm)
    surveys = []
    for column in range(len(columns)):
        size, distinct, labels, counts = by_column.get(column, (0, 0, [], []))
        values: Counter[str] = Counter()
        for value, count in zip(labels, counts, strict=True):
            values[value] += count
        forms = number_forms[column], date_forms[column]
        surveys.append(Survey(size, distinct, values, gaps.get(column, []), *forms))
    return surveys, cells


def _by_column[Form](forms: pl.DataFrame, kind: type[Form]) -> dict[int, list[Form]]:
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    found = defaultdict(list)
    for column, *row in forms.select("column", *names).iter_rows():
        found[column].append(kind(*row))
    return found


def _number_forms(parts: pl.DataFrame) -> pl.DataFrame:
    digits, fits_point, fits_comma = pl.col("digits"), pl.col("fits_point"), pl.col("fits_comma")
    open_mark = pl.when(fits_point & fits_comma).then(digits.str.extract("[.,]", 0))
    uses_comma = ~fits_point | open_mark.eq_missing(",")
    size = numbers.plain_digits(digits, uses_comma).cast(pl.Float64)
    parts = parts.with_columns(size=pl.when("is_negative").then(-size).otherwise(size))
    size = pl.col("size")
    is_faint = pl.col("before").str.contains("^(?:[A-Za-z]+|[A-Za-z] )$")
    is_faint |= pl.col("after").str.contains("^ ?[A-Za-z]$") & pl.col("currency").is_null()
    return parts.group_by(
        "column",
        "currency",
        "unit",
        needs=pl.when(~fits_comma).then(pl.lit(".")).when(~fits_point).then(pl.lit(",")),
        open_mark=open_mark,
        is_code=is_code(),
        is_whole=digits.str.contains(f"^[0-9{numbers.GROUP_MARKS}]+$"),
        is_faint=is_faint,
        has_odd_sign=pl.col("after").str.contains("[-)]"),
        width=digits.str.find("[^0-9]|$"),
        maintain_order=True,
    ).agg(pl.col("count").sum(), low=size.min(), median=size.median(), high=size.max())


def _date_forms(parts: pl.DataFrame) -> pl.DataFrame:
    stated = pl.col("stated")
    is_real = pl.any_horizontal(
        pl.col(f"is_{order}") & (stated == order).fill_null(True) for order in ("dmy", "mdy", "ymd")
    )
    has_short_year = (pl.col("a_digits") != 4) & (pl.col("c_digits") != 4)
    has_short_year |= (pl.col("month_at") == "a").fill_null(False) & (pl.col("c_digits") != 4)
    is_bare = pl.col("month_at").is_null() & pl.col("hour").is_null()
    is_padded = pl.col("lower").str.len_bytes() == len("01.02.03")
    return (
        parts.filter(is_real)
        .group_by(
            "column",
            "separator",
            "stated",
            "is_dmy",
            "is_mdy",
            "is_ymd",
            is_symmetric=pl.col("a") == pl.col("b"),
            is_compact=pl.col("clean").str.contains("^[0-9]+$"),
            is_faint=has_short_year & is_bare & ~is_padded & (pl.col("separator") != "/"),
            has_half=pl.col("half").is_not_null(),
            has_zone=pl.col("zone").is_not_null(),
            has_short_year=has_short_year,
            maintain_order=True,
        )
        .agg(
            pl.col("count").sum(),
            example=pl.col("clean").first(),
            first_numbers=pl.col("a").unique(),
            second_numbers=pl.col("b").unique(),
            third_numbers=pl.col("c").unique(),
        )
    )
