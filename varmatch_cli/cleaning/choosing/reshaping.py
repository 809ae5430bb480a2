"""Planning joins and splits: one output column from several of a layout's, or several from one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import polars as pl

from varmatch_cli.cleaning.choosing.compound_recipes import (
    is_longitude_first,
    join_recipe,
    splits_surely,
)
from varmatch_cli.cleaning.comparing import compounds
from varmatch_cli.cleaning.comparing.compounds import Cells, Family, filled
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import OutputColumn, Part, Recipe
from varmatch_cli.lexicon.vocabulary import normal_name, variables_named

ROWS_JUDGED = 500
MIN_GAP_ROWS = 4  # in fewer, two columns miss each other by chance
FILLED = 0.9  # of the rows, by two columns that fill each other's gaps

Table = Mapping[str, Cells]


def reshape[Column: OutputColumn](
    columns: Sequence[Column],
    samples: Mapping[str, pl.DataFrame],
    open_layouts: Sequence[str],
    *,
    fixed: bool,
) -> tuple[list[Column], list[CleaningDoubt]]:
    """The form that comes first among the columns wins, unless a split would be a guess."""
    tables = {
        layout: {column.name: [cell or "" for cell in column] for column in frame.head(ROWS_JUDGED)}
        for layout, frame in samples.items()
    }
    shape = _Shape(columns, tables, fixed)
    for layout in open_layouts:
        if layout in tables:
            shape.join_and_split(layout)
            shape.fill_gaps(layout)
    return shape.finished(), shape.doubts


class _Shape[Column: OutputColumn]:
    def __init__(self, columns: Sequence[Column], tables: Mapping[str, Table], fixed: bool):
        self._columns = columns
        self._tables = tables
        self._fixed = fixed
        self._recipes = {column.name: dict(column.recipes) for column in columns}
        self._own = {layout: compounds.find_families(table) for layout, table in tables.items()}
        self._families = self._output_families()
        self._reshaped: set[tuple[str, str]] = set()  # layouts, and their joined or split columns
        self.doubts: list[CleaningDoubt] = []

    def _inputs(self, output: str) -> Iterator[tuple[str, str]]:
        """The sampled layouts that give the output one column as it is, and that column."""
        for layout, recipe in self._recipes[output].items():
            if layout in self._tables and len(recipe.columns) == 1 and not recipe.part:
                yield layout, recipe.columns[0]

    def _output_families(self) -> list[Family]:
        """An output holds what its first layout gives it, unless a target's name says otherwise."""
        named = compounds.find_families(dict.fromkeys(self._recipes, ())) if self._fixed else []
        known = {name for family in named for name in family.columns.values()}
        cells = {
            output: self._tables[layout][name]
            for output in self._recipes
            for layout, name in self._telling_input(output)
            if output not in known
        }
        return named + compounds.find_families(cells)

    def _telling_input(self, output: str) -> list[tuple[str, str]]:
        """The first; but timestamps beside bare dates stay whole, as do those that have a zone."""
        inputs = list(self._inputs(output))

        def moments(layout: str) -> list[Family]:
            return [family for family in self._own[layout] if family.kind == "timestamp"]

        stamps = [(key, name) for key, name in inputs if any(f.whole == name for f in moments(key))]
        if not stamps:
            return inputs[:1]
        layout, name = inputs[0]
        apart = [family for family in moments(layout) if name in family.parts.values()]
        if apart and all(splits_surely(apart[0], self._tables[key][name]) for key, name in stamps):
            return inputs[:1]
        return stamps[:1]

    def _wholes(self, family: Family) -> list[str] | None:
        """The cells that layouts give to the family's whole; none if they give it other things."""
        cells, has_others = [], False
        for layout, name in self._inputs(str(family.whole)):
            own = [each for each in self._own[layout] if each.kind == family.kind]
            column = self._tables[layout][name]
            is_whole = any(each.whole == name for each in own)
            if is_whole and compounds.holds_whole(family.kind, column):
                cells += filled(column, ROWS_JUDGED)
            elif not any(name in each.parts.values() for each in own):
                has_others |= family.kind not in ("amount", "timestamp")
        return None if has_others and not cells else cells

    def finished(self) -> list[Column]:
        """A column goes if all that it holds is in other columns now."""

        def is_spent(name: str) -> bool:
            recipes = self._recipes[name].items()
            return all(r.is_plain and (key, r.columns[0]) in self._reshaped for key, r in recipes)

        return [
            column.model_copy(update={"recipes": self._recipes[column.name]})
            for column in self._columns
            if self._fixed or not column.recipes or not is_spent(column.name)
        ]

    def _set(self, output: str, layout: str, recipe: Recipe) -> None:
        self._recipes[output][layout] = recipe
        self._reshaped |= {(layout, name) for name in recipe.columns}

    def _is_free(self, output: str, layout: str, inputs: Sequence[str]) -> bool:
        """Whether the layout leaves the column empty, or has only one of the inputs there."""
        recipe = self._recipes[output].get(layout)
        return recipe is None or (recipe.is_plain and recipe.columns[0] in inputs)

    def join_and_split(self, layout: str) -> None:
        table = self._tables[layout]
        own = self._own[layout]
        for family in own:
            rivals = sum(other.kind == family.kind for other in own)
            wanted = [other for other in self._families if other.kind == family.kind]
            if family.parts and not family.whole and compounds.is_joinable(family, table):
                wholes = [other for other in wanted if other.whole]
                partner = self._holding(layout, family, wholes)
                if partner := partner or compounds.counterpart(family, wholes, rivals):
                    self._join(layout, family, partner)
            elif family.whole and not family.parts:
                apart = [other for other in wanted if other.parts]
                partner = compounds.counterpart(family, apart, rivals)
                if partner and compounds.holds_whole(family.kind, table[family.whole]):
                    self._split(layout, family.whole, partner)

    def _holding(self, layout: str, family: Family, wholes: Sequence[Family]) -> Family | None:
        """The whole into which one of the parts has been placed."""
        for other in wholes:
            recipe = self._recipes[str(other.whole)].get(layout)
            if recipe and recipe.is_plain and recipe.columns[0] in family.parts.values():
                return other
        return None

    def _prefers_parts(self, family: Family) -> bool:
        if self._fixed or not family.parts or not family.whole:
            return bool(family.parts) and not family.whole
        order = list(self._recipes)
        comes_first = min(map(order.index, family.parts.values())) < order.index(family.whole)
        return comes_first and splits_surely(family, self._wholes(family) or [])

    def _join(self, layout: str, family: Family, wanted: Family) -> None:
        output, inputs = str(wanted.whole), list(family.parts.values())
        wholes = self._wholes(wanted)
        if wholes is None or self._prefers_parts(wanted):
            return
        if self._is_free(output, layout, inputs):
            self._set(output, layout, join_recipe(family, self._tables[layout], filled(wholes)))

    def _split(self, layout: str, whole: str, wanted: Family) -> None:
        outputs = {role: name for role, name in wanted.parts.items() if role != "middle_name"}
        if not (self._fixed or self._prefers_parts(wanted)):
            return
        if not all(self._is_free(output, layout, [whole]) for output in outputs.values()):
            return
        cells = self._tables[layout][whole]
        if not splits_surely(wanted, cells):
            message = f'"{whole}" was split, though some of its cells leave open where'
            self.doubts.append(CleaningDoubt(next(iter(outputs.values())), layout, "part", message))
        is_reversed = wanted.kind == "point" and is_longitude_first(filled(cells))
        for role, output in outputs.items():
            recipe = Recipe(columns=[whole], part=cast(Part, role), longitude_first=is_reversed)
            self._set(output, layout, recipe)

    def fill_gaps(self, layout: str) -> None:
        """Merge a column that this layout alone has into one whose gaps it fills."""
        table = self._tables[layout]
        placed = {
            recipes[layout].columns[0]: output
            for output, recipes in self._recipes.items()
            if layout in recipes and recipes[layout].is_plain
        }
        used = {n for rs in self._recipes.values() if layout in rs for n in rs[layout].columns}
        shared = [
            n for n, output in placed.items() if self._fixed or len(self._recipes[output]) > 1
        ]
        spare = [n for n in table if n not in shared and (n in placed or n not in used)]
        spare = [name for name in spare if _has_gaps(table[name])]
        for name in shared if spare else ():
            output = placed[name]
            for other in spare:
                if _are_namesakes(output, name, other) and _interlock(table[name], table[other]):
                    self._set(output, layout, Recipe(columns=[name, other], join="first"))
                    spare.remove(other)
                    break


def _are_namesakes(output: str, name: str, other: str) -> bool:
    """As `email` and `email_2` are, or `home phone` and `work phone` under `phone`."""
    general, first, second = (re.sub(r" ?\d+$", "", normal_name(n)) for n in (output, name, other))
    if not (general and second):
        return False
    is_same = second.replace(" ", "") in (general.replace(" ", ""), first.replace(" ", ""))
    is_narrower = all(set(general.split()) <= set(each.split()) for each in (first, second))
    labels = [{variable.label for variable in variables_named(n)} for n in (general, second)]
    return is_same or is_narrower or bool(labels[0] & labels[1] - {"date", "timestamp", "amount"})


def _has_gaps(cells: Cells) -> bool:
    return 0 < len(filled(cells, len(cells))) < len(cells)


def _interlock(first: Cells, second: Cells) -> bool:
    pairs = [(filled([a]), filled([b])) for a, b in zip(first, second, strict=True)]
    has_gaps = any(a and not b for a, b in pairs) and any(b and not a for a, b in pairs)
    agree = all(a == b for a, b in pairs if a and b)
    is_full = sum(bool(a or b) for a, b in pairs) >= FILLED * len(pairs)
    return len(pairs) >= MIN_GAP_ROWS and has_gaps and agree and is_full
