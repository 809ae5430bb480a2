"""The mapping file: an alignment that a person can edit. docs/stacking.md has the format."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from varmatch_cli.cleaning.conversions import Converter, converter
from varmatch_cli.errors import VarmatchError, unknown_column
from varmatch_cli.results import Alignment, Match
from varmatch_cli.support.files import atomic_write

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Link:
    match: Match
    convert: Converter | None = None


@dataclass(frozen=True)
class Mapping:
    path: Path
    left: Path | None
    right: Path | None
    links: list[Link]

    def check(self, side: str, label: str, names: Sequence[str]) -> None:
        """Refuse a mapping that names a column which this side's table lacks."""
        for link in self.links:
            if (name := getattr(link.match, side)) not in names:
                raise unknown_column(f"{self.path}: {label}", name, names)


def save_mapping(path: Path, alignment: Alignment, left: Path | None, right: Path | None) -> None:
    def entry(match: Match) -> dict[str, object]:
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

    def relative(table: Path | None) -> str | None:
        return None if table is None else Path(os.path.relpath(table, path.parent)).as_posix()

    stored = {
        "version": FORMAT_VERSION,
        "left": relative(left),
        "right": relative(right),
        "matches": [entry(match) for match in alignment.matches],
        "unmatched_left": alignment.unmatched_left,
        "unmatched_right": alignment.unmatched_right,
    }
    with atomic_write(path) as temporary:
        text = json.dumps(stored, indent=2, ensure_ascii=False) + "\n"
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")


def load_mapping(path: Path) -> Mapping:
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise VarmatchError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise VarmatchError(f"{path}: is not JSON ({error})") from error
    if not (
        isinstance(stored, dict)
        and isinstance(stored.get("version"), int)
        and isinstance(stored.get("matches"), list)
    ):
        raise VarmatchError(
            f'{path}: a mapping has a "version" and a list of "matches"; align --save writes one'
        )
    if stored["version"] > FORMAT_VERSION:
        raise VarmatchError(f"{path}: this mapping needs a newer varmatch")
    links = [
        _link(entry, f"{path}, match {number}") for number, entry in enumerate(stored["matches"], 1)
    ]
    for side in ("left", "right"):
        for name, uses in Counter(getattr(link.match, side) for link in links).items():
            if uses > 1:
                raise VarmatchError(
                    f'{path}: the {side} column "{name}" is in {uses} matches; keep one'
                )
    left, right = (
        path.parent / stored[side] if isinstance(stored.get(side), str) else None
        for side in ("left", "right")
    )
    return Mapping(path, left, right, links)


def _link(entry: Any, where: str) -> Link:
    if not (
        isinstance(entry, dict)
        and all(isinstance(entry.get(side), str) for side in ("left", "right"))
    ):
        raise VarmatchError(f'{where}: needs a "left" and a "right" column name')
    match = Match(entry["left"], entry["right"], 1.0)  # a person has reviewed it
    conversion = entry.get("conversion")
    if conversion is None:
        return Link(match)
    if not (isinstance(conversion, dict) and isinstance(conversion.get("apply"), bool)):
        raise VarmatchError(f'{where}: a conversion needs "apply": true or false, without quotes')
    try:
        return Link(
            match, converter(conversion["kind"], conversion) if conversion["apply"] else None
        )
    except KeyError as error:
        raise VarmatchError(f"{where}: the conversion has a missing or unknown {error}") from error
    except (TypeError, ValueError, ArithmeticError) as error:
        raise VarmatchError(f"{where}: the conversion cannot be used ({error})") from error
