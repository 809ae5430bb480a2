"""A glance at a column: would cleaning change it? Every plain run asks, so it must cost little."""

import re
from collections import Counter
from collections.abc import Sequence

from varmatch_cli.cleaning.comparing.relabelling import are_labels, relabel
from varmatch_cli.lexicon.name_hints import names_a_code
from varmatch_cli.lexicon.single_cells import date_parts, is_number
from varmatch_cli.lexicon.spellings import MISSING

GLANCE_ROWS = 20
MOST = 0.6

_CLEAN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T.*)?")


def would_gain(name: str, files: Sequence[Sequence[str]]) -> bool:
    """From the first cells that some files give to one output column."""
    counts = [
        Counter(cell for cell in cells if cell.strip().lower() not in MISSING) for cells in files
    ]
    values = set[str]().union(*counts)
    others = [value for value in values if not _CLEAN.fullmatch(value)]
    if not others or names_a_code(name):
        return False
    respelled = sum(is_number(value) or date_parts(value) is not None for value in others)
    if len(others) - respelled <= (1 - MOST) * len(values):
        return respelled > 0
    first, *later = filter(None, counts)
    strangers = [own for own in later if not own.keys() & first.keys()]
    if not strangers or not are_labels(counts, [name]):
        return False
    return any(relabel(own, first, closed=False).values for own in strangers)
