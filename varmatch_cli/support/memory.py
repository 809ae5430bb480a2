"""Settings for processes that are varmatch's own: the command and its workers."""

import gc

_COLLECTOR_THRESHOLDS = (200_000, 20, 50)


def collect_seldom() -> None:
    """Rows are many small lists without cycles, which the collector would walk again and again."""
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
