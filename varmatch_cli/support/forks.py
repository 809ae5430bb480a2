"""Noticing a process in which polars would wait for ever.

A forked child inherits polars' thread pool without its threads, and the pool cannot be restarted.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from varmatch_cli.errors import VarmatchError

_POOL_THREAD = re.compile(r"polars-\d+\n")

_pool_owner: int | None = None  # the process that had the pool running when it forked


def refuse_if_forked() -> None:
    if _pool_owner not in (None, os.getpid()):
        raise VarmatchError(
            "this process was forked after polars had started its threads, so it would hang; "
            'start workers with multiprocessing.get_context("spawn")'
        )


def _note_running_pool() -> None:
    """Only Linux lists threads so, and elsewhere a fork is seldom safe enough to be used."""
    global _pool_owner
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError, UnicodeError):  # the thread has just ended, or is not polars'
            if _POOL_THREAD.fullmatch(name.read_text()):
                _pool_owner = os.getpid()
                return


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_note_running_pool)
