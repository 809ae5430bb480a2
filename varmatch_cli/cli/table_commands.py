"""The commands that work on tables and folders of them."""

from functools import partial
from typing import Any

import click
from click import argument, option

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import Format, show
from varmatch_cli.cli.stack_view import stacked_view


@click.command()
@argument("left")
@argument("right")
@p.values_only
@p.flag("--candidates", "Rank the alternatives too.")
@p.flag("--explain", "Give each match's evidence.")
@option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave less likely pairs unmatched.",
)
@p.method
@option("--save", metavar="FILE", help="Write a mapping for stack.")
@p.report
@p.force
@p.form
@p.model
@p.device
@p.reads("left", "right")
def align(form: Format, **arguments: Any) -> None:
    """Say which columns of two tables are the same."""
    show(api.align(**arguments), views.alignment_view, form)


@click.command()
@argument("tables", nargs=-1, required=True)
@p.output("A .csv, .tsv, .parquet or .xlsx file.")
@option(
    "--mapping",
    multiple=True,
    metavar="FILE",
    help="From align --save: one for all later tables, or one for each.",
)
@p.values_only
@p.force
@p.form
@p.model
@p.device
@p.reads("left", "right")
def stack(form: Format, **arguments: Any) -> None:
    """Append tables under the first one's names.

    The first table is the left side, and the others are the right.
    """
    if len(arguments["tables"]) < 2:
        raise click.UsageError("Give at least two tables.")
    show(api.stack(**arguments), stacked_view, form)


@click.command()
@argument("query")
@p.repo
@p.top
@p.values_only
@p.method
@p.neighbours
@p.index
@p.report
@p.force
@p.form
@p.model
@p.device
@p.reads()
def union(form: Format, **arguments: Any) -> None:
    """Rank the tables of a folder that can be appended to yours."""
    show(api.union(**arguments), views.ranking_view, form)


@click.command()
@argument("query")
@p.repo
@option("--column", metavar="NAME", help="Search for this column only.")
@p.top
@p.values_only
@p.method
@p.neighbours
@p.index
@p.form
@p.model
@p.device
@p.reads()
def search(form: Format, **arguments: Any) -> None:
    """Find the columns of a folder that hold the same variables."""
    show(api.search(**arguments), views.search_view, form)


@click.command()
@argument("table")
@option("--repo", metavar="DIR", help="Take the names from this folder's tables.")
@p.index
@p.form
@p.model
@p.device
@p.reads()
def label(form: Format, **arguments: Any) -> None:
    """Say what each column of a table is, from its values."""
    show(api.label(**arguments), views.labels_view, form)


@click.group()
def index() -> None:
    """Build and inspect indexes of folders."""


@index.command()
@argument("folder")
@p.index
@option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@p.form
@p.model
@p.device
def build(form: Format, **arguments: Any) -> None:
    """Profile a folder ahead of union and search."""
    show(api.build_index(**arguments), partial(views.index_view, lists_skipped=False), form)


@index.command()
@argument("folder")
@p.index
@p.form
@p.model
def info(form: Format, **arguments: Any) -> None:
    """Show an index's size, counts, model and skipped files."""
    show(api.index_info(**arguments), partial(views.index_view, lists_skipped=True), form)


COMMANDS = [align, stack, union, search, label, index]
