"""Whether a row names the columns under it, or belongs to them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import eq

from varmatch_cli.lexicon.single_cells import is_number_or_date
from varmatch_cli.lexicon.spellings import MISSING
from varmatch_cli.lexicon.vocabulary import VAGUE_NAMES, normal_name, variables_named
from varmatch_cli.tables.table import Row

ROWS_JUDGED = 40
COLUMNS_JUDGED = 60
SURE_ODDS = 5.0
LOOKS_LIKE_DATA = -1.5  # odds; a line such as `Total,12` has both a name and a figure
SETTLED_ODDS = 15.0  # the other columns would not turn it, so they are not asked

# What one cell says, in rough log-odds.
NAME_OVER_FIGURES = 3.0
KNOWN_NAME = 2.5
WORD_OVER_CODES = 2.5
LABEL_OVER_FIGURES = 2.0
SURPRISE = 1.5  # a new value or shape where those are rare, or a word that names have
ONE_WORD_OF_NEW_SHAPE = 0.4
NOTHING_BELOW = 0.3
BARELY_DATA = -0.3
PERHAPS_DATA = -0.5
USUAL_SHAPE = -0.8
PROSE_OR_ADDRESS = -1.5
FIGURE_AMONG_FIGURES = -2.0
REPEATED_BELOW = -3.0

NEARLY_ALL = 0.9
MOST = 0.8
SOME = 0.3
RARE_VALUES = 0.2  # the chance of a value not seen before, under which one is a surprise
RARE_SHAPES = 0.35
LONGEST_NAME = 60
CELLS_JUDGED = 15  # for the tests that are slow

_BETWEEN_FIGURES = re.compile(r"[-–/ ()<>~+]+")
_COUNTED_NAME = re.compile(r"([^\W\d]\D*)\d+")
_RUNS = re.compile(r"(.)(?=\1)")
_CLASSES = {
    code: "9" if char.isdigit() else "A" if char.isupper() else "a"
    for code in range(0x530)  # the Latin, Greek and Cyrillic letters
    if (char := chr(code)).isalnum()
}


def is_figure(cell: str) -> bool:
    """A number or a date, or numbers that are joined as in a range, a score or a phone number."""
    if cell.replace(".", "", 1).isdecimal():
        return True
    if len(cell) > LONGEST_NAME or not any(map(str.isdecimal, cell)):
        return False
    parts = filter(None, _BETWEEN_FIGURES.split(cell))
    return is_number_or_date(cell) or all(map(is_number_or_date, parts))


def header_odds(first: Row, body: Sequence[Row]) -> float:
    """Log-odds that the row is a header. Above 0, it is taken for one."""
    if not body:
        return _odds_alone(first)
    others = [row for row in body if not _repeats(first, row)]
    if len(first) > 1 and len(others) < len(body):
        # Files that were joined end to end repeat their header, but data repeats too.
        odds = _sum_votes(first, others)
        if others and odds >= SURE_ODDS:
            return odds
    return _sum_votes(first, body)


def _odds_alone(row: Row) -> float:
    """Plain words may be names or values, however many they are, so together they count once."""
    are_labels = _are_labels(row)
    votes = [_vote(cell.strip(), [], are_labels) for cell in row[:COLUMNS_JUDGED]]
    faint = sum(vote for vote in votes if abs(vote) <= NOTHING_BELOW)
    return sum(vote for vote in votes if abs(vote) > NOTHING_BELOW) + min(faint, NOTHING_BELOW)


def _repeats(first: Row, row: Row) -> bool:
    starts_a_file = row[0].startswith("\ufeff")
    return starts_a_file or sum(map(eq, row, first, strict=False)) >= NEARLY_ALL * len(first)


def _sum_votes(first: Row, body: Sequence[Row]) -> float:
    are_labels = _are_labels(first)
    odds = 0.0
    for position, cell in enumerate(first[:COLUMNS_JUDGED]):
        cells = (row[position].strip() for row in body if position < len(row))
        column = [value for value in cells if value.lower() not in MISSING]
        odds += _vote(cell.strip(), column, are_labels)
        if abs(odds) >= SETTLED_ODDS:
            break
    return odds


def share_of_figures(column: Sequence[str]) -> float:
    judged = column[:CELLS_JUDGED]
    return sum(map(is_figure, judged)) / max(len(judged), 1)


def is_known_name(cell: str) -> bool:
    name = normal_name(cell)
    last_word = name.rpartition(" ")[2]
    if len(name) < 2:
        return False
    return name in VAGUE_NAMES or bool(variables_named(name)) or last_word in {"id", "name", "date"}


def shape_of(cell: str) -> str:
    """`Aa 9` for `Room 12`."""
    return _RUNS.sub("", cell[:40].translate(_CLASSES))


def _are_labels(row: Row) -> bool:
    """Whether the cells count the columns: 0, 1, 2, or 2019, 2020, 2021, or q1, q2, q3."""
    numbers = sorted(int(cell) for cell in row if cell.isdecimal() and len(cell) < 5)
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if len(steps) == 1 and steps != {0}:
        are_years = 1800 <= numbers[0] < 2200 and max(steps) <= 10
        return are_years or (numbers[0] <= 1 and steps == {1} and len(numbers) == len(row))
    stems = {match[1] if (match := _COUNTED_NAME.fullmatch(cell)) else None for cell in row}
    return len(stems) == 1 and None not in stems and len(set(row)) == len(row) > 1


def _vote(cell: str, column: list[str], is_label: bool) -> float:
    if cell.lower() in MISSING:
        return 0.0
    if cell in column:
        return PERHAPS_DATA if is_label or is_known_name(cell) else REPEATED_BELOW
    if is_figure(cell) and (not cell[0].isalpha() or any(map(is_figure, column[:CELLS_JUDGED]))):
        return _vote_on_figure(cell, column, is_label)
    if share_of_figures(column) > MOST:
        return NAME_OVER_FIGURES
    if is_known_name(cell):
        return KNOWN_NAME
    return _vote_on_text(cell, column, is_label)


def _vote_on_figure(cell: str, column: list[str], is_label: bool) -> float:
    if is_label:
        has_its_like = any(len(value) == len(cell) and value.isdecimal() for value in column)
        return BARELY_DATA if has_its_like else LABEL_OVER_FIGURES
    return FIGURE_AMONG_FIGURES if share_of_figures(column) > SOME or not column else PERHAPS_DATA


def _vote_on_text(cell: str, column: list[str], is_label: bool) -> float:
    shape = shape_of(cell)
    shapes = Counter(map(shape_of, column))
    if len(cell) > LONGEST_NAME:
        return PROSE_OR_ADDRESS if shapes[shape] else BARELY_DATA
    if "@" in cell or "://" in cell:
        return PROSE_OR_ADDRESS
    if not column:
        return NOTHING_BELOW
    runs = Counter(value for value, _ in groupby(column))  # a sorted column repeats itself anyway
    odds = SURPRISE if _chance_of_new(runs) < RARE_VALUES else 0.0
    judged = column[:10]
    if _has_name_word(cell) and sum(map(_has_name_word, judged)) <= RARE_VALUES * len(judged):
        odds += SURPRISE
    if shapes[shape]:
        return odds + USUAL_SHAPE
    if "9" not in shape and sum("9" in other for other in shapes.elements()) > MOST * len(column):
        return WORD_OVER_CODES
    if is_label or _chance_of_new(shapes) < RARE_SHAPES:
        return odds + SURPRISE
    return odds if " " in cell else odds + ONE_WORD_OF_NEW_SHAPE


def _chance_of_new(counts: Counter[str]) -> float:
    """Good and Turing's estimate: how often a thing was the only one of its kind."""
    return (list(counts.values()).count(1) + 1) / (counts.total() + 1)


def _has_name_word(cell: str) -> bool:
    """Whether it ends as `Release year` or `Soil type` does."""
    word = cell.rpartition(" ")[2].lower().strip("()")
    return is_known_name(word) or is_known_name(word.removesuffix("s"))
