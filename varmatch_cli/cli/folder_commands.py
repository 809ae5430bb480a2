"""The commands that look through a folder of tables."""

from functools import partial
from typing import Annotated

from typer import Option, Typer

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import show
from varmatch_cli.cli.reading_options import reads
from varmatch_cli.options import ReadOptions

commands = Typer()
index_commands = Typer(
    name="index", help="Build and inspect indexes of folders.", epilog=p.example("index build lake")
)
commands.add_typer(index_commands)


@commands.command(epilog=p.example("union orders.csv --repo lake --top 5"))
@reads
def union(
    *,
    query: p.Query,
    repo: p.Repo,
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
    options: ReadOptions,
) -> None:
    """Rank the tables of a folder that can be appended to yours."""
    p.prepare_model(model, device)
    ranking = api.union(
        query,
        repo,
        top=top,
        values_only=values_only,
        method=method,
        neighbours=neighbours,
        options=options,
        index=index,
        report=report,
        force=force,
        model=model,
        device=device,
    )
    show(ranking, views.ranking_view, form)


@commands.command(epilog=p.example("search orders.csv --repo lake --column city"))
@reads
def search(
    *,
    query: p.Query,
    repo: p.Repo,
    column: Annotated[
        str | None, Option(metavar="NAME", help="Search for this column only.")
    ] = None,
    top: p.Top = 10,
    values_only: p.ValuesOnly = False,
    method: p.Method = "fused",
    neighbours: p.Neighbours = "exact",
    index: p.Index = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
    options: ReadOptions,
) -> None:
    """Find the columns of a folder that hold the same variables."""
    p.prepare_model(model, device)
    found = api.search(
        query,
        repo,
        column=column,
        top=top,
        values_only=values_only,
        method=method,
        neighbours=neighbours,
        options=options,
        index=index,
        model=model,
        device=device,
    )
    show(found, views.search_view, form)


@index_commands.command(epilog=p.example("index build lake"))
def build(
    folder: p.Folder,
    index: p.Index = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Profile a folder ahead of union and search."""
    built = api.build_index(folder, index=index, scheduler=scheduler, model=model, device=device)
    show(built, partial(views.index_view, lists_skipped=False), form)


@index_commands.command(epilog=p.example("index info lake --format json"))
def info(
    folder: p.Folder, index: p.Index = None, form: p.Format = "table", model: p.Model = None
) -> None:
    """Show an index's size, counts, model and skipped files."""
    found = api.index_info(folder, index=index, model=model)
    show(found, partial(views.index_view, lists_skipped=True), form)
