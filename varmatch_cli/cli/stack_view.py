"""How the result of `stack` reads."""

from collections.abc import Iterator, Sequence
from itertools import chain

from varmatch_cli.cli.output import Grid, View
from varmatch_cli.cli.views import Parts
from varmatch_cli.results import Concern, Stacked
from varmatch_cli.support.printing import shortened

# Beyond these a summary is no longer read. `--format json` has everything.
MOST_CONCERNS = 20
MOST_NAMES = 8
EXAMPLE_LENGTH = 24


def stacked_view(result: Stacked, save: str | None, report: str | None) -> View:
    written = {"mapping": save, "review page": report}
    endings = [f"Wrote the {what} to {path}." for what, path in written.items() if path]
    return View(
        chain(_parts(result), endings),
        Grid(["path", "column", "output_column", "status"], _records(result)),
    )


def _parts(result: Stacked) -> Parts:
    yield _columns(result)
    yield from _gaps(result)
    if result.without_rows:
        yield f"No rows in {_listed(result.without_rows)}."
    if result.would_gain:
        yield f"--clean would give one spelling and type to {_listed(result.would_gain)}."
    if result.concerns:
        if result.without_rows or result.would_gain:
            yield ""
        yield f"Needs a look ({len(result.concerns)}):"
        for concern in result.concerns[:MOST_CONCERNS]:
            yield from _concern(concern)
        if (unshown := len(result.concerns) - MOST_CONCERNS) > 0:
            yield f"  and {unshown} more, which --format json lists."
        yield ""
    rows = _counted(sum(source.rows for source in result.sources), "row")
    size = f"{rows} and {_counted(len(result.columns), 'column')}"
    origin = (
        f"{_counted(len(result.sources), 'table')} in {_counted(len(result.layouts), 'layout')}"
    )
    if result.output is None:
        yield f"Wrote no table. It would have {size}, from {origin}."
    else:
        yield f"Wrote {size} to {result.output}, from {origin}."
    if result.rejects:
        cells = _counted(sum(result.rejected.values()), "rejected cell")
        yield f"Wrote {cells} to {result.rejects}."


def _columns(result: Stacked) -> Grid:
    is_typed = any(column.type for column in result.fillings)
    rows = []
    for column in result.fillings:
        measured = f"{column.type} ({column.unit})" if column.unit else column.type
        kind = [measured] if is_typed else []
        rows.append([column.name, *kind, column.files, _listed(column.other_names)])
    return Grid(["column", *(["type"] if is_typed else []), "tables", "also named"], rows)


def _gaps(result: Stacked) -> Iterator[str]:
    """Without a target most layouts lack most columns, which the counts of tables show."""
    lines = []
    for layout in result.layouts:
        name = layout.name if layout.files == 1 else f"{layout.name} ({layout.files:,} tables)"
        gaps = []
        if layout.left_empty and result.mapping.fixed_columns:
            gaps.append(f"left empty: {', '.join(layout.left_empty)}")
        if layout.left_out:
            gaps.append(f"left out: {', '.join(layout.left_out)}")
        if gaps:
            lines += [f"{name}:", *(f"  {gap}" for gap in gaps)]
    yield from [*lines, ""] if lines else []


def _concern(concern: Concern) -> Iterator[str]:
    yield f"  {concern.layout}: {concern.message}" if concern.layout else f"  {concern.message}"
    if concern.examples:
        yield f"      its values: {_examples(concern.examples)}"
    for output, examples in concern.output_examples.items():
        if examples:
            yield f"      {output} has: {_examples(examples)}"


def _examples(values: Sequence[str]) -> str:
    return " | ".join(shortened(" ".join(value.split()), EXAMPLE_LENGTH) for value in values)


def _listed(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMES + 1:
        return ", ".join(names)
    return f"{', '.join(names[:MOST_NAMES])} and {len(names) - MOST_NAMES:,} more"


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _records(result: Stacked) -> Iterator[tuple[str, str, str | None, str]]:
    for source in result.sources:
        yield from ((source.path, match.right, match.left, "merged") for match in source.merged)
        yield from ((source.path, name, own, "kept") for name, own in source.kept_apart.items())
        for column in source.columns:
            if column.output is None:
                yield source.path, column.name, None, "left out"
