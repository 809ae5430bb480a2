"""Progress bars on stderr. They show in a terminal, and only once the command line asks."""

import sys
from collections.abc import Iterable
from contextvars import ContextVar

shown = ContextVar("shown", default=False)


def track[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    if not (shown.get() and sys.stderr.isatty()):
        return items
    from rich import console, progress

    stderr = console.Console(stderr=True)
    return progress.track(items, description, total, console=stderr, transient=True)
