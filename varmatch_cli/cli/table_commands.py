"""The commands that work on one table or two."""

from typing import Annotated

from typer import Argument, Option, Typer

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import show
from varmatch_cli.cli.reading_options import reads
from varmatch_cli.options import ReadOptions

commands = Typer()


@commands.command(epilog=p.example("align orders.csv export.xlsx --explain"))
@reads
def align(
    *,
    left: Annotated[str, Argument(metavar="LEFT", help="A table, or - for standard input.")],
    right: Annotated[str, Argument(metavar="RIGHT", help="The table to compare it with.")],
    values_only: p.ValuesOnly = False,
    min_probability: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="P",
            help="Leave less likely pairs unmatched.",
            rich_help_panel=p.MATCHING,
        ),
    ] = None,
    method: p.Method = "fused",
    candidates: Annotated[
        bool, Option("--candidates", help="Rank the alternatives too.", rich_help_panel=p.OUTPUT)
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Say what decided each match.", rich_help_panel=p.OUTPUT)
    ] = False,
    save: Annotated[
        str | None,
        Option(metavar="FILE", help="Write a mapping for stack.", rich_help_panel=p.OUTPUT),
    ] = None,
    report: p.Report = None,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
    left_options: ReadOptions,
    right_options: ReadOptions,
) -> None:
    """Say which columns of two tables are the same."""
    p.prepare_model(model, device)
    alignment = api.align(
        left,
        right,
        values_only=values_only,
        candidates=candidates,
        explain=explain,
        min_probability=min_probability,
        method=method,
        left_options=left_options,
        right_options=right_options,
        save=save,
        report=report,
        force=force,
        model=model,
        device=device,
    )
    show(alignment, views.alignment_view, form)


@commands.command(epilog=p.example("label headerless.csv"))
@reads
def label(
    *,
    table: Annotated[str, Argument(metavar="FILE", help="A table, or - for standard input.")],
    repo: Annotated[
        str | None, Option(metavar="DIR", help="Take the names from this folder's tables.")
    ] = None,
    index: p.Index = None,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
    options: ReadOptions,
) -> None:
    """Say what each column of a table is, from its values."""
    p.prepare_model(model, device)
    labels = api.label(table, repo=repo, options=options, index=index, model=model, device=device)
    show(labels, views.labels_view, form)
