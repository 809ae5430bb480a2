"""Which columns of a folder hold the same variables as a table's."""

from varmatch_cli.errors import unknown_column
from varmatch_cli.index.queries import Query, check_top
from varmatch_cli.index.store import Store
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, Method, Neighbours, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import SearchResult
from varmatch_cli.tables.reading import Source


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
    """For each column of the query, find the folder's columns that hold the same variable.

    Args:
        query: A table: a path, a frame, or "-" for standard input.
        repo: The folder to look in. Its index is brought up to date first.
        column: The one column to search for; all of them by default.
        top: The most matches to list for a column.
        values_only: Ignore the columns' names.
        method: "fused" weighs all evidence; "embedding" is the paper's distance alone.
        neighbours: "exact" scans every column; "approximate" searches a graph.
        options: How to read the table, where it should not be worked out.
        index: A folder to keep the index under, in place of the user's cache.
        model: A model folder or a Hub id; the bundled model by default.
        device: Where columns are embedded: "auto", "cpu" or "cuda".

    Returns:
        Each column's matches, best first, and the files that could not be read.
    """
    check_top(top)
    loaded, [own] = open_inputs([query], [options], model, device)
    names = own.profile.names
    if column is not None and column not in names:
        raise unknown_column(own.table.label, column, names)
    wanted = None if column is None else [names.index(column)]
    matcher = Matcher(loaded, method, values_only)
    store = Store(repo, index, model, device)
    hits = store.use(lambda snapshot: Query(snapshot, own, matcher, neighbours).search(top, wanted))
    return SearchResult(hits, store.skipped)
