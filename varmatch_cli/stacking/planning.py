"""From open tables, and whatever mapping or target the user gave, to a plan."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import Device, PathName
from varmatch_cli.stacking.clean_hint import with_cleaning_hint
from varmatch_cli.stacking.cures import without_cured_doubts
from varmatch_cli.stacking.instructions import Instructions
from varmatch_cli.stacking.layouts import Layout, find_layouts
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.stacking.pair_mapping import migrate
from varmatch_cli.stacking.plan import StackPlan, Verdict
from varmatch_cli.stacking.sources import Intake, Opened

if TYPE_CHECKING:
    from varmatch_cli.matching.comparison import Matcher


@dataclass
class Planner:
    """The model, and the modules that need it, load only when something is left to decide."""

    instructions: Instructions
    values_only: bool
    model: PathName | None
    device: Device

    def plan(self, intake: Intake) -> StackPlan:
        plan = self._placed(intake)
        saved = self.instructions.mapping
        is_typed = any(column.type for column in plan.mapping.columns)
        has_new_layouts = any(layout.key not in saved.layouts for layout in plan.layouts)
        has_moves = any(r.moved for column in saved.columns for r in column.recipes.values())
        if self.instructions.clean or (is_typed and (has_new_layouts or has_moves)):
            from varmatch_cli.stacking.clean_plan import with_cleaning

            return without_cured_doubts(with_cleaning(plan, settled=saved.layouts.keys()))
        return with_cleaning_hint(plan) if has_new_layouts else plan

    def _placed(self, intake: Intake) -> StackPlan:
        target = self.instructions.target
        if self.instructions.pairs:
            opened = intake.opened
            mapping, layouts = migrate(self.instructions.pairs, opened)
        else:
            opened = self._with_rows(intake)
            mapping = self.instructions.mapping
            layouts = find_layouts(opened, mapping, self.values_only, self._parts)
        if target:
            mapping = target.imposed_on(mapping)
        unseen = [layout.key for layout in layouts if layout.key not in mapping.layouts]
        columns, verdicts = self._place(layouts, mapping) if unseen else (mapping.columns, {})
        recorded = {each.key: each.recorded(mapping.layouts.get(each.key)) for each in layouts}
        layout_of = {id(each): layout for layout in layouts for each in layout.opened}
        return StackPlan(
            mapping.model_copy(update={"columns": columns, "layouts": mapping.layouts | recorded}),
            layouts,
            [(each.table, layout_of[id(each)]) for each in opened],
            unseen if mapping.layouts else [],
            verdicts,
        )

    def _with_rows(self, intake: Intake) -> list[Opened]:
        """A table without rows adds no columns, unless there are no others to be had."""
        intake.note_rowless(self.instructions.mapping)
        with_rows = [each for each in intake.opened if each.table.has_rows]
        if with_rows or self.instructions.mapping.columns or self.instructions.target:
            return with_rows
        if not intake.opened:
            causes = "".join(f"; {each.path}: {each.cause}" for each in intake.skipped[:1])
            raise VarmatchError(f"none of the inputs holds a table{causes}")
        return intake.opened

    def _place(
        self, layouts: list[Layout], mapping: Mapping
    ) -> tuple[list[MappedColumn], dict[str, dict[str, Verdict]]]:
        if len(layouts) == 1 and not (mapping.columns or mapping.layouts):
            [only] = layouts
            recipes = {name: {only.key: Recipe(columns=[name])} for name in only.header}
            return [MappedColumn(name=name, recipes=each) for name, each in recipes.items()], {}
        from varmatch_cli.stacking.deciding import place_layouts

        target = self.instructions.target
        return place_layouts(layouts, mapping, target.sample if target else None, self._matcher)

    def _parts(self, opened: list[Opened]) -> list[list[Opened]]:
        from varmatch_cli.stacking.parts import parts_of_one_table

        return parts_of_one_table(opened, self._matcher)

    @cached_property
    def _matcher(self) -> Matcher:
        from varmatch_cli.matching.comparison import Matcher
        from varmatch_cli.model.loading import load_model

        return Matcher(load_model(self.model, self.device), values_only=self.values_only)
