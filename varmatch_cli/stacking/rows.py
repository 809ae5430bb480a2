"""The rows of the stacked table. They follow the mapping, and nothing else."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from varmatch_cli.cleaning.conversions import converter
from varmatch_cli.errors import VarmatchError
from varmatch_cli.stacking.headers import positions_in
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Table, column_key, shared_type


class StackedRows:
    def __init__(self, plan: StackPlan, keeps_types: bool) -> None:
        self._plan = plan
        self._recipes = {each.key: plan.mapping.recipes_of(each.key) for each in plan.layouts}
        self._keys = [_column_keys(table, layout) for table, layout in plan.tables]
        types = self._shared_types() if keeps_types else {}
        names = [*(column.name for column in plan.mapping.columns), plan.source_column]
        self.schema = pl.Schema({name: types.get(name, pl.String()) for name in names})
        self.counts = [0] * len(plan.tables)  # of each table's rows, once they have been read

    def frames(self) -> Iterator[pl.DataFrame]:
        """Bounded frames with the output's names and types, null where a layout lacks a column."""
        for number in track(range(len(self._plan.tables)), "Stacking"):
            table, layout = self._plan.tables[number]
            label = pl.Series([table.label.encode(errors="backslashreplace").decode()])
            self.counts[number] = 0
            for height, filled in self._filled(table, layout, self._keys[number]):
                filled[self._plan.source_column] = label.new_from_index(0, height)
                self.counts[number] += height
                yield self._completed(filled, height)

    def _filled(
        self, table: Table, layout: Layout, keys: dict[str, str]
    ) -> Iterator[tuple[int, dict[str, pl.Series]]]:
        """For each frame of the table: its height, and the output columns that it fills."""
        recipes = self._recipes[layout.key]
        inputs = {output: keys[recipe.columns[0]] for output, recipe in recipes.items()}
        seen = 0
        for frame in table.frames({key: self.schema[output] for output, key in inputs.items()}):
            filled = {output: frame.get_column(key) for output, key in inputs.items()}
            for output, recipe in recipes.items():
                if recipe.conversion:
                    convert = converter(recipe.conversion["kind"], recipe.conversion)
                    cells = []
                    for row, cell in enumerate(filled[output], seen + 1):
                        try:
                            cells.append(cell and convert(cell))
                        except ValueError as error:
                            raise VarmatchError(
                                f'{table.label}, data row {row}, column "{recipe.columns[0]}": '
                                f'cannot convert "{cell[:80]}": {error}'
                            ) from error
                    filled[output] = pl.Series(cells, dtype=pl.String)
            seen += frame.height
            yield frame.height, filled

    def _completed(self, filled: dict[str, pl.Series], height: int) -> pl.DataFrame:
        gaps: dict[pl.DataType, pl.Series] = {}
        columns = {}
        for name, dtype in self.schema.items():
            if name not in filled and dtype not in gaps:
                gaps[dtype] = pl.Series(dtype=dtype).clear(height)
            columns[name] = filled[name] if name in filled else gaps[dtype]
        return pl.DataFrame(columns)

    def _shared_types(self) -> dict[str, pl.DataType]:
        """The type of each output column whose cells pass untouched, where its inputs agree."""
        inputs: dict[str, list[tuple[Table, str]]] = {}
        rewritten = set()
        for recipes in self._recipes.values():
            uses = Counter(name for recipe in recipes.values() for name in recipe.columns)
            for output, recipe in recipes.items():
                if not recipe.is_plain or uses[recipe.columns[0]] > 1:
                    rewritten.add(output)
        for (table, layout), keys in zip(self._plan.tables, self._keys, strict=True):
            for output, recipe in self._recipes[layout.key].items():
                if output not in rewritten:
                    inputs.setdefault(output, []).append((table, keys[recipe.columns[0]]))
        return {output: shared_type(columns) for output, columns in inputs.items()}


def _column_keys(table: Table, layout: Layout) -> dict[str, str]:
    """What the table's frames call each column of the layout."""
    positions = positions_in(table.names, layout.header)
    return dict(zip(layout.header, map(column_key, positions), strict=True))
