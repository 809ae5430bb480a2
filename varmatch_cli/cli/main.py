"""The `varmatch` command. It imports no numeric library until a command runs."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from varmatch_cli import progress
from varmatch_cli.cli import model_commands, table_commands
from varmatch_cli.errors import VarmatchError
from varmatch_cli.text import printable


def _group(about: str) -> typer.Typer:
    return typer.Typer(
        help=about,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("Recognise variables from their data.")
index, corpus = _group("Build and inspect indexes of folders."), _group("Fetch tables to train on.")
for command in (
    table_commands.align,
    table_commands.stack,
    table_commands.union,
    table_commands.search,
    table_commands.label,
    model_commands.train,
    model_commands.evaluate,
    model_commands.plot,
):
    app.command()(command)
index.command()(table_commands.build)
index.command()(table_commands.info)
corpus.command()(model_commands.openml)
app.add_typer(index, name="index")
app.add_typer(corpus, name="corpus")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("varmatch", version("varmatch"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    progress.shown.set(True)


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def run(arguments: list[str] | None = None) -> None:
    """Run one command. Always ends in SystemExit."""
    log, handler = logging.getLogger("varmatch"), _Stderr()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(arguments, prog_name="varmatch")
    except VarmatchError as error:
        log.error("error: %s", error)
        sys.exit(1)
    finally:
        log.removeHandler(handler)


def main() -> None:
    # Our matrices are small, and idle BLAS threads would spin on the cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Rows are many small lists without cycles, which the collector would walk again and again.
    gc.set_threshold(200_000, 20, 50)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run()
    finally:
        gc.freeze()  # spares a last collection of every imported module
