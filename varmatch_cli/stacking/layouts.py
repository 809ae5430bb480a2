"""Tables with one header are one layout, which is decided once."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import PurePath

from varmatch_cli.stacking.headers import header_key, positions_in
from varmatch_cli.stacking.mapping import MappedLayout, Mapping
from varmatch_cli.stacking.sources import SHEET_MARK, Opened
from varmatch_cli.tables.table import Row, Sample, Table, unused_name

# The layouts share a budget of cells, so that many of them cost no more memory than a few.
SAMPLE_CELLS = 1_000_000
MOST_SAMPLE_ROWS = 2_000
FEWEST_SAMPLE_ROWS = 50
EXAMPLES = 3

type PartsOfOneTable = Callable[[list[Opened]], list[list[Opened]]]


@dataclass(eq=False)
class Layout:
    key: str  # its name in the mapping
    header: list[str]  # as the mapping or its first file spells it
    opened: list[Opened]
    sample_rows: int = MOST_SAMPLE_ROWS

    @property
    def tables(self) -> list[Table]:
        return [each.table for each in self.opened]

    @property
    def has_header(self) -> bool:
        return any(table.has_header for table in self.tables)

    @cached_property
    def rows_by_file(self) -> dict[str, list[Row]]:
        """Some rows of each of its tables, by label, in the order of the header."""
        rows_each = -(-self.sample_rows // len(self.opened))
        drawn: dict[str, list[Row]] = {}
        for table in sorted(self.tables, key=lambda table: table.label):
            sample = arranged(table.sample(rows_each), self.header)
            drawn.setdefault(table.label, []).extend(sample.rows)
        return drawn

    @cached_property
    def sample(self) -> Sample:
        """Rows drawn from all its tables."""
        return Sample(self.header, list(chain.from_iterable(self.rows_by_file.values())))

    def sample_under(self, names: list[str]) -> Sample:
        """The sample, as one of its files spells and orders the header."""
        return arranged(self.sample, names)

    def examples(self, name: str) -> list[str]:
        return self.sample.distinct(self.header.index(name), EXAMPLES)

    def recorded(self, earlier: MappedLayout | None) -> MappedLayout:
        """Its entry in a mapping, with the files of this run after those that it had."""
        earlier = earlier or MappedLayout(header=self.header)
        reading = earlier.reading
        if not earlier.files and reading == MappedLayout(header=self.header).reading:
            [(reading, _)] = Counter(each.options for each in self.opened).most_common(1)
        files = {os.path.abspath(file): file for file in earlier.files}
        by_file = dict(earlier.reading_by_file)
        for each in self.opened:
            file = files.setdefault(os.path.abspath(each.table.label), each.table.label)
            if each.options != by_file.get(file, reading):
                by_file[file] = each.options
        changes = {"reading": reading, "reading_by_file": by_file, "files": list(files.values())}
        return earlier.model_copy(update=changes)


def find_layouts(
    opened: Sequence[Opened], mapping: Mapping, values_only: bool, parts: PartsOfOneTable
) -> list[Layout]:
    """The layouts, in the order of their first tables. A known one has its key in the mapping."""
    keys_by_header = defaultdict(list)
    for key, stored in mapping.layouts.items():
        keys_by_header[header_key(stored.header)].append(key)
    known: dict[str, list[Opened]] = defaultdict(list)
    unseen: dict[tuple[str, ...], list[Opened]] = defaultdict(list)
    for each in opened:
        header = header_key(each.table.names)
        keys = keys_by_header[header]
        if len(keys) > 1:  # only its list of files tells such a layout from the others
            path = os.path.abspath(each.table.label)
            keys = [key for key in keys if path in map(os.path.abspath, mapping.layouts[key].files)]
        (known[keys[0]] if keys else unseen[header]).append(each)

    groups = []
    for group in unseen.values():
        is_named = not values_only and all(each.table.has_header for each in group)
        groups += [group] if is_named or len(group) == 1 else parts(group)
    place = {id(each): number for number, each in enumerate(opened)}
    groups.sort(key=lambda group: place[id(group[0])])
    layouts = [Layout(key, mapping.layouts[key].header, group) for key, group in known.items()]
    layouts += new_layouts(groups, taken=mapping.layouts)
    columns = max(sum(len(layout.header) for layout in layouts), 1)
    for layout in layouts:
        layout.sample_rows = min(max(SAMPLE_CELLS // columns, FEWEST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)
    return sorted(layouts, key=lambda layout: place[id(layout.opened[0])])


def new_layouts(groups: Sequence[list[Opened]], taken: Collection[str]) -> list[Layout]:
    """A layout for each group, named after its first file or sheet."""
    keys = set(taken)
    layouts = []
    for group in groups:
        first = group[0].table
        file, _, sheet = first.label.partition(SHEET_MARK)
        key = unused_name(f"{PurePath(file).stem} {sheet}".strip(), keys)
        keys.add(key)
        layouts.append(Layout(key, first.names, group))
    return layouts


def arranged(sample: Sample, header: list[str]) -> Sample:
    """The sample in the order and spelling of another header of its layout."""
    positions = positions_in(sample.names, header)
    if positions == sorted(positions):
        return Sample(header, sample.rows)
    return Sample(header, list(map(itemgetter(*positions), sample.rows)))
