"""Settling what dates leave open: the order of day and month, the century, and counted days."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from statistics import median

from varmatch_cli.cleaning.choosing.strands import Strand, grouped
from varmatch_cli.cleaning.choosing.survey import DateForm, NumberForm, total
from varmatch_cli.cleaning.converting.moments import (
    DAY_SECONDS,
    EPOCHS,
    SEPARATORS,
    counted_seconds,
)
from varmatch_cli.cleaning.rules import DayOrder, Epoch
from varmatch_cli.lexicon.dates import LAST_SHORT_YEAR
from varmatch_cli.lexicon.name_hints import names_a_birth

OWN_WITNESSES = 3  # with fewer, a column's evidence may be a slip, so its file's is added
DISSENT = 0.1  # a larger share of dates in the other order is more than slips
TIGHTER = 3  # how many times fewer years a reading must span to be believed
NEAR_YEARS = 30  # counted days are dates if they fall this near the written ones
USUAL_AGE = 25  # years: a century is chosen to bring dates nearest to this long ago
YEAR_SECONDS = 365.25 * DAY_SECONDS

Votes = Counter[DayOrder]


def _unstated(strand: Strand, separator: str) -> list[DateForm]:
    return [f for f in strand.survey.dates if f.stated is None and f.separator == separator]


def _votes(strands: Iterable[Strand], *separators: str) -> Votes:
    votes: Votes = Counter()
    for strand in strands:
        for form in strand.survey.dates:
            if not form.stated and form.separator in separators and form.is_dmy != form.is_mdy:
                votes["dmy" if form.is_dmy else "mdy"] += form.count
    return votes


def shown_orders(file: Sequence[Strand], strand: Strand, separator: str) -> Votes:
    """The evidence of a file's own dates. Points say nothing of slashes: they mean day first."""
    own = _votes([strand], separator)
    if len(own) == 1 and own.total() >= OWN_WITNESSES:
        return own
    alike = () if separator == "." else ("/", "-")
    return _votes(file, separator) or _votes(file, *alike)


def choose_day_orders(strands: Sequence[Strand]) -> None:
    """Find the `day_order` of each column of dates, from its file and then from its layout."""
    everywhere = _votes(strands, "/", "-")
    for layout in grouped(strands, lambda strand: strand.layout).values():
        in_layout = {separator: _votes(layout, separator) for separator in SEPARATORS}
        for file in grouped(layout, lambda strand: strand.file).values():
            for strand in file:
                orders = {
                    separator: _day_order(strand, file, separator, in_layout[separator], everywhere)
                    for separator in SEPARATORS
                    if _unstated(strand, separator)
                }
                if len(set(orders.values())) == 1:
                    [strand.found["day_order"]] = set(orders.values())
                elif orders:
                    strand.found["day_order"] = orders


def _day_order(
    strand: Strand, file: Sequence[Strand], separator: str, in_layout: Votes, everywhere: Votes
) -> DayOrder:
    forms = _unstated(strand, separator)
    if _has_year_first(strand, forms):
        return "ymd"
    votes = shown_orders(file, strand, separator) or in_layout
    if not votes and separator == ".":
        return "dmy"
    order = votes.most_common(1)[0][0] if votes else _guess(file, separator, everywhere)
    open_forms = [f for f in forms if f.is_dmy and f.is_mdy and not f.is_symmetric]
    if open_forms and votes[order] <= (1 - DISSENT) * votes.total():
        cause = "other dates have both orders" if votes else "no date shows the order"
        first = "day" if order == "dmy" else "month"
        message = f"{open_forms[0].example} was read with the {first} first, but {cause}"
        strand.doubt("day_order", message, ["dmy", "mdy"])
    return order


def _has_year_first(strand: Strand, forms: Sequence[DateForm]) -> bool:
    """24-01-15 is a day either way, but one reading scatters a column over thirty years."""
    if not all(form.is_ymd for form in forms):
        return False
    is_shown = any(f.stated == "ymd" and f.has_short_year for f in strand.survey.dates)
    if is_shown or any(not (form.is_dmy or form.is_mdy) for form in forms):
        return True
    firsts = _spread(form.first_numbers for form in forms)
    thirds = _spread(form.third_numbers for form in forms)
    is_tighter = thirds > TIGHTER * (firsts + 2)
    if is_tighter:
        message = f"{forms[0].example} was read with the year first, which keeps the dates together"
        strand.doubt("day_order", message, ["ymd", "dmy", "mdy"])
    return is_tighter


def _spread(groups: Iterable[list[int]]) -> int:
    numbers = [number for group in groups for number in group]
    return max(numbers) - min(numbers)


def _guess(file: Sequence[Strand], separator: str, everywhere: Votes) -> DayOrder:
    """The same for all of a file's columns. It is never silent."""
    forms = [form for strand in file for form in _unstated(strand, separator)]
    firsts = _spread(form.first_numbers for form in forms)
    seconds = _spread(form.second_numbers for form in forms)
    if bool(firsts) != bool(seconds):
        # One number stands still. Over several years that is the first of each month; within
        # one, it is the month of some days that follow each other.
        is_monthly = _spread(form.third_numbers for form in forms) > 0
        return "dmy" if bool(seconds) == is_monthly else "mdy"
    if any(form.has_half for form in forms):
        return "mdy"
    if everywhere:
        return everywhere.most_common(1)[0][0]
    return "mdy" if separator == "/" else "dmy"


def _years(strand: Strand, *, short: bool) -> set[int]:
    order: DayOrder | None = "ymd" if strand.found.get("day_order") == "ymd" else None
    forms = [form for form in strand.survey.dates if form.has_short_year == short]
    return {year for form in forms for year in form.years(order)}


def choose_century(strands: Sequence[Strand], names: Sequence[str]) -> None:
    """Find the `last_year` of one output column, where the usual one would tear its years apart."""
    short = sorted({year for strand in strands for year in _years(strand, short=True)})
    if not short:
        return
    this_year = date.today().year
    long = [year for strand in strands for year in _years(strand, short=False)]
    if any(map(names_a_birth, names)):
        last_year = this_year
    else:
        # The years lie on a circle of a hundred, which is cut at its widest gap.
        gap, end = max((b - a, a) for a, b in pairwise([*short, short[0] + 100]))
        middle = end - (100 - gap) / 2
        anchor = median(long) if long else this_year - USUAL_AGE
        last_year = end + 100 * round((anchor - middle) / 100) + (gap - 1) // 2
        if gap < NEAR_YEARS // 2:  # no gap to speak of: most dates lie in the past
            last_year = max(long, default=this_year)
    if any((last_year - year) // 100 != (LAST_SHORT_YEAR - year) // 100 for year in short):
        for strand in strands:
            if _years(strand, short=True):
                strand.found["last_year"] = last_year


def counted_days(strands: Sequence[Strand]) -> dict[Strand, tuple[Epoch, int]]:
    """Where bare numbers are dates like those beside them: what they count, and how many do."""
    years = [
        year if year > 99 else LAST_SHORT_YEAR - (LAST_SHORT_YEAR - year) % 100
        for strand in strands
        for form in strand.survey.dates
        for year in form.years(None)
    ]
    # A column that is declared to hold dates may have none written out.
    years = years or [1970, date.today().year]
    span = min(years) - NEAR_YEARS, max(years) + NEAR_YEARS
    found = {}
    for strand in strands:
        if any(form.is_compact for form in strand.survey.dates):
            continue
        counts = {
            epoch: total(form for form in strand.survey.numbers if _falls_in(form, epoch, span))
            for epoch in EPOCHS
        }
        best = max(counts, key=counts.__getitem__)
        if counts[best]:
            found[strand] = best, counts[best]
    return found


def _falls_in(form: NumberForm, epoch: Epoch, years: tuple[int, int]) -> bool:
    seconds = counted_seconds(form.median, epoch)
    if seconds is None or form.currency or form.unit or form.is_code:
        return False
    return years[0] <= 1970 + seconds / YEAR_SECONDS <= years[1]
