"""The `stack` command."""

from typing import Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli.output import Format, show
from varmatch_cli.cli.reading_options import reads
from varmatch_cli.cli.stack_view import stacked_view
from varmatch_cli.options import ReadOptions

NEEDS_A_LOOK = 3  # the exit status
SCHEMA = "Columns"  # a panel of the help
PYTHON_ONLY = ("mapping", "frame", "rejects_frame")  # of the result's fields

commands = Typer()


@commands.command(epilog=p.example("stack exports/ -o all.parquet --save mapping.json"))
@reads
def stack(
    *,
    tables: Annotated[list[str], Argument(metavar="INPUT", help="Tables, or folders of them.")],
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A .csv, .tsv, .parquet or .xlsx file.",
            rich_help_panel=p.OUTPUT,
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Decide, but write no table.", rich_help_panel=p.OUTPUT)
    ] = False,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help="Exit 3, writing no table, if anything needs a look.",
            rich_help_panel=p.OUTPUT,
        ),
    ] = False,
    target: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Fill the columns of this template, Table Schema or JSON Schema.",
            rich_help_panel=SCHEMA,
        ),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Follow a mapping that --save wrote.", rich_help_panel=SCHEMA),
    ] = None,
    save: Annotated[
        str | None,
        Option(metavar="FILE", help="Write the mapping, or extend it.", rich_help_panel=SCHEMA),
    ] = None,
    clean: Annotated[
        bool,
        Option("--clean", help="Give each column one type and spelling.", rich_help_panel=SCHEMA),
    ] = False,
    skip_unreadable: Annotated[
        bool,
        Option(
            "--skip-unreadable",
            help="List the files that cannot be read, and go on.",
            rich_help_panel="Reading",
        ),
    ] = False,
    all_sheets: Annotated[
        bool,
        Option(
            "--all-sheets",
            help="Read every sheet of named workbooks, as of those in a folder.",
            rich_help_panel="Reading",
        ),
    ] = False,
    report: p.Report = None,
    values_only: p.ValuesOnly = False,
    force: p.Force = False,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
    left_options: ReadOptions,
    right_options: ReadOptions,
) -> None:
    """Make one table of many, with one column for each variable.

    The first input is the left side, and the others are the right.
    """
    if output is None and not dry_run:
        raise BadParameter("Give an output with -o, or --dry-run.")
    if mapping is None:  # which mostly leaves nothing to match
        p.prepare_model(model, device)
    try:
        stacked = api.stack(
            tables,
            output,
            target=target,
            mapping=mapping,
            save=save,
            report=report,
            clean=clean,
            dry_run=dry_run,
            strict=strict,
            skip_unreadable=skip_unreadable,
            all_sheets=all_sheets,
            values_only=values_only,
            left_options=left_options,
            right_options=right_options,
            force=force,
            model=model,
            device=device,
        )
    except api.NeedsReviewError as refusal:
        _show(refusal.result, form, save, report)
        raise Exit(NEEDS_A_LOOK) from None
    _show(stacked, form, save, report)


def _show(stacked: api.Stacked, form: Format, save: str | None, report: str | None) -> None:
    printable = {key: value for key, value in vars(stacked).items() if key not in PYTHON_ONLY}
    show(printable, lambda _: stacked_view(stacked, save, report), form)
