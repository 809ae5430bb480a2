"""The mapping and target that the user gave, read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import PathName
from varmatch_cli.stacking.documents import validated
from varmatch_cli.stacking.mapping import Mapping
from varmatch_cli.stacking.pair_mapping import PairMapping, load_any_mapping
from varmatch_cli.stacking.targets import Target, read_target
from varmatch_cli.tables.reading import Source

MappingSource = Mapping | PathName | Sequence[PathName]
TargetSource = Source | dict[str, Any]


@dataclass(frozen=True)
class Instructions:
    mapping: Mapping  # empty unless one of format 2 was given
    pairs: list[PairMapping]
    target: Target | None
    files: list[Path]  # those that all this came from
    extendable: Path | None  # the mapping's own file, which saving may replace

    @classmethod
    def read(cls, mapping: MappingSource | None, target: TargetSource | None) -> "Instructions":
        schema = None if target is None else read_target(target)
        files = [Path(target)] if isinstance(target, str | PathLike) else []
        if isinstance(mapping, Mapping):  # the caller may have edited it since it was checked
            stored = mapping.model_dump(mode="json", by_alias=True, warnings=False)
            return cls(validated(Mapping, stored, "the mapping"), [], schema, files, None)
        paths = (
            [Path(mapping)] if isinstance(mapping, str | PathLike) else [*map(Path, mapping or ())]
        )
        pairs = []
        for path in paths:
            loaded = load_any_mapping(path)
            if isinstance(loaded, PairMapping):
                pairs.append(loaded)
            elif len(paths) > 1:
                raise VarmatchError(f"{path}: maps a whole job, so give no other mapping with it")
            else:
                return cls(loaded, [], schema, [*files, path], path)
        return cls(Mapping(), pairs, schema, files + paths, None)
