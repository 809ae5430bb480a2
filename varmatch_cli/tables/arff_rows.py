"""ARFF, whose values liac-arff parses."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import arff

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.table import Chunk, Remarks, Table, check_width, distinct_names
from varmatch_cli.tables.text import NumberedText, TextFile, record_chunks

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:{{\s*({_QUOTED}|[^,}}\t]*))?", re.I
)
# Weka allows what liac-arff does not: a comment or a weight after a row, and tabs for commas.
_TAIL = re.compile(rf"({_QUOTED})|(?<![^\s,}}'\"])%.*|,\s*{{[\d.\s]+}}")
_TABS = re.compile(rf"({_QUOTED})|(?<=[^\s,{{])[ ]*\t\s*(?=[^\s,}}])")


def read_arff(text: TextFile) -> Table:
    lines = text.numbered_lines()
    attributes: list[NumberedText] = []
    for number, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            # A sparse row leaves out zeros, and the first value of a nominal attribute.
            attributes.append((number, f"{attribute[1]},{(attribute[2] or '0').strip()}"))
        elif line.lower().startswith("@data"):
            break
    else:
        raise VarmatchError(f"{text.label}: is not ARFF (it has no @data line)")
    check_width(text.label, len(attributes))
    data_line = number
    names, zeros = zip(*_parse(text.label, [None, None], attributes), strict=True)

    def data() -> Iterator[NumberedText]:
        return (
            entry for entry in text.numbered_lines() if entry[0] > data_line and entry[1][0] != "%"
        )

    def chunks() -> Iterator[Chunk]:
        return record_chunks(data(), len(names), partial(_parse, text.label, zeros))

    written = distinct_names([name or "" for name in names])
    return Table(text.label, written, chunks, any(data()), remarks=Remarks(text.notes))


def _parse(
    label: str, zeros: Sequence[str | None], lines: Sequence[NumberedText]
) -> list[list[str | None]]:
    """Every attribute is declared a string, so that numbers and dates come as written."""
    header = ["@relation r", *(f"@attribute a{i} string" for i in range(len(zeros))), "@data"]
    rows: list[list[str | None]] = []
    for is_sparse, run in groupby(lines, lambda entry: entry[1].startswith("{")):
        plain = [_plain(line, is_sparse) for _, line in run]
        try:
            form = arff.LOD_GEN if is_sparse else arff.DENSE_GEN
            for row in arff.load([*header, *plain], return_type=form)["data"]:
                rows.append(
                    [row.get(i, zero) for i, zero in enumerate(zeros)] if is_sparse else row
                )
        except (arff.ArffException, ValueError, KeyError) as error:
            cause = f"is not an ARFF row of {len(zeros)} values"
            raise VarmatchError(f"{label}, line {lines[len(rows)][0]}: {cause}") from error
    return rows


def _plain(line: str, is_sparse: bool) -> str:
    if "%" in line or "}" in line:
        line = _TAIL.sub(r"\1", line)
    if "\t" in line:
        line = _TABS.sub(lambda found: found[1] or (" " if is_sparse else ","), line)
    return line
