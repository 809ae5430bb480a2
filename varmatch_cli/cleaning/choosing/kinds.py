"""Choosing what a column's cells are read as, and then the type that holds what came of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from varmatch_cli.cleaning.choosing.categories import are_truths
from varmatch_cli.cleaning.choosing.day_orders import counted_days
from varmatch_cli.cleaning.choosing.strands import Strand
from varmatch_cli.cleaning.choosing.survey import NumberForm, Survey, total
from varmatch_cli.cleaning.comparing.relabelling import FEW_LABELS, are_labels
from varmatch_cli.cleaning.converting.checks import (
    DECIMAL_DIGITS,
    MICROSECOND_PLACES,
    NANOSECOND_PLACES,
    ZONE,
    survives_float,
)
from varmatch_cli.cleaning.converting.moments import MIDNIGHT
from varmatch_cli.cleaning.rules import MAX_PLACES, ColumnType
from varmatch_cli.lexicon.name_hints import mostly, names_a_code, names_a_date, names_an_id
from varmatch_cli.lexicon.single_cells import is_time
from varmatch_cli.lexicon.units import units_in_name
from varmatch_cli.tables.as_text import INTEGER_DIGITS

READABLE = 0.6  # with fewer cells of a type, a column is text that has some of them in it
# Up to this share of cells, and this many more, failures are strays and go to the rejects.
STRAY_SHARE = 0.05
STRAY_CELLS = 3
MAX_STRAY_SHARE = 1 / 3
MANY_DAYS = 20  # so many numbers are not all days by chance
YEARS = (1700, 2100)
ID_DIGITS = 10  # whole numbers that all have this many, or as many more, count nothing
LONG_DIGITS = 16
PLACES_STEP = 6  # so that next month's file still fits when it has a place or two more
SPARE_PLACES = 2
FLOAT_PLACES = 10  # with more, numbers were floats to begin with

_MALFORMED_NUMBER = re.compile(r"[0-9]+(?:[.,;] ?[0-9]+){2,}")
_RANGE = re.compile(r"[0-9]+ ?[-–] ?[0-9]")
_SURE_TIME = re.compile(r"(?i)[0-9]{2}:[0-9]{2}:[0-9]{2}.*|.*[ap]\.?m\.?")


def choose_kind(strands: Sequence[Strand], names: Sequence[str]) -> ColumnType:
    """`decimal` stands for any number here, and `datetime` for any date."""
    surveys = [strand.survey for strand in strands if strand.survey.cells]
    cells = sum(survey.cells for survey in surveys)
    if not cells:
        return "text"
    if are_truths(surveys):
        return "boolean"
    if _count_dates(strands, names) >= READABLE * cells:
        return "datetime"
    if _are_times(surveys):
        return "time"
    if _are_numbered_labels(surveys):
        return "category"
    if sum(total(survey.numbers) for survey in surveys) >= READABLE * cells:
        return "text" if _are_codes(surveys, names) else "decimal"
    return "category" if are_labels([s.values for s in surveys], names) else "text"


def _count_dates(strands: Sequence[Strand], names: Sequence[str]) -> int:
    forms = [form for strand in strands for form in strand.survey.dates]
    plain = total(form for form in forms if not (form.is_compact or form.is_faint))
    is_named = any(map(names_a_date, names))
    months = {month for form in forms if form.is_compact for month in form.second_numbers}
    is_all_days = total(forms) == sum(strand.survey.cells for strand in strands)
    are_many = is_all_days and total(forms) >= MANY_DAYS and len(months) > 2
    has_dated_file = any(
        2 * total(f for f in strand.survey.dates if not (f.is_compact or f.is_faint))
        > strand.survey.cells
        for strand in strands
    )
    if mostly(names_a_code, names) or not forms:
        return 0
    if not (has_dated_file or is_named or (are_many and not mostly(names_an_id, names))):
        return plain
    return total(forms) + sum(count for _, count in counted_days(strands).values())


def _are_times(surveys: Sequence[Survey]) -> bool:
    """3:45 may be minutes and seconds, or a score, unless other cells leave no doubt."""
    if not all(":" in next(iter(survey.values)) for survey in surveys):
        return False
    values = [value for survey in surveys for value in survey.values]
    has_half = any(value[-1] in "mM." for value in values)
    is_padded = all(value[:2].isdigit() for value in values)
    is_sure = any(map(_SURE_TIME.fullmatch, values)) and (has_half or is_padded)
    return is_sure and all(map(is_time, values))


def _are_numbered_labels(surveys: Sequence[Survey]) -> bool:
    """One file has 1 and 2 where another has words."""
    has_worded_file = any(not survey.numbers and survey.cells > 1 for survey in surveys)
    has_numbered_file = any(total(survey.numbers) == survey.cells for survey in surveys)
    return (
        has_worded_file
        and has_numbered_file
        and all(survey.distinct <= FEW_LABELS for survey in surveys)
    )


def _are_codes(surveys: Sequence[Survey], names: Sequence[str]) -> bool:
    forms = [form for survey in surveys for form in survey.numbers]
    cells = sum(survey.cells for survey in surveys)
    values = [value for survey in surveys for value in survey.values]
    are_bare = all(form.is_whole and not (form.currency or form.unit) for form in forms)
    widths = {form.width for form in forms}
    is_id = mostly(names_an_id, names)
    is_long = max(widths) >= LONG_DIGITS or (
        min(widths) >= ID_DIGITS and (is_id or (len(widths) == 1 and cells > STRAY_CELLS))
    )
    codes = total(form for form in forms if form.is_code)
    lists = sum(map(bool, map(_MALFORMED_NUMBER.fullmatch, values))) - total(
        form for form in forms if form.needs and form.high >= 1e3
    )
    return (
        mostly(names_a_code, names)
        or (are_bare and is_long)
        or (is_id and total(forms) < cells)
        or codes > (0 if are_bare else STRAY_SHARE * cells)
        or lists > STRAY_SHARE * len(values)
        or _have_letters(surveys, names)
        or (are_bare and _have_false_signs(forms, values))
    )


def _have_false_signs(forms: Sequence[NumberForm], values: Sequence[str]) -> bool:
    """`1994-` and `80-` are open ranges, and `(2005)` is a remark."""
    odd = [form for form in forms if form.has_odd_sign]
    are_years = all(YEARS[0] <= abs(form.median) <= YEARS[1] for form in odd)
    return bool(odd) and (odd == forms or are_years or any(map(_RANGE.match, values)))


def _have_letters(surveys: Sequence[Survey], names: Sequence[str]) -> bool:
    """`1990s` are no seconds and `R12` no rand, unless something else says so."""
    forms = [form for survey in surveys for form in survey.numbers]
    faint = [form for form in forms if form.is_faint]
    is_vouched_for = (
        any(not form.is_whole for form in faint)
        or any((form.unit or form.currency) and not form.is_faint for form in forms)
        or (any(form.unit for form in faint) and any(map(units_in_name, names)))
    )
    return total(faint) > STRAY_SHARE * total(forms) and not is_vouched_for


@dataclass(frozen=True)
class Trial:
    """What came of converting one strand's sample."""

    cells: int
    failures: int
    whole_digits: int
    places: int  # that are not all zeros
    written_places: int
    are_floats: bool  # a float gives every value back
    times: int
    zoned: int


def summarise_trials(outcomes: pl.DataFrame) -> dict[int, Trial]:
    """From `DistinctCells.convert`, with each cell's `count`."""
    value, count = pl.col("value"), pl.col("count")
    has_failed = pl.col("reason").is_not_null()
    fraction = value.str.extract(r"\.([0-9]+)")
    is_tiny = value.str.contains("[0-9]e")
    features = outcomes.select(
        "column",
        cells=pl.when(has_failed | value.is_not_null()).then(count),
        failures=pl.when(has_failed).then(count),
        whole_digits=value.str.strip_prefix("-").str.find(r"\.|$"),
        places=pl.when(is_tiny)
        .then(MAX_PLACES)
        .otherwise(fraction.str.strip_chars_end("0").str.len_bytes()),
        written_places=fraction.str.len_bytes(),
        are_floats=survives_float(value).fill_null(True),
        times=pl.when(~value.str.ends_with(MIDNIGHT)).then(count),
        zoned=pl.when(value.str.contains(f"T.*{ZONE}")).then(count),
    )
    summaries = features.group_by("column").agg(
        pl.col("cells", "failures").sum(),
        pl.col("whole_digits", "places", "written_places").max().fill_null(0),
        pl.col("are_floats").all(),
        pl.col("times", "zoned").sum(),
    )
    return {column: Trial(*summary) for column, *summary in summaries.iter_rows()}


def cells_and_failures(trials: Sequence[Trial]) -> tuple[int, int]:
    return sum(trial.cells for trial in trials), sum(trial.failures for trial in trials)


def has_few_failures(trials: Sequence[Trial]) -> bool:
    """A file that fails as a whole holds something else, however small it is."""
    cells, failures = cells_and_failures(trials)
    allowed = min(STRAY_SHARE * cells + STRAY_CELLS, MAX_STRAY_SHARE * cells)
    return failures <= allowed and not any(2 * t.failures > t.cells > 2 for t in trials)


def narrowest_type(kind: ColumnType, trials: Sequence[Trial], *, is_money: bool) -> ColumnType:
    if kind == "datetime":
        return "datetime" if any(trial.times for trial in trials) else "date"
    if kind == "decimal":
        # 5.0 is how programs write a count that has gaps; 5.00 is a price.
        is_whole = all(t.places == 0 and t.written_places <= 1 for t in trials)
        fits = all(trial.whole_digits <= INTEGER_DIGITS for trial in trials)
        return "integer" if is_whole and fits and not is_money else "decimal"
    return kind


def storage(type_: ColumnType | None, trials: Sequence[Trial]) -> dict[str, Any]:
    """The `places` and `zones` with which a typed file holds every value."""
    places = max((trial.places for trial in trials), default=0)
    if type_ == "datetime":
        zoned = sum(trial.zoned for trial in trials)
        converted = sum(trial.cells - trial.failures for trial in trials)
        zones = "none" if not zoned else "all" if zoned == converted else "some"
        return {
            "zones": zones,
            "places": NANOSECOND_PLACES if places > MICROSECOND_PLACES else None,
        }
    if type_ != "decimal" or (places > FLOAT_PLACES and all(t.are_floats for t in trials)):
        return {}
    room = DECIMAL_DIGITS - max((trial.whole_digits for trial in trials), default=0)
    generous = -(-(places + SPARE_PLACES) // PLACES_STEP) * PLACES_STEP
    return {"places": max(0, min(generous, room, MAX_PLACES))}
