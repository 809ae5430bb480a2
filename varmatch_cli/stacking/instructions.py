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

type MappingSource = Mapping | dict[str, Any] | PathName | Sequence[PathName]
type TargetSource = Source | dict[str, Any]


@dataclass(frozen=True)
class Instructions:
    mapping: Mapping  # empty unless one of format 2 was given
    pairs: list[PairMapping]
    target: Target | None
    clean: bool
    files: list[Path]  # those that all this came from
    extendable: Path | None  # the mapping's own file, which saving may replace

    @classmethod
    def read(
        cls, mapping: MappingSource | None, target: TargetSource | None, clean: bool
    ) -> Instructions:
        if isinstance(mapping, Mapping):  # the caller may have edited it since it was checked
            mapping = mapping.model_dump(mode="json", by_alias=True, warnings=False)
        if isinstance(mapping, dict):
            paths = []
            loaded: list[Mapping | PairMapping] = [validated(Mapping, mapping, "the mapping")]
        else:
            names = [mapping] if isinstance(mapping, str | PathLike) else mapping or []
            paths = [Path(name) for name in names]
            loaded = [load_any_mapping(path) for path in paths]
        whole = [each for each in loaded if isinstance(each, Mapping)]
        if whole and len(loaded) > 1:
            raise VarmatchError("a mapping from stack covers a whole job, so give no other with it")
        return cls(
            mapping=whole[0] if whole else Mapping(),
            pairs=[each for each in loaded if isinstance(each, PairMapping)],
            target=None if target is None else read_target(target),
            clean=clean,
            files=[*paths, Path(target)] if isinstance(target, str | PathLike) else paths,
            extendable=paths[0] if whole and paths else None,
        )

    @property
    def may_reject(self) -> bool:
        mapping = self.target.imposed_on(self.mapping) if self.target else self.mapping
        return self.clean or mapping.may_reject
