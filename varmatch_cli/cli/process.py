"""The command's process: its standard streams, its signals and its end."""

import atexit
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

from varmatch_cli.support.memory import collect_seldom

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_KILLED_BY_SIGNAL = 128  # plus its number, as a shell reports it


def run_as_process(command: Callable[[], None]) -> None:
    """`command` ends in SystemExit."""
    # Our matrices are small, and idle BLAS threads would spin on the cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    _prepare_streams()
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, a hang-up stays ignored
            signal.signal(number, _unwind)
    status: int | None = None

    @atexit.register  # the first to be registered is the last to run
    def leave() -> None:
        """Skip taking the libraries apart, which is a tenth of a small job's time."""
        if status is not None:
            with suppress(OSError, AttributeError):  # stdout is full or closed, as was said
                sys.stdout.flush()
            os._exit(status)

    try:
        command()
    except SystemExit as ended:
        if isinstance(ended.code, int):
            status = ended.code
        raise


def _prepare_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stderr is None:  # it is closed, and print would fall back on stdout
        sys.stderr = io.StringIO()


def _unwind(number: int, frame: FrameType | None) -> None:
    """Leave through every `finally`, which removes partial files and ends workers."""
    for each in _ENDING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # a second one would cut that short
    sys.exit(_KILLED_BY_SIGNAL + number)
