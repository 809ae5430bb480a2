"""Giving a frame the names that an alignment found for it."""

from typing import Any

import polars as pl

from varmatch_cli.errors import unknown_column
from varmatch_cli.results import Alignment
from varmatch_cli.tables.table import distinct_names, unused_name


def renamed_frame(frame: Any, alignment: Alignment) -> Any:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        written = frame.collect_schema().names()
        return frame.rename(dict(zip(written, _new_names(written, alignment), strict=True)))
    # Of a pandas index, the named levels count as columns.
    levels = [name for name in frame.index.names if name is not None]
    names = iter(_new_names([*levels, *frame.columns], alignment))
    index_names = [None if name is None else next(names) for name in frame.index.names]
    return frame.rename_axis(index=index_names).set_axis(list(names), axis="columns")


def _new_names(written: list[Any], alignment: Alignment) -> list[Any]:
    names = distinct_names([str(name) for name in written])  # as the alignment knows them
    partners = alignment.as_dict()
    for name in partners.keys() - names:
        raise unknown_column("the frame", name, names)
    left = {*partners.values(), *alignment.unmatched_left}
    taken = left | set(names)
    new_names = []
    for name, own in zip(names, written, strict=True):
        if name in partners:
            new_names.append(partners[name])
        elif name in left:
            new_names.append(unused_name(name, taken))
            taken.add(new_names[-1])
        else:
            new_names.append(own)
    return new_names
