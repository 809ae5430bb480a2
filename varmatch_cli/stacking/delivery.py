"""Where a run's table and mapping go, and the checks that keep them off other files."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import PathName
from varmatch_cli.results import NeedsReviewError, Stacked
from varmatch_cli.stacking.instructions import Instructions
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.stacking.rows import StackedRows
from varmatch_cli.stacking.sources import Intake
from varmatch_cli.stacking.summary import summarise
from varmatch_cli.stacking.writers import check_format, keeps_types, write_table
from varmatch_cli.support.files import atomic_write, check_output, same_file


@dataclass(frozen=True)
class Delivery:
    output: Path | None
    save: Path | None
    dry_run: bool
    strict: bool
    lazy: bool

    def check(
        self,
        tables: Sequence[Path],
        instructions: Instructions,
        model: PathName | None,
        force: bool,
    ) -> None:
        """Refuse, before any work, an output that would replace an input or another output."""
        inputs = [*tables, *instructions.files]
        if any(path and path.exists() for path in (self.output, self.save)):
            from varmatch_cli.model.loading import model_files

            with suppress(VarmatchError):  # a run that follows a mapping needs no model
                inputs += model_files(model)
        if self.output:
            check_format(self.output)
            check_output(self.output, inputs, force or self.dry_run)
            inputs.append(self.output)
        extendable = instructions.extendable
        if self.save and not (extendable and same_file(self.save, extendable)):
            check_output(self.save, inputs, force)

    def deliver(self, plan: StackPlan, intake: Intake) -> Stacked:
        try:
            result = self._table(plan, intake)
        except NeedsReviewError:
            self._save(plan)  # it is what the reviewer edits
            raise
        self._save(plan)
        return result

    def _table(self, plan: StackPlan, intake: Intake) -> Stacked:
        rows = StackedRows(plan, self.output is None or keeps_types(self.output))

        def accepted() -> Stacked:
            result = summarise(plan, intake, rows.counts)
            if self.strict and result.concerns:
                raise NeedsReviewError(result)
            return result

        if self.dry_run or (self.lazy and not self.output):
            deque(rows.frames(), maxlen=0)  # to count the rows, and to meet their faults
            if self.dry_run:
                return accepted()
        if self.output:
            with atomic_write(self.output) as temporary:
                write_table(temporary, rows.schema, rows.frames())
                return replace(accepted(), output=str(self.output))
        from varmatch_cli.stacking.in_memory import collected, scanned

        frame = scanned(rows) if self.lazy else collected(rows)
        return replace(accepted(), frame=frame)

    def _save(self, plan: StackPlan) -> None:
        if self.save:
            plan.mapping.save(self.save)
