"""Which columns of two tables are the same."""

from dataclasses import replace
from pathlib import Path

from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.description import describe_matches
from varmatch_cli.matching.explanation import explain as explain_matches
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, Method, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import Alignment
from varmatch_cli.support.files import check_output, check_page
from varmatch_cli.tables.reading import Source, path_of
from varmatch_cli.tables.table import Sample

EXAMPLES = 3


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
    """Match the columns of two tables one to one, and leave the others unmatched."""
    paths = [path for source in (left, right) if (path := path_of(source))]
    if save is not None:
        check_output(Path(save), paths, force)  # it may hold a person's edits
    if report is not None:
        check_page(Path(report), [*paths, *([save] if save else [])], force)
    loaded, (first, second) = open_inputs(
        [left, right], [left_options, right_options], model, device
    )
    matcher = Matcher(loaded, method, values_only, min_probability)
    [comparison] = matcher.compare(first.profile, [second.profile])
    evidence = explain_matches(comparison, matcher) if explain or report else None
    rows, columns = (
        {row for row, _ in comparison.matched},
        {column for _, column in comparison.matched},
    )
    matches = describe_matches(comparison, first.sample, second.sample, evidence)
    alignment = Alignment(
        matches=matches if explain else [replace(match, evidence=[]) for match in matches],
        unmatched_left=[name for i, name in enumerate(first.table.names) if i not in rows],
        unmatched_right=[name for i, name in enumerate(second.table.names) if i not in columns],
        candidates=comparison.candidates() if candidates else [],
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
        name: [value[:80] for value in sample.distinct(i, EXAMPLES)]
        for i, name in enumerate(sample.names)
    }
