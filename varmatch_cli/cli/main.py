"""The `varmatch` command. It imports no numeric library until a command runs."""

import logging
import os
import sys
from contextlib import suppress
from typing import Annotated

from typer import Exit, Option, Typer

from varmatch_cli.cli import folder_commands, model_commands, stack_command, table_commands
from varmatch_cli.cli.process import run_as_process
from varmatch_cli.errors import VarmatchError
from varmatch_cli.support import progress
from varmatch_cli.support.printing import printable

# Typer's own tracebacks can print local variables, which hold users' cells.
app = Typer(pretty_exceptions_enable=False, no_args_is_help=True)
for module in (stack_command, table_commands, folder_commands, model_commands):
    app.add_typer(module.commands)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"varmatch {version('varmatch')}")
        raise Exit


@app.callback()
def start(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Recognise variables from their data."""
    progress.shown.set(True)


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a note that cannot be shown is no reason to stop
            print(printable(record.getMessage()), file=sys.stderr)


def run(arguments: list[str] | None = None) -> None:
    """Run one command. Always ends in SystemExit."""
    log = logging.getLogger("varmatch")
    handler = _Stderr()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        _invoke(arguments)
    except VarmatchError as error:
        log.error("error: %s", error)
        sys.exit(1)
    finally:
        log.removeHandler(handler)


def _invoke(arguments: list[str] | None) -> None:
    if sys.stdout is None:
        raise VarmatchError("standard output is closed; to discard it, send it to " + os.devnull)
    try:
        try:
            app(arguments, prog_name="varmatch")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as `head` has
        sys.exit(1)
    except OSError as error:  # the verbs answer for their own files
        where = error.filename or "standard output"
        raise VarmatchError(f"{where}: {error.strerror or error}") from error
    except MemoryError as error:
        raise VarmatchError("there is not enough memory") from error


def main() -> None:
    run_as_process(run)
