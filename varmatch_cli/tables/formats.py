"""Telling a file's format, by its name and its first bytes."""

import re
import zipfile
from pathlib import Path
from typing import Literal

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.storage import UNPACKING_ERRORS, ZIP_START, Stored, archived_files

Format = Literal["delimited", "parquet", "excel", "json", "arff"]

FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    ".arff": "arff",
}
PEEKED_BYTES = 512

_PARQUET_START = b"PAR1"
_XLS_START = b"\xd0\xcf\x11\xe0"
_RECORDS_START = re.compile(rb'[\s\xef\xbb\xbf]*(\[\s*)?{\s*"')


def suffix_of(name: str) -> str:
    """`.csv` for `a.csv.gz`."""
    stem, dot, ending = name.lower().rpartition(".")
    if ending in ("gz", "zst", "zip"):
        stem, dot, ending = stem.rpartition(".")
    return dot + ending if stem else ""


def inner_name(path: Path) -> str:
    """The name of a zip archive's only file, or else the file's own."""
    if path.suffix.lower() == ".zip" and suffix_of(path.name) not in FORMATS:
        try:
            with zipfile.ZipFile(path) as archive:
                [name] = archived_files(archive)
                return name
        except (*UNPACKING_ERRORS, ValueError):
            pass
    return path.name


def find_format(stored: Stored, suffix: str) -> Format:
    """Binary formats are known by their first bytes, whatever they are called."""
    named = FORMATS.get(suffix)
    start = _peek(stored)
    if start.startswith(_PARQUET_START) and named != "delimited":
        return "parquet"
    if start.startswith((ZIP_START, _XLS_START)):
        return "excel"
    if suffix == ".xls" and b"\t" in start and not start.lstrip().startswith(b"<"):
        return "delimited"  # what some programs export as a workbook
    return named or ("json" if _RECORDS_START.match(start) else "delimited")


def _peek(stored: Stored) -> bytes:
    with stored.unpacked() as file:
        return file.read(PEEKED_BYTES)


def holds_table(path: Path) -> bool:
    """Whether a `.json` file is an array of objects, or an archive has one table file."""
    suffix = suffix_of(inner_name(path))
    if suffix != ".json":
        return suffix in FORMATS
    try:
        records = _RECORDS_START.match(_peek(Stored.at(path, path.name)))
    except VarmatchError:
        return False
    return bool(records and records[1])
