"""Drawing lines from a large text file without reading it through.

A random byte falls in a line as often as the line is long. Keeping each such line with a chance
inverse to its length makes the draw uniform.
"""

from itertools import islice
from pathlib import Path

import numpy as np

from varmatch_cli.support.arrays import scramble

PROBED_BYTES = 32_000_000  # a smaller file is read through in a twentieth of a second
PROBES_A_LINE = 3
LINES_MEASURED = 200
MAX_REACH = 1 << 16
TOLERANCE = 0.02  # the share of lines that a draw may slight, before the file is read through


def draw_lines(path: Path, first_line: int, count: int) -> list[bytes] | None:
    """Lines in the file's order, the same on every run. None if their lengths vary too much."""
    with path.open("rb") as file:
        if not all(file.readline(MAX_REACH).endswith(b"\n") for _ in range(first_line - 1)):
            return None
        body = range(file.tell(), path.stat().st_size)
        first_lines = islice(iter(lambda: file.readline(MAX_REACH), b""), LINES_MEASURED)
        reach = min(2 * max(map(len, first_lines), default=1), MAX_REACH)
    probes = np.arange(PROBES_A_LINE * max(count, LINES_MEASURED))
    offsets = np.sort(scramble(probes) % np.uint64(len(body))) + body.start

    found: dict[int, bytes] = {}
    with path.open("rb", buffering=0) as raw:
        for offset in offsets.tolist():
            window_start = raw.seek(max(offset - reach, body.start))
            window = raw.read(2 * reach)
            start = window.rfind(b"\n", 0, offset - window_start) + 1
            stop = window.find(b"\n", offset - window_start) + 1
            if stop and (start or window_start == body.start):
                found[window_start + start] = window[start:stop]
    # Probes also meet in one line, all the more if the file has few.
    if len(found) < (1 - 3 * TOLERANCE) * len(probes):
        return None
    lines = list(found.values())
    lengths = np.fromiter(map(len, lines), int)
    ranks = lengths * (scramble(np.fromiter(found, int)) / 2.0**64)
    cutoff = np.partition(ranks, count)[count]
    chosen = np.flatnonzero(ranks < cutoff)
    if np.mean(lengths[chosen] < cutoff) > TOLERANCE:  # these were sure to be kept
        return None
    return [lines[position] for position in chosen.tolist()]
