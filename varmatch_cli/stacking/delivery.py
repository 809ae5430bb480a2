"""Where a run's outputs go, and the checks that keep them off other files."""

import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import PathName
from varmatch_cli.results import NeedsReviewError, Stacked
from varmatch_cli.stacking.instructions import Instructions
from varmatch_cli.stacking.lazy import scanned
from varmatch_cli.stacking.plan import StackPlan
from varmatch_cli.stacking.rows import StackedRows
from varmatch_cli.stacking.sources import Intake
from varmatch_cli.stacking.summary import summarise
from varmatch_cli.stacking.writers import check_format, keeps_types, write_table
from varmatch_cli.support.files import atomic_write, check_output, check_page, same_file

if TYPE_CHECKING:
    from varmatch_cli.reports.review_command import StackCall

REJECTS_SUFFIX = ".rejects.csv"


@dataclass(frozen=True)
class Delivery:
    output: Path | None
    save: Path | None
    report: Path | None
    dry_run: bool
    strict: bool
    lazy: bool

    def check(
        self, tables: Sequence[Path], given: Instructions, model: PathName | None, force: bool
    ) -> None:
        """Refuse, before any work, an output that would replace an input or another output."""
        inputs = [*tables, *given.files]
        if any(path and path.exists() for path in (self.output, self.save, self.report)):
            from varmatch_cli.model.loading import model_files

            with suppress(VarmatchError):  # a run that follows a mapping needs no model
                inputs += model_files(model)
        if self.output:
            check_format(self.output)
            rejects = [self.output.with_suffix(REJECTS_SUFFIX)] if given.may_reject else []
            for path in (self.output, *rejects):
                check_output(path, inputs, force or self.dry_run)
                inputs.append(path)
        if self.save and not (given.extendable and same_file(self.save, given.extendable)):
            check_output(self.save, inputs, force)
        if self.report:
            check_page(self.report, [*inputs, self.save] if self.save else inputs, force)

    def deliver(self, plan: StackPlan, intake: Intake, call: StackCall) -> Stacked:
        rows = StackedRows(plan, self.output is None or keeps_types(self.output))
        try:
            if self.dry_run:
                deque(rows.frames(), maxlen=0)  # to count the rows, and to meet their faults
                result = self._accepted(plan, intake, rows)
            elif self.output:
                result = self._to_file(self.output, plan, intake, rows)
            else:
                result = self._to_frame(plan, intake, rows)
        except NeedsReviewError as refusal:
            self._for_review(plan, refusal.result, call)
            raise
        self._for_review(plan, result, call)
        return result

    def _to_file(self, output: Path, plan: StackPlan, intake: Intake, rows: StackedRows) -> Stacked:
        rejects = output.with_suffix(REJECTS_SUFFIX) if plan.mapping.may_reject else None
        with ExitStack() as pending:
            table = pending.enter_context(atomic_write(output))
            listing = rejects and pending.enter_context(atomic_write(rejects))
            write_table(table, rows.schema, rows.frames(listing))
            result = replace(self._accepted(plan, intake, rows), output=str(output))
        if rejects and not rows.rejected:
            rejects.unlink()  # so that none of an earlier run stays beside the new table
        return replace(result, rejects=str(rejects)) if rows.rejected else result

    def _to_frame(self, plan: StackPlan, intake: Intake, rows: StackedRows) -> Stacked:
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder, "rejects.csv")
            frames = deque(rows.frames(listing), maxlen=0 if self.lazy else None)
            rejects = pl.read_csv(listing, infer_schema=False) if rows.rejected else None
        frame = scanned(rows) if self.lazy else pl.concat([rows.schema.to_frame(), *frames])
        return replace(self._accepted(plan, intake, rows), frame=frame, rejects_frame=rejects)

    def _accepted(self, plan: StackPlan, intake: Intake, rows: StackedRows) -> Stacked:
        result = summarise(plan, intake, rows)
        if self.strict and result.concerns:
            raise NeedsReviewError(result)
        return result

    def _for_review(self, plan: StackPlan, result: Stacked, call: StackCall) -> None:
        if self.save:
            plan.mapping.save(self.save)
        if self.report:
            from varmatch_cli.reports.review import write_review

            write_review(self.report, plan, result, call)
