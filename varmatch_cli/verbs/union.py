"""Which tables of a folder can be appended to one."""

from pathlib import Path

from varmatch_cli.index.queries import Query, check_top
from varmatch_cli.index.store import Store
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, Method, Neighbours, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import Ranking
from varmatch_cli.support.files import check_page
from varmatch_cli.tables.reading import Source, path_of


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
    """Rank the tables under a folder that can be appended to the query.

    Args:
        query: A table: a path, a frame, or "-" for standard input.
        repo: The folder to look in. Its index is brought up to date first.
        top: The most tables to list.
        values_only: Ignore the columns' names.
        method: "fused" weighs all evidence; "embedding" is the paper's distance alone.
        neighbours: "exact" scans every column; "approximate" searches a graph.
        options: How to read the table, where it should not be worked out.
        index: A folder to keep the index under, in place of the user's cache.
        report: An HTML page to write, with each table's matches and their values.
        force: Let the report replace a file that is no page. An input is never replaced.
        model: A model folder or a Hub id; the bundled model by default.
        device: Where columns are embedded: "auto", "cpu" or "cuda".

    Returns:
        The tables, best first, and the files that could not be read.
    """
    check_top(top)
    loaded, [own] = open_inputs([query], [options], model, device)
    matcher = Matcher(loaded, method, values_only)
    store = Store(repo, index, model, device)
    if report is not None:
        inputs = [*store.inputs_at_risk(Path(report)), *filter(None, [path_of(query)])]
        check_page(Path(report), inputs, force)
    found = store.use(lambda snapshot: Query(snapshot, own, matcher, neighbours).union(top))
    if report is not None:
        from varmatch_cli.reports.ranking import write_ranking

        write_ranking(Path(report), own, Path(repo), found, matcher)
    return Ranking([ranked.table for ranked in found], store.skipped)
