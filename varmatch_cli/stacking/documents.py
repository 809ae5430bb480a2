"""JSON files that people write by hand, and what to tell them about a mistake."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from varmatch_cli.errors import VarmatchError


def read_json(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if key in entries:  # JSON would silently keep the last
                raise VarmatchError(f'{path}: "{key}" stands twice in one object; keep one')
            entries[key] = value
        return entries

    try:
        return json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except OSError as error:
        raise VarmatchError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise VarmatchError(f"{path}: is not JSON ({error})") from error


def validated[Document: BaseModel](kind: type[Document], stored: Any, label: object) -> Document:
    """The document as a model, or its first mistake in one line."""
    try:
        return kind.model_validate(stored)
    except ValidationError as error:
        mistake = error.errors()[0]
        cause = mistake["msg"].removeprefix("Value error, ")
        if mistake["type"] == "extra_forbidden":
            cause = "there is no such key"
        place = ", ".join([str(label), *_steps(stored, mistake["loc"])])
        raise VarmatchError(f"{place}: {cause[0].lower()}{cause[1:]}") from error


def _steps(stored: Any, location: tuple[int | str, ...]) -> list[str]:
    """The way to a mistake, with a list's entries by name, or else counted from 1."""
    steps = []
    for step in location:
        if isinstance(stored, list) and isinstance(step, int):
            stored = stored[step]
            name = stored.get("name") if isinstance(stored, dict) else None
            steps.append(f'"{name}"' if name else f"entry {step + 1}")
        elif isinstance(stored, dict):
            stored = stored.get(step)
            steps.append(str(step))
    return steps
