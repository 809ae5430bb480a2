"""Mappings that a person has reviewed, as training material."""

from dataclasses import replace
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable, label_columns, thinned
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.words import WordTable
from varmatch_cli.stacking.mapping import load_mapping
from varmatch_cli.support.files import same_file
from varmatch_cli.tables.reading import read


def add_mapping(path: Path, folder: Path, tables: list[CorpusTable], words: WordTable) -> None:
    """Make the mapping's two tables siblings, whose matched columns are namesakes."""
    mapping = load_mapping(path)
    if mapping.left is None or mapping.right is None:
        raise VarmatchError(f'{path}: needs the paths of its tables, as "left" and "right"')
    left, right = (_table(file, folder, tables, words) for file in (mapping.left, mapping.right))
    mapping.check("left", str(mapping.left), left.sample.names)
    mapping.check("right", str(mapping.right), right.sample.names)
    joined = right.family
    for table in tables:
        table.family = left.family if table.family == joined else table.family
    for table in (left, right):
        table.columns = [replace(column, is_reviewed=True) for column in table.columns]
    for link in mapping.links:
        i, j = left.sample.names.index(link.match.left), right.sample.names.index(link.match.right)
        name = informative_name(left.columns[i].name) or f"{path.stem} match {i}"
        variable = left.columns[i].variable or f"{name}:{left.family}"
        left.columns[i] = replace(left.columns[i], name=name, variable=variable)
        right.columns[j] = replace(right.columns[j], name=name, variable=variable)


def _table(file: Path, folder: Path, tables: list[CorpusTable], words: WordTable) -> CorpusTable:
    for table in tables:
        if same_file(folder / table.path, file):
            return table
    sample = read(file).sample()
    if len(sample.rows) < 2:
        raise VarmatchError(f"{file}: needs two rows or more to learn from")
    tables.append(CorpusTable(str(file.absolute()), file.name, "", "", thinned(sample)))
    label_columns(tables[-1:], words)
    return tables[-1]
