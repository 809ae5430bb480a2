"""What a person should look at before trusting a stacked table, in words."""

from collections.abc import Iterator

from varmatch_cli.results import Concern
from varmatch_cli.stacking.layouts import EXAMPLES, Layout
from varmatch_cli.stacking.plan import StackPlan, Verdict
from varmatch_cli.stacking.rows import StackedRows
from varmatch_cli.stacking.sources import Intake

EXAMPLE_LENGTH = 80
_DIFFERENCES = {
    "kind": "holds another kind of value",
    "coding": "is coded another way",
    "scale": "is on another scale",
}


def list_concerns(plan: StackPlan, intake: Intake, rows: StackedRows) -> list[Concern]:
    """Missing data comes first, then doubtful cells and merges, then near misses."""
    concerns = [
        Concern("unreadable", f"skipped {each.path}: {each.cause}") for each in intake.skipped
    ]
    for table in intake.lone_lines:
        message = (
            f"the only line of {table.label} was taken for a header, but may be a row; "
            "pass --header or --no-header"
        )
        concerns.append(Concern("header", message, examples=_shortened(table.names[:EXAMPLES])))
    layouts = {layout.key: layout for layout in plan.layouts}
    for key in plan.unseen:
        first = layouts[key].tables[0].label
        concerns.append(
            Concern("new layout", f"the mapping did not know the header of {first}", key)
        )
    filling = {key for column in plan.mapping.columns for key in column.recipes}
    for key in layouts:
        if key not in filling:
            concerns.append(Concern("unplaced", "none of its columns has a place", key))
    for column in plan.mapping.columns:
        for key in layouts if column.required else ():
            if key not in column.recipes:
                message = f'the required "{column.name}" is left empty'
                concerns.append(Concern("required", message, key, output=column.name))
    placements = sorted(
        _Placements(plan).doubted(), key=lambda each: (each.topic == "apart", each.probability)
    )
    if rows.rejected:
        counts = ", ".join(f"{cells:,} of {name}" for name, cells in rows.rejected.items())
        concerns.append(Concern("rejected", f"cells that could not be cleaned: {counts}"))
    concerns += [
        Concern(
            doubt.topic, f'"{doubt.column}": {doubt.message}', doubt.layout, output=doubt.column
        )
        for doubt in (*plan.cleaning_doubts, *rows.doubts)
    ]
    return concerns + placements


class _Placements:
    def __init__(self, plan: StackPlan) -> None:
        self._plan = plan
        self._layouts = {layout.key: layout for layout in plan.layouts}
        self._columns = {column.name: column for column in plan.mapping.columns}

    def doubted(self) -> Iterator[Concern]:
        """A doubt that several columns share is told once, of the last."""
        told: set[frozenset[str | None]] = set()
        for layout in reversed(self._plan.layouts):
            verdicts = self._plan.verdicts.get(layout.key, {})
            outputs = self._plan.mapping.outputs_of(layout.key) if verdicts else {}
            for name, verdict in verdicts.items():
                if verdict.doubt is None:
                    continue
                output = outputs.get(name)
                if (between := self._between(output, verdict)) in told:
                    continue
                if between:
                    told.add(between)
                yield self._concern(layout, name, output, verdict)

    def _between(self, output: str | None, verdict: Verdict) -> frozenset[str | None]:
        if verdict.doubt in _DIFFERENCES:
            return frozenset([output, verdict.doubt])
        if output is None or self._plan.mapping.fixed_columns or verdict.doubt == "rival":
            return frozenset()
        if verdict.doubt == "apart":
            return frozenset([output, next(iter(verdict.alternatives))])
        return frozenset([output] if len(self._columns[output].recipes) == 2 else [])

    def _concern(self, layout: Layout, name: str, output: str | None, verdict: Verdict) -> Concern:
        assert verdict.doubt
        other, other_probability = next(iter(verdict.alternatives.items()), ("", 0.0))
        merged = f'"{name}" {self._fate(name, output)} ({verdict.probability:.2f})'
        compared = [output]
        if verdict.doubt == "apart":
            fate = "was left out" if output is None else "was kept apart"
            message = f'"{name}" {fate}, but may be "{other}" ({other_probability:.2f})'
            compared = [other]
        elif verdict.doubt == "rival":
            message = f'{merged}, but may be "{other}" ({other_probability:.2f})'
            compared.append(other)
        elif verdict.doubt == "unsure":
            message = f"{merged}, which is not sure"
        else:
            message = f"{merged}, but {_DIFFERENCES[verdict.doubt]}"
            if others := self._layouts_doubted_alike(output, verdict) - 1:
                message += f", as in {others} more layout" + ("s" if others > 1 else "")
        return Concern(
            verdict.doubt,
            message,
            layout.key,
            name,
            output,
            verdict.probability,
            _shortened(layout.examples(name)),
            {each: self._examples_in(each, layout) for each in compared if each is not None},
        )

    def _fate(self, name: str, output: str | None) -> str:
        """A column that gave the output its name is told by whom it was merged with."""
        if name == output and not self._plan.mapping.fixed_columns:
            for recipe in self._columns[name].recipes.values():
                if recipe.columns and recipe.columns[0] != name:
                    return f'was merged with "{recipe.columns[0]}"'
            return "was merged with its namesakes"
        return f'went into "{output}"'

    def _layouts_doubted_alike(self, output: str | None, verdict: Verdict) -> int:
        recipes = self._columns[output].recipes if output else {}
        doubts = [
            self._plan.verdict(key, name).doubt
            for key, recipe in recipes.items()
            for name in recipe.columns[:1]
        ]
        return doubts.count(verdict.doubt)

    def _examples_in(self, output: str, besides: Layout) -> list[str]:
        """Values that another layout brings to the output column, or else the target's."""
        column = self._columns.get(output)
        if column is None:  # cleaning has joined it with another
            return []
        others = sorted(column.recipes.keys() & self._layouts.keys() - {besides.key})
        trusted_first = sorted(
            ((key, name) for key in others for name in column.recipes[key].columns[:1]),
            key=lambda each: (
                self._plan.verdict(*each).doubt is not None,
                -self._plan.verdict(*each).probability,
            ),
        )
        for key, name in trusted_first:
            if examples := self._layouts[key].examples(name):
                return _shortened(examples)
        return _shortened((column.permitted or column.examples)[:3])


def _shortened(examples: list[str]) -> list[str]:
    return [example[:EXAMPLE_LENGTH] for example in examples]
