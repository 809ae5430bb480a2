"""The rows of the stacked table. They follow the mapping, and nothing else."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.stacking.headers import positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.support.progress import track
from varmatch_cli.tables.as_text import without_surrogates
from varmatch_cli.tables.table import Table, column_key, shared_type

if TYPE_CHECKING:
    from varmatch_cli.cleaning.converting.cleaner import Cleaner

# Some rows: their table's number, how many they are, and the output columns that they fill.
type Filled = tuple[int, int, dict[str, pl.Series]]


class StackedRows:
    """`counts`, `rejected` and `doubts` are those of the last pass over `frames`."""

    def __init__(self, plan: StackPlan, keeps_types: bool) -> None:
        self._plan = plan
        self._keeps_types = keeps_types
        self._recipes = {each.key: plan.mapping.recipes_of(each.key) for each in plan.layouts}
        self._keys = [_column_keys(table, layout) for table, layout in plan.tables]
        cleaner = self._cleaner(None)
        self._cleaned_types = cleaner.dtypes if cleaner else {}
        types = (self._shared_types() if keeps_types else {}) | self._cleaned_types
        self._source = plan.source_column
        names = [*(column.name for column in plan.mapping.columns), self._source]
        self.schema = pl.Schema({name: types.get(name, pl.String()) for name in names})
        self.counts: list[int] = []  # of each table's rows
        self.rejected: dict[str, int] = {}  # cells, by output column
        self.doubts: list[CleaningDoubt] = []

    def frames(self, rejects: Path | None = None) -> Iterator[pl.DataFrame]:
        """Bounded frames with the output's names and types, null where a layout lacks a column."""
        cleaner = self._cleaner(rejects)
        counts = [0] * len(self._plan.tables)
        # The cleaner can do nothing for a layout that fills no column, whose rows still count.
        cleaned: list[int] = []
        plain: list[int] = []
        for number, (_, layout) in enumerate(self._plan.tables):
            (cleaned if cleaner and self._recipes[layout.key] else plain).append(number)
        streams = [self._plain(plain), self._cleaned(cleaned, cleaner) if cleaner else ()]
        for number, height, filled in heapq.merge(*streams, key=itemgetter(0)):
            label = without_surrogates(self._plan.tables[number][0].label)
            filled[self._source] = pl.Series([label]).new_from_index(0, height)
            counts[number] += height
            yield self._completed(filled, height)
        self.counts = counts
        if cleaner:
            self.rejected = dict(cleaner.rejected)
            self.doubts = cleaner.doubts

    def _cleaner(self, rejects: Path | None) -> Cleaner | None:
        if not self._plan.mapping.rewrites_cells:
            return None
        from varmatch_cli.cleaning.converting.cleaner import Cleaner

        return Cleaner(self._plan.mapping.columns, typed=self._keeps_types, rejects=rejects)

    def _plain(self, numbers: list[int]) -> Iterator[Filled]:
        for number in track(numbers, "Stacking") if numbers else ():
            table, _ = self._plan.tables[number]
            passed = self._passed(number)
            for frame in table.frames({key: self.schema[name] for name, key in passed.items()}):
                filled = {name: frame.get_column(key) for name, key in passed.items()}
                yield number, frame.height, filled

    def _cleaned(self, numbers: list[int], cleaner: Cleaner) -> Iterator[Filled]:
        from varmatch_cli.cleaning.converting.pieces import FileFrames

        def file(number: int) -> FileFrames:
            table, layout = self._plan.tables[number]
            keys = self._keys[number]
            types: dict[str, pl.DataType] = dict.fromkeys(keys.values(), pl.String())
            types |= {key: self.schema[name] for name, key in self._passed(number).items()}
            named = (
                pl.DataFrame({name: frame.get_column(key) for name, key in keys.items()})
                for frame in table.frames(types)
            )
            return FileFrames(layout.key, table.label, named)

        for place, frame in cleaner.clean(map(file, track(numbers, "Cleaning"))):
            yield numbers[place], frame.height, frame.to_dict()

    def _passed(self, number: int) -> dict[str, str]:
        """The output columns that a table fills with untouched cells, and its keys for them."""
        _, layout = self._plan.tables[number]
        return {
            output: self._keys[number][recipe.columns[0]]
            for output, recipe in self._recipes[layout.key].items()
            if output not in self._cleaned_types
        }

    def _completed(self, filled: dict[str, pl.Series], height: int) -> pl.DataFrame:
        gaps: dict[pl.DataType, pl.Series] = {}
        columns = {}
        for name, dtype in self.schema.items():
            if name not in filled and dtype not in gaps:
                gaps[dtype] = pl.Series([None], dtype=dtype).new_from_index(0, height)
            columns[name] = filled[name] if name in filled else gaps[dtype]
        return pl.DataFrame(columns)

    def _shared_types(self) -> dict[str, pl.DataType]:
        """The type of each output column whose cells pass untouched, where its inputs agree."""
        as_text = set(self._cleaned_types)
        for recipes in self._recipes.values():
            # A column is read once, so one that goes to two places goes as text.
            uses = Counter(name for recipe in recipes.values() for name in recipe.columns)
            as_text |= {
                output
                for output, recipe in recipes.items()
                if any(uses[name] > 1 for name in recipe.columns)
            }
        inputs = defaultdict(list)
        for (table, layout), keys in zip(self._plan.tables, self._keys, strict=True):
            for output, recipe in self._recipes[layout.key].items():
                if output not in as_text:
                    inputs[output].append((table, keys[recipe.columns[0]]))
        return {output: shared_type(columns) for output, columns in inputs.items()}


def _column_keys(table: Table, layout: Layout) -> dict[str, str]:
    """What the table's frames call each column of the layout."""
    positions = positions_in(table.names, layout.header)
    return dict(zip(layout.header, map(column_key, positions), strict=True))
