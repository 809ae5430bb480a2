"""A folder of tables as labelled training material."""

import csv
import logging
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.labels import column_kinds, name_classes, variable_of
from varmatch_cli.model.words import WordTable
from varmatch_cli.results import Skipped
from varmatch_cli.support.progress import track
from varmatch_cli.tables.folder import read_tables, scan
from varmatch_cli.tables.table import Sample

MANIFEST = "manifest.csv"
MAX_ROWS = 1_000

log = logging.getLogger("varmatch")


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    kind: str  # n, d or t
    variable: str  # empty when unknown
    is_reviewed: bool = False  # a person has said what it matches, if anything


@dataclass
class CorpusTable:
    path: str
    family: str
    split: str
    origin: str
    sample: Sample
    columns: list[Column] = field(default_factory=list)

    @property
    def family_code(self) -> int:
        """What a model records of the families that it was trained on."""
        return zlib.crc32(self.family.encode(errors="replace"))


def read_corpus(folder: Path, splits: set[str]) -> list[CorpusTable]:
    """Without a manifest, each table is a family of its own and belongs to every split."""
    entries = {path: {"path": path} for path in scan(folder, [])}
    if entries.pop(MANIFEST, None):
        with (folder / MANIFEST).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if not all(row.get("path") for row in rows):
            raise VarmatchError(f"{folder / MANIFEST}: every row needs a path")
        entries = {row["path"]: row for row in rows if row.get("split", "") in {"", *splits}}
    tables = []
    for path in track(sorted(entries), "Reading tables"):
        entry = entries[path]
        for _, sample in read_tables(folder, path):
            if isinstance(sample, Skipped):
                log.warning("skipped %s: %s", sample.path, sample.cause)
            elif len(sample.rows) > 1:
                about = entry.get("family") or path, entry.get("split", ""), entry.get("origin", "")
                tables.append(CorpusTable(path, *about, thinned(sample)))
    if not tables:
        raise VarmatchError(f"{folder}: holds no table of two rows or more to use")
    return tables


def thinned(sample: Sample) -> Sample:
    return Sample(sample.names, sample.rows[:: 1 + max(0, len(sample.rows) - 1) // MAX_ROWS])


def label_columns(tables: Sequence[CorpusTable], words: WordTable) -> None:
    classes = name_classes([name for table in tables for name in table.sample.names], words)
    for table, kinds in zip(tables, column_kinds([table.sample for table in tables]), strict=True):
        cells = zip(*table.sample.rows, strict=True)
        table.columns = [
            Column(name, column, kind, variable_of(name, kind, classes))
            for name, column, kind in zip(table.sample.names, cells, kinds, strict=True)
        ]


def by_family(tables: Sequence[CorpusTable]) -> dict[str, list[CorpusTable]]:
    families = defaultdict(list)
    for table in tables:
        families[table.family].append(table)
    return dict(families)


def by_variable(tables: Sequence[CorpusTable]) -> dict[str, dict[str, list[Column]]]:
    """For each variable, its columns in each family."""
    found: dict[str, dict[str, list[Column]]] = {}
    for table in tables:
        for column in table.columns:
            if column.variable:
                found.setdefault(column.variable, {}).setdefault(table.family, []).append(column)
    return found


def as_sample(columns: Sequence[Column]) -> Sample:
    return Sample(
        [column.name for column in columns], list(zip(*(c.cells for c in columns), strict=True))
    )
