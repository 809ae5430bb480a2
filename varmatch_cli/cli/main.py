"""The `varmatch` command. It imports no numeric library until a command runs."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import Annotated

from typer import Exit, Option, Typer

from varmatch_cli.cli import folder_commands, model_commands, stack_command, table_commands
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
    status: list[int] = []
    atexit.register(_leave, status)  # the first to be registered is the last to run
    try:
        run()
    except SystemExit as ended:
        status += [ended.code] if isinstance(ended.code, int) else []
        raise


def _leave(status: list[int]) -> None:
    """Skip taking the libraries apart, which is a tenth of a small job's time."""
    if status:
        with suppress(OSError):
            sys.stdout.flush()
            os._exit(status[0])
