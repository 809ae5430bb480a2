"""What Markdown and database consoles draw around a table."""

import io
import re
from collections.abc import Sequence
from itertools import pairwise

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.tables.encoding import UTF_8
from varmatch_cli.tables.storage import Stored
from varmatch_cli.tables.table import Remarks, Row
from varmatch_cli.tables.text import TextFile

MAX_FENCED_BYTES = 4_000_000  # such text is pasted by hand, and is held in memory

_FENCE = re.compile(rb"\s*(```+|~~~) ?[a-zA-Z]*\s*")
# One dash in each cell is a row of missing values, so somewhere a rule has three.
_RULE = re.compile(r"(?=.*---)[-+:\s]+")
_BORDER = re.compile(r"\+?(?:-+\+)+-*")
_ROW_COUNT = re.compile(r"\(\d+ rows?\)|\d+ rows? in set\b[^|]*")  # as psql and MySQL end a result
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")


def is_rule(row: Row) -> bool:
    """Whether it only underlines names, as `|---|--:|` and `----+----` do."""
    return _RULE.fullmatch(" ".join(row)) is not None


def is_decoration(line: str) -> bool:
    """Whether it is a border such as `+---+---+`, or a console's count of the rows."""
    line = line.strip()
    return bool(_BORDER.fullmatch(line) or _ROW_COUNT.fullmatch(line))


def looks_drawn(lines: Sequence[str]) -> bool:
    """Whether names are set off from bars by spaces, and underlined."""
    return any(" |" in names and is_rule(rule.split("|")) for names, rule in pairwise(lines))


def drawn_cells(line: str) -> list[str]:
    """Without their padding. Quotes are text here, and `\\|` is a bar within a cell."""
    if is_decoration(line):
        return []
    return [cell.strip().replace("\\|", "|") for cell in _UNESCAPED_BAR.split(line)]


def without_fence(text: TextFile, options: ReadOptions, remarks: Remarks) -> TextFile:
    """The code block that makes up most of a file. Its lines keep their numbers."""
    if text.stored.size > MAX_FENCED_BYTES:
        return text
    start = next(text.blocks(), b"")
    if not (b"```" in start or b"~~~" in start) or text.stored.is_packed():
        return text
    lines = b"".join(text.blocks()).splitlines(keepends=True)
    fences = _fences(lines)
    if not fences:
        return text
    opening, closing = fences[0], fences[-1] if len(fences) > 1 else len(lines)
    above, below = _count_filled(lines[:opening]), _count_filled(lines[closing + 1 :])
    inside = lines[opening + 1 : closing]
    # Among rows, a lone fence or a line of tildes may be a cell or a divider.
    is_plain = options.header is None and len(fences) > 1 and b"`" in lines[opening]
    if (above or below) and not (is_plain and _count_filled(inside) > above + below):
        return text
    if len(fences) > 2:
        cause = "a second code block starts; give each table a file of its own"
        raise VarmatchError(f"{text.label}, line {fences[2] + 1}: {cause}")
    around = f" and {above + below} line(s) outside it" if above or below else ""
    remarks.note(f"skipped a code fence{around}")
    block = b"\n" * (opening + 1) + b"".join(inside)
    stored = Stored(text.label, len(block), lambda: io.BytesIO(block), io.BytesIO(block))
    return TextFile(stored, UTF_8)


def _fences(lines: Sequence[bytes]) -> list[int]:
    """Their positions, but for those that a quoted cell holds."""
    found = []
    quotes = 0
    for position, line in enumerate(lines):
        is_last_line = position == len(lines) - 1  # where even a stray quote's cell has ended
        if (quotes % 2 == 0 or is_last_line) and _FENCE.fullmatch(line):
            found.append(position)
        quotes += line.count(b'"')
    return found


def _count_filled(lines: Sequence[bytes]) -> int:
    return sum(not line.isspace() for line in lines)
