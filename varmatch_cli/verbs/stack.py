"""Appending tables, with one column for each variable."""

from pathlib import Path

from varmatch_cli.options import Device, PathName, ReadOptions
from varmatch_cli.reports.review_command import StackCall
from varmatch_cli.results import Stacked
from varmatch_cli.stacking.delivery import Delivery
from varmatch_cli.stacking.instructions import Instructions, MappingSource, TargetSource
from varmatch_cli.stacking.planning import Planner
from varmatch_cli.stacking.sources import Intake, Sources, list_sources, open_sources
from varmatch_cli.tables.reading import path_of


def stack(
    tables: Sources,
    output: PathName | None = None,
    *,
    target: TargetSource | None = None,
    mapping: MappingSource | None = None,
    save: PathName | None = None,
    report: PathName | None = None,
    clean: bool = False,
    dry_run: bool = False,
    strict: bool = False,
    lazy: bool = False,
    skip_unreadable: bool = False,
    all_sheets: bool = False,
    values_only: bool = False,
    options: ReadOptions | None = None,
    left_options: ReadOptions | None = None,
    right_options: ReadOptions | None = None,
    force: bool = False,
    model: PathName | None = None,
    device: Device = "auto",
) -> Stacked:
    """Make one table of many, merging the columns that hold the same variable.

    Args:
        tables: Files, folders and frames: one, a list, or a dict whose keys fill `source`.
        output: A .csv, .tsv, .parquet or .xlsx file. Without one, the result has a `frame`.
        target: The columns to fill: a template table, or a Table Schema or JSON Schema, as a
            file or a dict. Other columns are left out.
        mapping: A `Mapping` or its file, which the layouts that it knows follow exactly. Files
            from `align` are given one for all later tables, or one for each.
        save: Where to write the mapping. It may be the file that `mapping` names.
        report: Where to write an HTML page on which to review and correct the mapping.
        clean: Give each column one type and one spelling. A target with types implies it.
        dry_run: Read and decide everything, but make no table.
        strict: Make no table if anything needs a look.
        lazy: Make `frame` a LazyFrame, which reads the inputs again when it is collected.
        skip_unreadable: List the files that cannot be read, and go on without them.
        all_sheets: Read every sheet of the workbooks in a list, as of those in a folder.
        values_only: Ignore the columns' names.
        options: How to read the tables.
        left_options: How to read the first input, in place of `options`.
        right_options: How to read the other inputs, in place of `options`.
        force: Replace outputs that exist. Inputs are never replaced.
        model: A model's folder or Hub id, in place of the bundled one.
        device: Where columns are embedded.

    Returns:
        Where each column went, what needs a look, and the mapping.

    Raises:
        NeedsReviewError: Under `strict`, if anything needs a look. It holds the result.
        VarmatchError: If an input cannot be used.
    """
    instructions = Instructions.read(mapping, target, clean)
    delivery = Delivery(_path(output), _path(save), _path(report), dry_run, strict, lazy)
    intake = Intake(skip_unreadable)
    options = options or ReadOptions()
    sides = (left_options or options, right_options or options)
    all_sheets = all_sheets or instructions.mapping.all_sheets
    listed = list_sources(tables, sides, all_sheets, instructions.files, intake)
    files = [path for each in listed if (path := path_of(each.source))]
    delivery.check(files, instructions, model, force)
    open_sources(listed, instructions.mapping, intake)
    plan = Planner(instructions, values_only, model, device).plan(intake)
    plan.mapping.all_sheets = all_sheets
    call = StackCall(
        tables,
        delivery.output,
        delivery.save,
        instructions.files,
        clean,
        skip_unreadable,
        values_only,
        model,
    )
    return delivery.deliver(plan, intake, call)


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
