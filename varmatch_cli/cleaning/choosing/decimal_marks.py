"""Settling whether 1,234 and 1.234 are a thousand and more, or one and a bit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from varmatch_cli.cleaning.choosing.strands import Strand, grouped
from varmatch_cli.cleaning.choosing.survey import total, typical_size
from varmatch_cli.cleaning.comparing.scales import THOUSAND
from varmatch_cli.lexicon.numbers import OTHER_MARK

DISSENT = 0.1  # a larger share of numbers with the other mark is more than slips
MIN_REFERENCES = 3  # numbers that are plain, by whose size the open ones can be judged
HALFWAY = THOUSAND**0.5  # between the two readings, on a scale of ratios
CLOSE = 3  # sizes overrule the file's other columns only when they fit this well


def _votes(strands: Iterable[Strand]) -> Counter[str]:
    votes: Counter[str] = Counter()
    for strand in strands:
        for form in strand.survey.numbers:
            if form.needs:
                votes[form.needs] += form.count
    return votes


def shown_marks(file: Sequence[Strand], strand: Strand) -> Counter[str]:
    """The evidence of the column, or else of the other numbers of its file."""
    return _votes([strand]) or _votes(file)


def choose_decimal_marks(strands: Sequence[Strand]) -> None:
    """Find the `decimal` of each column of numbers that has a comma, or should have one."""
    outputs = grouped(strands, lambda strand: strand.output)
    for layout in grouped(strands, lambda strand: strand.layout).values():
        in_layout = _votes(layout)
        for file in grouped(layout, lambda strand: strand.file).values():
            for strand in file:
                partners = outputs[strand.output] if strand.output else [strand]
                strand.found["decimal"] = _mark(strand, file, in_layout, partners)


def _mark(
    strand: Strand, file: Sequence[Strand], in_layout: Counter[str], partners: Sequence[Strand]
) -> str:
    votes = shown_marks(file, strand)
    open_forms = [form for form in strand.survey.numbers if form.open_mark]
    mark = next(iter((votes or in_layout).most_common(1)), (".",))[0]
    is_shown = votes[mark] > (1 - DISSENT) * votes.total()
    _doubt_lone_commas(strand, file)
    if not open_forms or (is_shown and _votes([strand])):
        return mark
    written = str(max(open_forms, key=lambda form: form.count).open_mark)
    by_size = _mark_by_size(written, strand, partners, CLOSE if is_shown else HALFWAY)
    # A point with three digits after it is how programs write, unless something says otherwise.
    is_usual = not votes and (written == mark == "." or len(in_layout) == 1)
    if by_size == mark or (by_size is None and (is_shown or is_usual)):
        return mark
    mark = by_size or mark
    is_open = re.compile(rf"(?<![0-9.,])[0-9]{{1,3}}[{written}][0-9]{{3}}(?![0-9.,])").search
    example = next(filter(is_open, strand.survey.values), f"1{written}234")
    role = "a decimal mark" if mark == written else "a mark between thousands"
    strand.doubt("decimal", f'the "{written}" in {example} was read as {role}', [".", ","])
    return mark


def _doubt_lone_commas(strand: Strand, file: Sequence[Strand]) -> None:
    """Among whole numbers, in a file with no other decimal comma, `2,4` may be a list of two."""
    commas = total(form for form in strand.survey.numbers if form.needs == ",")
    whole = total(form for form in strand.survey.numbers if form.is_whole)
    if 0 < commas < DISSENT * whole and _votes(file)[","] == commas:
        example = next((value for value in strand.survey.values if "," in value), "1,2")
        strand.doubt("decimal", f'the "," in {example} was read as a decimal mark, but is rare')


def _mark_by_size(
    written: str, own: Strand, partners: Sequence[Strand], slack: float
) -> str | None:
    """The reading that comes within `slack` times the plain numbers of the same output column."""
    plain = [form for strand in partners for form in strand.survey.numbers if not form.open_mark]
    open_forms = [form for form in own.survey.numbers if form.open_mark]
    reference = typical_size((form.median, form.count) for form in plain)
    size = typical_size((form.median, form.count) for form in open_forms)
    if total(plain) < MIN_REFERENCES or reference is None or size is None:
        return None
    are_counts = all(form.is_whole for form in plain) and (
        total(plain) > total(open_forms) or any(form.is_whole for form in own.survey.numbers)
    )
    if reference * slack > size * THOUSAND or (are_counts and written == "," and slack > CLOSE):
        return OTHER_MARK[written]
    return written if reference < size * slack else None
