"""The `varmatch` command. It imports no numeric library until a command runs."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress

import click

from varmatch_cli.cli import model_commands, table_commands
from varmatch_cli.errors import VarmatchError
from varmatch_cli.support import progress
from varmatch_cli.support.printing import printable


@click.group(commands=[*table_commands.COMMANDS, *model_commands.COMMANDS])
@click.version_option(package_name="varmatch", message="%(prog)s %(version)s")
def app() -> None:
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
