"""Text formats that name their own columns: JSON Lines and ARFF."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.table import Chunk, Row, Table, check_width, distinct_names
from varmatch_cli.tables.text import TextFile

NumberedLine = tuple[int, str]

_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ARFF_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*")
_ARFF_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def _line_blocks(text: TextFile) -> Iterator[list[NumberedLine]]:
    first = 1
    for block in text.blocks():
        lines = re.split(r"\r\n?|\n", block) if "\r" in block else block.split("\n")
        yield [(number, line) for number, line in enumerate(map(str.strip, lines), first) if line]
        first += len(lines) - 1


def _chunk(lines: list[NumberedLine], parse: Callable[[int, str], Row]) -> Chunk:
    return Chunk(len(lines), lambda wanted: [parse(*lines[i]) for i in wanted])


def read_json_lines(text: TextFile) -> Table:
    def record(number: int, line: str) -> dict[str, Any]:
        try:
            value = _AS_WRITTEN.decode(line)
        except (ValueError, RecursionError) as error:
            raise VarmatchError(f"{text.label}, line {number}: is not JSON ({error})") from error
        if not isinstance(value, dict):
            raise VarmatchError(f"{text.label}, line {number}: is not a JSON object")
        return value

    keys: dict[str, Any] = {}
    for lines in _line_blocks(text):
        for number, line in lines:
            keys.update(record(number, line))
        check_width(text.label, len(keys))

    def parse(number: int, line: str) -> Row:
        def cell(key: str, value: object) -> str:
            if isinstance(value, str) or value is None:
                return value or ""
            return json.dumps(json.loads(line)[key], ensure_ascii=False)

        values = record(number, line)
        row = [cell(key, values.get(key)) for key in keys]
        if "\\ud" in line.lower():  # half a surrogate pair is valid JSON but is not text
            return [value.encode(errors="backslashreplace").decode() for value in row]
        return row

    return Table(
        text.label,
        distinct_names(list(keys)),
        lambda: (_chunk(lines, parse) for lines in _line_blocks(text)),
    )


def read_arff(text: TextFile) -> Table:
    names, zeros = [], []
    for data_line, line in (entry for lines in _line_blocks(text) for entry in lines):  # noqa: B007
        if attribute := _ARFF_ATTRIBUTE.match(line):
            names.append(_arff_value(attribute[1]))
            # A sparse row leaves out zeros, and the first value of a nominal attribute.
            nominal = attribute[2].startswith("{")
            zeros.append(
                _arff_value(_ARFF_CELL.findall(attribute[2].strip("{} "))[0]) if nominal else "0"
            )
        elif line.lower().startswith("@data"):
            break
    else:
        raise VarmatchError(f"{text.label}: is not ARFF (it has no @data line)")

    def chunks() -> Iterator[Chunk]:
        for lines in _line_blocks(text):
            data = [(n, line) for n, line in lines if n > data_line and line[0] != "%"]
            yield _chunk(data, partial(_arff_row, text.label, zeros))

    return Table(text.label, distinct_names(names), chunks)


def _arff_row(label: str, zeros: Sequence[str], number: int, line: str) -> Row:
    if not line.startswith("{"):
        return [_arff_value(cell) for cell in _ARFF_CELL.findall(line)]
    row = list(zeros)
    try:
        for entry in filter(None, _ARFF_CELL.findall(line.strip("{} "))):
            position, value = entry.split(None, 1)
            row[int(position)] = _arff_value(value)
    except (ValueError, IndexError) as error:
        raise VarmatchError(f"{label}, line {number}: is not a sparse ARFF row") from error
    return row


def _arff_value(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ARFF_ESCAPES.get(match[1], match[1]), cell[1:-1])
    return "" if cell == "?" else cell
