"""The commands that work on tables and folders of them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import show
from varmatch_cli.options import ReadOptions


@p.reads("left", "right")
def align(
    left: p.Table,
    right: p.Table,
    *,
    left_options: ReadOptions,
    right_options: ReadOptions,
    values_only: p.ValuesOnly = False,
    candidates: Annotated[bool, Option("--candidates", help="Rank the alternatives too.")] = False,
    explain: Annotated[bool, Option("--explain", help="Give each match's evidence.")] = False,
    min_probability: Annotated[
        float | None, Option(min=0, max=1, help="Leave less likely pairs unmatched.")
    ] = None,
    method: p.Method = "fused",
    save: Annotated[Path | None, Option(help="Write a mapping for stack to this file.")] = None,
    report: p.Report = None,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Say which columns of two tables are the same."""
    result = api.align(**p.for_api(locals()))
    show(result, views.alignment_view(result), form)


@p.reads("left", "right")
def stack(
    tables: Annotated[
        list[str], Argument(help="The first is the left side; the rest are the right.")
    ],
    *,
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .tsv, .parquet or .xlsx file.")],
    left_options: ReadOptions,
    right_options: ReadOptions,
    mapping: Annotated[
        list[Path] | None,
        Option(help="From align --save: one for all later tables, or one for each."),
    ] = None,
    values_only: p.ValuesOnly = False,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Append tables under the first one's names, losing nothing."""
    if len(tables) < 2:
        raise BadParameter("give at least two tables")
    result = api.stack(**p.for_api(locals()))
    show(result, views.stacked_view(result), form)


@p.reads()
def union(
    query: p.Table,
    *,
    repo: p.Repo,
    options: ReadOptions,
    top: p.Top = 10,
    values_only: p.ValuesOnly = False,
    method: p.Method = "fused",
    neighbours: p.Neighbours = "exact",
    index: p.Index = None,
    report: p.Report = None,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Rank the tables of a folder that can be appended to yours."""
    result = api.union(**p.for_api(locals()))
    show(result, views.ranking_view(result), form)


@p.reads()
def search(
    query: p.Table,
    *,
    repo: p.Repo,
    options: ReadOptions,
    column: Annotated[str | None, Option(help="Search for this column only.")] = None,
    top: p.Top = 10,
    values_only: p.ValuesOnly = False,
    method: p.Method = "fused",
    neighbours: p.Neighbours = "exact",
    index: p.Index = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Find the columns of a folder that hold the same variables."""
    result = api.search(**p.for_api(locals()))
    show(result, views.search_view(result), form)


@p.reads()
def label(
    table: p.Table,
    *,
    options: ReadOptions,
    repo: Annotated[Path | None, Option(help="Take the names from this folder's tables.")] = None,
    index: p.Index = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Say what each column of a table is, from its values."""
    result = api.label(**p.for_api(locals()))
    show(result, views.labels_view(result), form)


def build(
    folder: p.Folder,
    index: p.Index = None,
    scheduler: Annotated[
        str | None, Option(help="Run on this Dask cluster.", metavar="ADDRESS")
    ] = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Profile a folder ahead of union and search."""
    result = api.build_index(**p.for_api(locals()))
    show(result, views.index_view(result, lists_skipped=False), form)


def info(
    folder: p.Folder, index: p.Index = None, form: p.Format = "table", model: p.Model = None
) -> None:
    """Show an index's size, counts, model and skipped files."""
    result = api.index_info(**p.for_api(locals()))
    show(result, views.index_view(result, lists_skipped=True), form)
