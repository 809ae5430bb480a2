"""Planning joins and splits: one output column from several of a layout's, or several from one."""

import re
from collections.abc import Mapping, Sequence
from typing import Generic, cast

import polars as pl

from varmatch_cli.cleaning import compounds
from varmatch_cli.cleaning.compounds import Cells, Family, filled
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import Column, Part, Recipe
from varmatch_cli.lexicon import compound_cells as forms
from varmatch_cli.lexicon.single_cells import date_parts, number_value
from varmatch_cli.lexicon.vocabulary import normal_name, variables_named

ROWS_JUDGED = 500
MIN_GAP_ROWS = 4  # in fewer, two columns miss each other by chance
FILLED = 0.9  # of the rows, by two columns that fill each other's gaps

Table = Mapping[str, Cells]


def reshape(
    columns: Sequence[Column],
    samples: Mapping[str, pl.DataFrame],
    open_layouts: Sequence[str],
    *,
    fixed: bool,
) -> tuple[list[Column], list[CleaningDoubt]]:
    """The form that comes first among the columns wins, unless a split would be a guess."""
    tables = {
        layout: {column.name: column.fill_null("").to_list() for column in frame.head(ROWS_JUDGED)}
        for layout, frame in samples.items()
    }
    shape = _Shape(columns, tables, fixed)
    for layout in open_layouts:
        if layout in tables:
            shape.join_and_split(layout)
            shape.fill_gaps(layout)
    return shape.finished(), shape.doubts


class _Shape(Generic[Column]):
    def __init__(self, columns: Sequence[Column], tables: Mapping[str, Table], fixed: bool):
        self._columns = columns
        self._tables = tables
        self._fixed = fixed
        self._recipes = {column.name: dict(column.recipes) for column in columns}
        self._cells = {column.name: self._first_cells(column) for column in columns}
        self._families = compounds.find_families(self._cells)
        self.doubts: list[CleaningDoubt] = []

    def _first_cells(self, column: Column) -> Cells:
        """Those of the first layout that fills it. A target's name for it is more to the point."""
        if self._fixed and any(
            family.kind == "timestamp" for family in compounds.find_families({column.name: []})
        ):
            return []
        for layout, recipe in column.recipes.items():
            if layout in self._tables and len(recipe.columns) == 1 and not recipe.part:
                return self._tables[layout][recipe.columns[0]]
        return []

    def finished(self) -> list[Column]:
        return [
            column.model_copy(update={"recipes": self._recipes[column.name]})
            for column in self._columns
            if self._recipes[column.name] or self._fixed or not column.recipes
        ]

    def _is_free(self, output: str, layout: str, inputs: Sequence[str]) -> bool:
        """Whether the layout leaves the column empty, or has only one of the inputs there."""
        recipe = self._recipes[output].get(layout)
        return recipe is None or (recipe.is_plain and recipe.columns[0] in inputs)

    def _withdraw(self, layout: str, inputs: Sequence[str]) -> None:
        """Take inputs out of the columns where they stood alone, unless others stand there too."""
        for recipes in self._recipes.values():
            recipe = recipes.get(layout)
            if recipe and recipe.is_plain and recipe.columns[0] in inputs and not self._fixed:
                has_others = any(
                    self._keeps(other, recipes[other]) for other in recipes if other != layout
                )
                if not has_others:
                    del recipes[layout]

    def _keeps(self, layout: str, recipe: Recipe) -> bool:
        """Whether a layout has something in a column that it has nowhere else."""
        uses = [r for recipes in self._recipes.values() if (r := recipes.get(layout))]
        return sum(bool(set(use.columns) & set(recipe.columns)) for use in uses) < 2

    def join_and_split(self, layout: str) -> None:
        table = self._tables[layout]
        own = compounds.find_families(table)
        for family in own:
            rivals = sum(other.kind == family.kind for other in own)
            wanted = [other for other in self._families if other.kind == family.kind]
            if family.parts and not family.whole and compounds.is_joinable(family, table):
                wholes = [other for other in wanted if other.whole]
                if partner := self._holding(layout, family, wholes) or compounds.counterpart(
                    family, wholes, rivals
                ):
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
        return comes_first and _splits_surely(family, self._cells[family.whole])

    def _join(self, layout: str, family: Family, wanted: Family) -> None:
        output, inputs = str(wanted.whole), list(family.parts.values())
        examples = filled(self._cells[output])
        is_whole = compounds.holds_whole(family.kind, examples)
        if is_whole and self._is_free(output, layout, inputs) and not self._prefers_parts(wanted):
            self._recipes[output][layout] = _join_recipe(family, self._tables[layout], examples)
            self._withdraw(layout, inputs)

    def _split(self, layout: str, whole: str, wanted: Family) -> None:
        outputs = {role: name for role, name in wanted.parts.items() if role != "middle_name"}
        if not (self._fixed or self._prefers_parts(wanted)):
            return
        if not all(self._is_free(output, layout, [whole]) for output in outputs.values()):
            return
        cells = self._tables[layout][whole]
        if not _splits_surely(wanted, cells):
            message = f'"{whole}" was split, though some of its cells leave open where'
            self.doubts.append(CleaningDoubt(next(iter(outputs.values())), layout, "part", message))
        is_reversed = wanted.kind == "point" and _is_longitude_first(filled(cells))
        for role, output in outputs.items():
            recipe = Recipe(columns=[whole], part=cast(Part, role), longitude_first=is_reversed)
            self._recipes[output][layout] = recipe
        self._withdraw(layout, [whole])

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
        for name in shared:
            output = placed[name]
            for other in spare:
                if _are_namesakes(output, name, other) and _interlock(table[name], table[other]):
                    self._recipes[output][layout] = Recipe(columns=[name, other], join="first")
                    self._withdraw(layout, [other])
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


def _interlock(first: Cells, second: Cells) -> bool:
    pairs = [(filled([a]), filled([b])) for a, b in zip(first, second, strict=True)]
    has_gaps = any(a and not b for a, b in pairs) and any(b and not a for a, b in pairs)
    agree = all(a == b for a, b in pairs if a and b)
    is_full = sum(bool(a or b) for a, b in pairs) >= FILLED * len(pairs)
    return len(pairs) >= MIN_GAP_ROWS and has_gaps and agree and is_full


def _splits_surely(wanted: Family, cells: Cells) -> bool:
    """Whether every cell falls into the wanted parts in one way, with nothing left over."""
    values = filled(cells, len(cells))
    if wanted.kind == "name":
        return all(any(re.match(p, value) for p in forms.SURE_PERSON_NAMES) for value in values)
    if wanted.kind == "timestamp":
        return not any((date_parts(value) or {}).get("zone") for value in values)
    if wanted.kind == "address":
        return all(
            match
            and {role for role, text in match.groupdict().items() if text} <= set(wanted.parts)
            for match in map(compounds.address_match, values)
        )
    return True


def _is_longitude_first(points: Sequence[str]) -> bool:
    """WKT and GeoJSON have it so; and no latitude is over 90."""
    pairs = [match.groups() for point in points if (match := re.match(forms.POINT, point))]
    if any(abs(float(second)) > 90 for _, second in pairs):
        return False
    is_marked = any(point.lower().startswith(("point", "[")) for point in points)
    return is_marked or any(abs(float(first)) > 90 for first, _ in pairs)


def _join_recipe(family: Family, table: Table, examples: Sequence[str]) -> Recipe:
    """The parts are put together as the `examples` of the whole are."""
    parts = family.parts
    names = list(parts.values())
    if family.kind == "timestamp":
        return Recipe(columns=names, join="timestamp")
    if family.kind == "amount":
        debits = [number_value(c, ".") or number_value(c, ",") for c in filled(table[names[1]])]
        signs = [debit < 0 for debit in debits if debit]
        return Recipe(columns=names, join="sum" if 2 * sum(signs) > len(signs) else "difference")
    if family.kind == "point":
        model = examples[0] if examples else "0.0, 0.0"
        template = re.sub(r"[-+]?[0-9.]+", "{}", model)
        names = names[::-1] if _is_longitude_first(examples) else names
        return Recipe(
            columns=names, join="point", template=template if template.count("{}") == 2 else None
        )
    if family.kind == "address":
        return _address_recipe(parts, examples)
    if 2 * sum("," in example for example in examples) > len(examples):
        template = "{}," + " {}" * (len(names) - 1)
        return Recipe(columns=[names[-1], *names[:-1]], join="text", template=template)
    return Recipe(columns=names, join="text")


def _address_recipe(parts: Mapping[str, str], examples: Sequence[str]) -> Recipe:
    model = next(filter(None, map(compounds.address_match, examples)), None)
    spans = {role: model.span(role) for role, t in model.groupdict().items() if t} if model else {}
    roles = list(parts)
    if {"city", "postcode"} <= spans.keys() & parts.keys() and spans["postcode"] < spans["city"]:
        roles.remove("postcode")
        roles.insert(roles.index("city"), "postcode")
    template = "{}"
    for before, after in zip(roles, roles[1:], strict=False):
        between = ", "
        if model and before in spans and after in spans:
            between = model.string[spans[before][1] : spans[after][0]]
        template += (between if between.strip() in ("", ",") and between else ", ") + "{}"
    return Recipe(columns=[parts[role] for role in roles], join="text", template=template)
