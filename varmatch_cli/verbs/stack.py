"""Appending tables under the first one's names."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.matching.description import describe_matches
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName, ReadOptions
from varmatch_cli.profiling.opening import Input, open_inputs
from varmatch_cli.results import Match, Stacked
from varmatch_cli.stacking.agreement import contradicts_positions
from varmatch_cli.stacking.headers import header_key, positions_in
from varmatch_cli.stacking.layout import Layout, Placement
from varmatch_cli.stacking.mapping import Link, load_mapping
from varmatch_cli.stacking.writers import writer_for
from varmatch_cli.support.files import atomic_write, check_output
from varmatch_cli.tables.reading import Source, path_of, read_all
from varmatch_cli.tables.table import Table


def stack(
    tables: Sequence[Source],
    output: PathName,
    *,
    mapping: PathName | Sequence[PathName] | None = None,
    values_only: bool = False,
    left_options: ReadOptions | None = None,
    right_options: ReadOptions | None = None,
    force: bool = False,
    model: ModelName = None,
    device: Device = "auto",
) -> Stacked:
    """Write every row and column of the tables to one file, merging columns that are the same."""
    if not isinstance(tables, list | tuple) or len(tables) < 2:
        raise VarmatchError("stacking needs a list of at least two tables")
    output = Path(output)
    mappings = (
        [Path(mapping)] if isinstance(mapping, str | PathLike) else list(map(Path, mapping or ()))
    )
    write = writer_for(output)
    check_output(output, [*filter(None, map(path_of, tables)), *mappings], force)
    options = [left_options, *[right_options] * (len(tables) - 1)]
    if mappings:
        layout = _by_mappings(read_all(tables, options), mappings)
    else:
        loaded, inputs = open_inputs(tables, options, model, device)
        layout = _by_model(inputs, Matcher(loaded, values_only=values_only))
    columns = [*layout.columns, layout.source_column]
    with atomic_write(output) as temporary:
        write(temporary, columns, layout.blocks())
    return Stacked(
        str(output), columns, columns[-1], [each.summary() for each in layout.placements]
    )


def _by_mappings(tables: list[Table], paths: list[Path]) -> Layout:
    first, *others = tables
    if len(paths) not in (1, len(others)):
        raise VarmatchError(f"give one mapping, or one for each of the {len(others)} later tables")
    layout = Layout()
    layout.add(Placement(first, []))
    for table, path in zip(others, paths * len(others), strict=False):
        mapping = load_mapping(path)
        mapping.check("left", first.label, first.names)
        mapping.check("right", table.label, table.names)
        links = mapping.links
        if len(paths) == 1 and len(layout.placements) > 1:
            # One mapping says that the later tables are alike, in their unmatched columns too.
            earlier = layout.placements[1].kept_apart
            links += [
                Link(Match(own, name, 1.0)) for name, own in earlier.items() if name in table.names
            ]
        layout.add(Placement(table, links))
    return layout


def _by_model(inputs: list[Input], matcher: Matcher) -> Layout:
    """Each table is aligned with the first, and what is left with those that brought columns."""
    layout = Layout()
    for later in inputs:
        placement = Placement(later.table, [])
        free = set(later.table.names)
        for earlier, placed in zip(inputs, layout.placements, strict=False):
            if _is_one_layout(earlier, later, matcher):
                outputs = placed.kept_apart | {x.match.right: x.match.left for x in placed.links}
                positions = positions_in(later.table.names, earlier.table.names)
                for name, position in zip(earlier.table.names, positions, strict=True):
                    match = Match(outputs[name], later.table.names[position], 1.0)
                    placement.links.append(Link(match))
                free.clear()
                break
        for earlier, placed in zip(inputs, layout.placements, strict=False):
            if not (free and placed.kept_apart):
                continue
            [comparison] = matcher.compare(earlier.profile, [later.profile])
            for match in describe_matches(comparison, earlier.sample, later.sample):
                if match.right in free and match.left in placed.kept_apart:
                    in_output = replace(match, left=placed.kept_apart[match.left])
                    if _is_safe(match, matcher):
                        placement.links.append(Link(in_output))
                        free.remove(match.right)
                    else:
                        placement.doubtful.append(in_output)
        placement.doubtful = [match for match in placement.doubtful if match.right in free]
        layout.add(placement)
    return layout


def _is_one_layout(earlier: Input, later: Input, matcher: Matcher) -> bool:
    if header_key(earlier.table.names) != header_key(later.table.names):
        return False
    if not matcher.values_only and earlier.table.names[0] != "column_1":
        return True
    return not contradicts_positions(earlier.profile, later.profile, matcher)


def _is_safe(match: Match, matcher: Matcher) -> bool:
    """A match whose names are equal needs no more than to be one."""
    name = "" if matcher.values_only else informative_name(match.left)
    is_namesake = bool(name) and name == informative_name(match.right)
    return is_namesake or not match.is_doubtful
