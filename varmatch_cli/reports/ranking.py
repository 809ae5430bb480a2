"""The report of union: a section for each table that was found."""

from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.index.queries import RankedTable
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.description import describe_matches
from varmatch_cli.matching.explanation import explain
from varmatch_cli.options import ReadOptions
from varmatch_cli.profiling.opening import Input
from varmatch_cli.reports.alignments import Section, write_report
from varmatch_cli.tables.reading import read_file


def write_ranking(
    path: Path, query: Input, folder: Path, found: list[RankedTable], matcher: Matcher
) -> None:
    sections = (_section(query, folder, ranked, matcher) for ranked in found)
    write_report(path, f"Tables to append to {query.table.label}", sections)


def _section(query: Input, folder: Path, ranked: RankedTable, matcher: Matcher) -> Section:
    table = ranked.table
    comparison = ranked.comparison
    # The index holds no cells, so the page's values come from the files.
    sample = read_file(folder / table.path, table.path, ReadOptions(sheet=table.sheet)).sample()
    if sample.names != comparison.right.names:
        raise VarmatchError(f"{table.path}: changed while it was being read; run again")
    evidence = explain(comparison, matcher, query.sample, sample)
    matches = describe_matches(comparison, query.sample, sample, evidence)
    title = f"{table.where}: score {table.score:.2f}, c = {table.c}"
    return Section(title, comparison, matches, query.sample, sample)
