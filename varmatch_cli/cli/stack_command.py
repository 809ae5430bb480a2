"""The `stack` command."""

from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli.output import show
from varmatch_cli.cli.reading_options import reads
from varmatch_cli.cli.stack_view import stacked_view
from varmatch_cli.options import ReadOptions

commands = Typer()


@commands.command(epilog=p.example("stack january.csv february.xlsx -o all.parquet"))
@reads
def stack(
    *,
    tables: Annotated[list[str], Argument(metavar="INPUT...", help="The tables.")],
    output: Annotated[
        str, Option("-o", "--output", metavar="PATH", help="A .csv, .tsv, .parquet or .xlsx file.")
    ],
    mapping: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="From align --save: one for all later tables, or one each."),
    ] = None,
    values_only: p.ValuesOnly = False,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
    left_options: ReadOptions,
    right_options: ReadOptions,
) -> None:
    """Append tables under the first one's names.

    The first table is the left side, and the others are the right.
    """
    if len(tables) < 2:
        raise BadParameter("Give at least two tables.")
    stacked = api.stack(
        tables,
        output,
        mapping=mapping,
        values_only=values_only,
        left_options=left_options,
        right_options=right_options,
        force=force,
        model=model,
        device=device,
    )
    show(stacked, stacked_view, form)
