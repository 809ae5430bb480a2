"""Which columns of two tables are the same."""

from dataclasses import replace
from pathlib import Path

from varmatch_cli.cleaning.comparing.compounds import find_compounds
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.description import describe_matches
from varmatch_cli.matching.explanation import explain as explain_matches
from varmatch_cli.model.loading import ModelName, model_files
from varmatch_cli.options import Device, Method, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import Alignment
from varmatch_cli.support.files import check_output, check_page
from varmatch_cli.tables.reading import Source, path_of
from varmatch_cli.tables.table import Sample

EXAMPLES = 3
EXAMPLE_CHARACTERS = 80


def align(
    left: Source,
    right: Source,
    *,
    values_only: bool = False,
    candidates: bool = False,
    explain: bool = False,
    min_probability: float | None = None,
    method: Method = "fused",
    left_options: ReadOptions | None = None,
    right_options: ReadOptions | None = None,
    save: PathName | None = None,
    report: PathName | None = None,
    force: bool = False,
    model: ModelName = None,
    device: Device = "auto",
) -> Alignment:
    """Match the columns of two tables one to one, and leave the others unmatched.

    Args:
        left: A path, "-" for standard input, or a frame.
        right: The table to compare it with.
        values_only: Ignore the columns' names.
        candidates: Also list every pair, most probable first.
        explain: Say what decided each match, in its `evidence`.
        min_probability: Leave less likely pairs unmatched. 0.5, or 0.1 for the embedding method.
        method: "fused" weighs all evidence, and "embedding" is the paper's p = exp(-D).
        left_options: How to read the left table, where that should not be worked out.
        right_options: The same for the right table.
        save: Write a mapping for `stack` here.
        report: Write an HTML page here.
        force: Replace a file that is at `save` or `report`.
        model: A model folder or a Hub id, in place of the bundled model.
        device: Where columns are embedded.

    Returns:
        The matches, the less likely pairs among the rest, and the unmatched columns.
    """
    paths = [path for source in (left, right) if (path := path_of(source))]
    if save is not None or report is not None:
        paths += model_files(model)
    if save is not None:
        check_output(Path(save), paths, force)  # it may hold a person's edits
    if report is not None:
        check_page(Path(report), [*paths, *([save] if save else [])], force)
    loaded, (first, second) = open_inputs(
        [left, right], [left_options, right_options], model, device
    )
    matcher = Matcher(loaded, method, values_only, min_probability)
    [comparison] = matcher.compare(first.profile, [second.profile])
    evidence = None
    if explain or report:
        evidence = explain_matches(comparison, matcher, first.sample, second.sample)
    rows = {row for row, _ in comparison.matched}
    columns = {column for _, column in comparison.matched}
    matches = describe_matches(comparison, first.sample, second.sample, evidence)
    alignment = Alignment(
        matches=matches if explain else [replace(match, evidence=[]) for match in matches],
        unmatched_left=[name for i, name in enumerate(first.table.names) if i not in rows],
        unmatched_right=[name for i, name in enumerate(second.table.names) if i not in columns],
        candidates=comparison.candidates() if candidates else [],
        maybe=[comparison.pair(*pair) for pair in comparison.maybe()],
        compounds=[] if values_only else find_compounds(first.sample, second.sample),
        left_examples=_examples(first.sample),
        right_examples=_examples(second.sample),
    )
    if save is not None:
        from varmatch_cli.stacking.pair_mapping import save_alignment

        save_alignment(Path(save), alignment, path_of(left), path_of(right))
    if report is not None:
        from varmatch_cli.reports.alignments import Section, write_report

        title = f"{first.table.label} and {second.table.label}"
        write_report(
            Path(report),
            title,
            [Section("", comparison, matches, first.sample, second.sample)],
        )
    return alignment


def _examples(sample: Sample) -> dict[str, list[str]]:
    return {
        name: [value[:EXAMPLE_CHARACTERS] for value in sample.distinct(i, EXAMPLES)]
        for i, name in enumerate(sample.names)
    }
