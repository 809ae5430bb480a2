"""Mappings that a person has reviewed, as training material."""

import logging
from dataclasses import replace
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, thinned
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.words import WordTable
from varmatch_cli.options import ReadOptions
from varmatch_cli.stacking.headers import header_key, positions_in
from varmatch_cli.stacking.mapping import MappedLayout, Mapping
from varmatch_cli.stacking.pair_mapping import PairMapping, load_any_mapping, migrate
from varmatch_cli.stacking.sources import SHEET_MARK, Opened
from varmatch_cli.support.files import same_file
from varmatch_cli.tables.reading import read
from varmatch_cli.tables.table import Table

log = logging.getLogger("varmatch")


def add_mapping(path: Path, folder: Path, tables: list[CorpusTable], words: WordTable) -> None:
    """Make a table of each layout siblings, whose merged columns are namesakes."""
    mapping, files = _with_tables(path)
    siblings = {key: _corpus_table(table, folder, tables, words) for key, table in files.items()}
    family = next(iter(siblings.values())).family
    joined = {sibling.family for sibling in siblings.values()}
    for table in tables:
        if table.family in joined:
            table.family = family
    positions = {}
    for key, sibling in siblings.items():
        sibling.columns = [replace(column, is_reviewed=True) for column in sibling.columns]
        header = mapping.layouts[key].header
        positions[key] = dict(zip(header, positions_in(sibling.sample.names, header), strict=True))

    for number, output in enumerate(mapping.columns):
        merged = [
            (siblings[key].columns, positions[key][recipe.columns[0]])
            for key, recipe in output.recipes.items()
            if key in siblings and len(recipe.columns) == 1 and not recipe.part
        ]
        if len(merged) < 2:
            continue
        first = merged[0][0][merged[0][1]]
        name = informative_name(first.name) or f"{path.stem} match {number}"
        variable = first.variable or f"{name}:{family}"
        for columns, position in merged:
            columns[position] = replace(columns[position], name=name, variable=variable)


def _with_tables(path: Path) -> tuple[Mapping, dict[str, Table]]:
    """The mapping, and a table for each layout that still has one."""
    mapping = load_any_mapping(path)
    if isinstance(mapping, PairMapping):
        if mapping.left is None or mapping.right is None:
            raise VarmatchError(f'{path}: needs the paths of its tables, as "left" and "right"')
        sides = [read(path.parent / side) for side in (mapping.left, mapping.right)]
        migrated, layouts = migrate([mapping], [Opened(side, ReadOptions()) for side in sides])
        return migrated, {layout.key: layout.tables[0] for layout in layouts}
    found = {key: _first_table(layout) for key, layout in mapping.layouts.items()}
    tables = {key: table for key, table in found.items() if table}
    if len(tables) < 2:
        raise VarmatchError(f"{path}: to learn from it, the files of two layouts must be in place")
    for key in found.keys() - tables.keys():
        log.warning('%s: no file of the layout "%s" is there to learn from', path, key)
    return mapping, tables


def _first_table(layout: MappedLayout) -> Table | None:
    for label in layout.files:
        file, _, sheet = label.partition(SHEET_MARK)
        options = layout.reading_by_file.get(label, layout.reading)
        if Path(file).is_file():
            table = read(file, replace(options, sheet=sheet or options.sheet))
            if header_key(table.names) == header_key(layout.header):
                return table
    return None


def _corpus_table(
    table: Table, folder: Path, tables: list[CorpusTable], words: WordTable
) -> CorpusTable:
    """The table as the corpus has it, to which it is added if need be."""
    file = Path(table.label)
    for known in tables:
        if known.sample.names == table.names and same_file(folder / known.path, file):
            return known
    sample = table.sample()
    if len(sample.rows) < 2:
        raise VarmatchError(f"{file}: needs two rows or more to learn from")
    tables.append(CorpusTable(str(file.absolute()), file.name, "", "", thinned(sample)))
    label_columns(tables[-1:], words)
    return tables[-1]
