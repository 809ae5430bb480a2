"""The verbs that work on a folder of tables."""

import logging
from pathlib import Path

from varmatch_cli.errors import VarmatchError, unknown_column
from varmatch_cli.index.queries import Query
from varmatch_cli.index.store import Snapshot, Store
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, Method, Neighbours, PathName, ReadOptions
from varmatch_cli.profiling.opening import Input, open_inputs
from varmatch_cli.results import IndexInfo, Ranking, SearchResult, Skipped, UnionTable
from varmatch_cli.support.files import check_page
from varmatch_cli.tables.reading import Source, path_of, read_file

SKIPPED_NAMED = 20

log = logging.getLogger("varmatch")


def build_index(
    folder: PathName,
    *,
    index: PathName | None = None,
    scheduler: str | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> IndexInfo:
    """Profile the files under a folder that are new or changed, and check the rest's profiles."""
    store = Store(folder, index, model, device)

    def check(snapshot: Snapshot) -> IndexInfo:
        for segment in snapshot.segments:
            segment.verify()
        return store.info(snapshot)

    info = store.use(check, scheduler)
    _name_skipped(info.skipped)
    return info


def index_info(
    folder: PathName, *, index: PathName | None = None, model: ModelName = None
) -> IndexInfo:
    """Describe a folder's index as it stands."""
    store = Store(folder, index, model)
    return store.info(store.look())


def union(
    query: Source,
    repo: PathName,
    *,
    top: int = 10,
    values_only: bool = False,
    method: Method = "fused",
    neighbours: Neighbours = "exact",
    options: ReadOptions | None = None,
    index: PathName | None = None,
    report: PathName | None = None,
    force: bool = False,
    model: ModelName = None,
    device: Device = "auto",
) -> Ranking:
    """Rank the tables under a folder that can be appended to the query."""
    _check_top(top)
    loaded, [own] = open_inputs([query], [options], model, device)
    store = Store(repo, index, model, device)
    if report is not None:
        inputs = [*store.inputs_at_risk(Path(report)), *filter(None, [path_of(query)])]
        check_page(Path(report), inputs, force)
    matcher = Matcher(loaded, method, values_only)

    def rank(snapshot: Snapshot) -> tuple[list[tuple[UnionTable, Comparison]], list[Skipped]]:
        return Query(snapshot, own.profile, own.place, matcher, neighbours).union(
            top
        ), snapshot.skipped

    found, skipped = store.use(rank)
    _name_skipped(skipped)
    if report is not None:
        _report(Path(report), own, Path(repo), found, matcher)
    return Ranking([table for table, _ in found], skipped)


def search(
    query: Source,
    repo: PathName,
    *,
    column: str | None = None,
    top: int = 10,
    values_only: bool = False,
    method: Method = "fused",
    neighbours: Neighbours = "exact",
    options: ReadOptions | None = None,
    index: PathName | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> SearchResult:
    """For each column of the query, the repository's columns that hold the same variable."""
    _check_top(top)
    loaded, [own] = open_inputs([query], [options], model, device)
    names = own.table.names
    if column is not None and column not in names:
        raise unknown_column(own.table.label, column, names)
    columns = list(range(len(names))) if column is None else [names.index(column)]
    store, matcher = Store(repo, index, model, device), Matcher(loaded, method, values_only)
    return search_columns(store, own, columns, top, matcher, neighbours)


def search_columns(
    store: Store, own: Input, columns: list[int], top: int, matcher: Matcher, neighbours: Neighbours
) -> SearchResult:
    def find(snapshot: Snapshot) -> SearchResult:
        hits = Query(snapshot, own.profile, own.place, matcher, neighbours).search(columns, top)
        return SearchResult(hits, snapshot.skipped)

    result = store.use(find)
    _name_skipped(result.skipped)
    return result


def _check_top(top: int) -> None:
    if top < 1:
        raise VarmatchError(f"top is at least 1, not {top}")


def _name_skipped(skipped: list[Skipped]) -> None:
    for each in skipped[:SKIPPED_NAMED]:
        log.warning("skipped %s: %s", each.path, each.cause)
    if skipped:
        rest = "; varmatch index info lists them all" if len(skipped) > SKIPPED_NAMED else ""
        log.warning("%d skipped in all%s", len(skipped), rest)


def _report(
    path: Path,
    own: Input,
    folder: Path,
    found: list[tuple[UnionTable, Comparison]],
    matcher: Matcher,
) -> None:
    from varmatch_cli.matching.description import describe_matches
    from varmatch_cli.matching.explanation import explain
    from varmatch_cli.reports.alignments import Section, write_report

    def section(table: UnionTable, comparison: Comparison) -> Section:
        # The index holds no cells, so the page's values come from the files.
        sample = read_file(folder / table.path, table.path, ReadOptions(sheet=table.sheet)).sample()
        if sample.names != comparison.right.names:
            raise VarmatchError(f"{table.path}: changed while it was being read; run again")
        matches = describe_matches(comparison, own.sample, sample, explain(comparison, matcher))
        title = f"{table.where}: score {table.score:.2f}, c = {table.c}"
        return Section(title, comparison, matches, own.sample, sample)

    write_report(path, f"Tables to append to {own.table.label}", (section(*each) for each in found))
