"""Format 1: the mapping of two tables that `align --save` writes, and its migration."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, StrictStr, field_validator, model_validator

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.errors import VarmatchError, unknown_column
from varmatch_cli.results import Alignment, Match
from varmatch_cli.stacking.documents import read_json, validated
from varmatch_cli.stacking.layouts import Layout, new_layouts
from varmatch_cli.stacking.mapping import MappedColumn, MappedLayout, Mapping
from varmatch_cli.stacking.sources import Opened
from varmatch_cli.support.files import atomic_write
from varmatch_cli.tables.table import Table, unused_name

PAIR_FORMAT = 1


class StoredMatch(BaseModel):
    left: StrictStr
    right: StrictStr
    conversion: dict[str, Any] | None = None  # None also if it is switched off

    @field_validator("conversion")
    @classmethod
    def _if_applied(cls, conversion: dict[str, Any] | None) -> dict[str, Any] | None:
        if conversion is None:
            return None
        if not isinstance(conversion.get("apply"), bool):
            raise ValueError('needs "apply": true or false, without quotes')
        if not conversion["apply"]:
            return None
        return Recipe(columns=[""], conversion=conversion).conversion


class PairMapping(BaseModel):
    """Its other keys are for the reader."""

    path: Path
    left: str | None = None  # the tables' paths, from its folder
    right: str | None = None
    matches: list[StoredMatch]

    @model_validator(mode="after")
    def _check_one_to_one(self) -> Self:
        for side in ("left", "right"):
            for name, uses in Counter(getattr(match, side) for match in self.matches).items():
                if uses > 1:
                    raise ValueError(f'the {side} column "{name}" is in {uses} matches; keep one')
        return self

    def check(self, side: str, table: Table) -> None:
        """Refuse a mapping that names a column which this side's table lacks."""
        for match in self.matches:
            if (name := getattr(match, side)) not in table.names:
                raise unknown_column(f"{self.path}: {table.label}", name, table.names)


def load_any_mapping(path: Path) -> Mapping | PairMapping:
    stored = read_json(path)
    if isinstance(stored, dict) and stored.get("version") == PAIR_FORMAT:
        return validated(PairMapping, stored | {"path": path}, path)
    return Mapping.from_stored(stored, path)


def migrate(
    mappings: Sequence[PairMapping], opened: Sequence[Opened]
) -> tuple[Mapping, list[Layout]]:
    """What the mappings say of these tables, in format 2. They know tables by their places."""
    if len(opened) < 2 or len(mappings) not in (1, len(opened) - 1):
        later = max(len(opened) - 1, 0)
        raise VarmatchError(f"give one mapping, or one for each of the {later} later tables")
    groups: dict[tuple[int, tuple[str, ...]], list[Opened]] = {}
    for place, each in enumerate(opened):
        groups.setdefault((min(place, len(mappings)), tuple(each.table.names)), []).append(each)
    layouts = new_layouts(list(groups.values()), taken=())
    first = layouts[0]
    recipes = {name: {first.key: Recipe(columns=[name])} for name in first.header}
    unmatched: dict[tuple[int, str], str] = {}  # tables with one mapping share these columns too
    for (place, _), layout in list(zip(groups, layouts, strict=True))[1:]:
        mapping = mappings[place - 1]
        mapping.check("left", first.tables[0])
        mapping.check("right", layout.tables[0])
        matches = {match.right: match for match in mapping.matches}
        for name in layout.header:
            if match := matches.get(name):
                recipe = Recipe(columns=[name], conversion=match.conversion)
                recipes[match.left][layout.key] = recipe
                continue
            if (place, name) not in unmatched:
                taken = {*recipes, *layout.header}
                unmatched[place, name] = unused_name(name, taken) if name in recipes else name
            recipes.setdefault(unmatched[place, name], {})[layout.key] = Recipe(columns=[name])
    columns = [MappedColumn(name=name, recipes=filled) for name, filled in recipes.items()]
    stored = {layout.key: MappedLayout(header=layout.header) for layout in layouts}
    return Mapping(columns=columns, layouts=stored), layouts


def save_alignment(path: Path, alignment: Alignment, left: Path | None, right: Path | None) -> None:
    def relative(table: Path | None) -> str | None:
        return None if table is None else Path(os.path.relpath(table, path.parent)).as_posix()

    stored = {
        "version": PAIR_FORMAT,
        "left": relative(left),
        "right": relative(right),
        "matches": [_entry(match) for match in alignment.matches],
        "unmatched_left": alignment.unmatched_left,
        "unmatched_right": alignment.unmatched_right,
    }
    with atomic_write(path) as temporary:
        text = json.dumps(stored, indent=2, ensure_ascii=False) + "\n"
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")


def _entry(match: Match) -> dict[str, object]:
    stored: dict[str, object] = {
        "left": match.left,
        "right": match.right,
        "probability": match.probability,
    }
    if match.runner_up:
        stored["runner_up"] = vars(match.runner_up)
    if proposal := match.conversion:
        about = {"apply": False, "kind": proposal.kind, "description": proposal.description}
        stored["conversion"] = about | proposal.settings
    return stored
