"""Telling the parts of one table from other tables of their width, where names cannot."""

from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.stacking.agreement import contradicts_positions
from varmatch_cli.stacking.sources import Opened
from varmatch_cli.support.progress import track

JUDGED_ROWS = 200  # of each table: a plain contradiction shows in far fewer


def parts_of_one_table(opened: list[Opened], matcher: Matcher) -> list[list[Opened]]:
    """Groups of tables that stack by position, each in the order given."""
    samples = (each.table.sample(JUDGED_ROWS) for each in track(opened, "Profiling parts"))
    profiles = profile_tables(samples, matcher.model)
    # The fullest table speaks for each group, whatever the order of the files.
    order = sorted(
        range(len(opened)),
        key=lambda i: (
            -int((profiles[i].sketches["shares"] > 0).sum()),
            profiles[i].sketches["hashes"].tobytes(),
        ),
    )
    groups: dict[int, list[int]] = {}
    for table in order:
        fitting = (
            first
            for first in groups
            if profiles[first].names == profiles[table].names
            and not contradicts_positions(profiles[first], profiles[table], matcher)
        )
        groups.setdefault(next(fitting, table), []).append(table)
    return [[opened[i] for i in sorted(group)] for group in groups.values()]
