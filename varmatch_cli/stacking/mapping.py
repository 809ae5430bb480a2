"""The mapping: all that is decided about a stacked table. docs/stacking.md has the format."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from varmatch_cli.cleaning.rules import OutputColumn, Recipe
from varmatch_cli.errors import VarmatchError, unknown_column
from varmatch_cli.options import PathName, ReadOptions
from varmatch_cli.stacking.documents import read_json, validated
from varmatch_cli.support.files import atomic_write

FORMAT_VERSION = 2


class MappedColumn(OutputColumn):
    """A column of the output, and what fills it in each layout."""

    title: str | None = Field(None, description="Another name for it, as evidence.")
    description: str | None = Field(None, description="What it holds, as evidence.")
    examples: list[str] = Field([], description="Values that it could hold, as evidence.")


class MappedLayout(BaseModel):
    """The files that have one header, whatever its case, spacing and order."""

    model_config = ConfigDict(extra="forbid")

    header: list[str] = Field(min_length=1)
    reading: ReadOptions = Field(ReadOptions(), description="The reading options it needs.")
    reading_by_file: dict[str, ReadOptions] = Field({}, description="Files that need others.")
    files: list[str] = Field([], description="Its files so far, from the mapping's folder.")


class Mapping(BaseModel):
    """Which column of each layout goes to each column of a stacked table."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True, title="varmatch mapping")

    json_schema: str | None = Field(None, alias="$schema")
    version: Literal[2] = 2
    fixed_columns: bool = Field(False, description="New layouts add no columns.")
    all_sheets: bool = Field(False, description="Every sheet of a named workbook is an input.")
    columns: list[MappedColumn] = Field([], description="The output's columns, in order.")
    layouts: dict[str, MappedLayout] = {}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in _repeated(column.name for column in self.columns):
            raise ValueError(f'two columns are named "{name}"; keep one')
        for key, layout in self.layouts.items():
            for name in _repeated(layout.header):
                raise ValueError(f'the header of "{key}" has "{name}" twice')
        headers = {key: set(layout.header) for key, layout in self.layouts.items()}
        for column in self.columns:
            for key, recipe in column.recipes.items():
                if key not in headers:
                    raise ValueError(f'"{column.name}" is filled from "{key}", which is no layout')
                for name in set(recipe.columns) - headers[key]:
                    header = self.layouts[key].header
                    raise ValueError(unknown_column(f'the layout "{key}"', name, header))
        return self

    @classmethod
    def load(cls, path: PathName) -> Mapping:
        """Read a mapping that `save` or `stack --save` wrote."""
        return cls.from_stored(read_json(Path(path)), Path(path))

    @classmethod
    def from_stored(cls, stored: Any, path: Path) -> Mapping:
        """The mapping in a file's JSON, with its files as paths from the working folder."""
        version = stored.get("version") if isinstance(stored, dict) else None
        if not isinstance(version, int):
            raise VarmatchError(f'{path}: a mapping has a "version"; --save writes one')
        if version > FORMAT_VERSION:
            raise VarmatchError(f"{path}: this mapping needs a newer varmatch")
        if version < FORMAT_VERSION:
            raise VarmatchError(f"{path}: is the mapping of two tables; give stack its path")
        mapping = validated(cls, stored, path)
        return mapping._with_files(lambda file: os.path.normpath(path.parent / file))

    def save(self, path: PathName) -> None:
        """Write it as JSON, with one line for each column of each layout."""
        text = _as_text(self.stored(Path(path).parent))
        with atomic_write(Path(path)) as temporary:
            temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")

    def stored(self, folder: Path | None) -> dict[str, Any]:
        """What the JSON of a file in this folder holds. Without one, its paths are absolute."""

        def located(file: str) -> str:
            return Path(
                os.path.relpath(file, folder) if folder else os.path.abspath(file)
            ).as_posix()

        stored = self._with_files(located).model_dump(
            mode="json", by_alias=True, exclude_defaults=True
        )
        return {"version": self.version} | stored

    @property
    def may_reject(self) -> bool:
        """Whether it can find fault with a cell."""
        recipes = (recipe for column in self.columns for recipe in column.recipes.values())
        has_rules = any(column.type or column.has_constraints for column in self.columns)
        return has_rules or any(not (each.is_plain or each.conversion) for each in recipes)

    @property
    def rewrites_cells(self) -> bool:
        recipes = (recipe for column in self.columns for recipe in column.recipes.values())
        return self.may_reject or any(recipe.conversion for recipe in recipes)

    def recipes_of(self, layout: str) -> dict[str, Recipe]:
        """The output columns that a layout fills, in order, and how."""
        filled = (column for column in self.columns if layout in column.recipes)
        return {column.name: column.recipes[layout] for column in filled}

    def outputs_of(self, layout: str) -> dict[str, str]:
        """Where each column of a layout goes. One that goes to several is given its main one."""
        outputs: dict[str, str] = {}
        whole_first = sorted(self.recipes_of(layout).items(), key=lambda each: bool(each[1].part))
        for output, recipe in whole_first:
            for name in recipe.columns:
                outputs.setdefault(name, output)
        return outputs

    def _with_files(self, moved: Callable[[str], str]) -> Mapping:
        layouts = {}
        for key, layout in self.layouts.items():
            files = [moved(file) for file in layout.files]
            by_file = {moved(file): options for file, options in layout.reading_by_file.items()}
            layouts[key] = layout.model_copy(update={"files": files, "reading_by_file": by_file})
        return self.model_copy(update={"layouts": layouts})


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, uses in Counter(names).items() if uses > 1]


def _as_text(stored: dict[str, Any]) -> str:
    """JSON in which each thing that a person may move, or git compare, has a line of its own."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def entries(pairs: dict[str, Any]) -> list[str]:
        return [f"{line(key)}: {line(value)}" for key, value in pairs.items()]

    def block(opening: str, lines: list[str], closing: str) -> str:
        if not lines:
            return opening + closing
        return f"{opening}\n  " + ",\n".join(lines).replace("\n", "\n  ") + f"\n{closing}"

    def column(keys: dict[str, Any]) -> str:
        recipes = keys.pop("from", {})
        opening = ", ".join(entries({"name": keys["name"]} | keys))
        return block("{" + opening + ', "from": {', entries(recipes), "}}")

    def layout(key: str, keys: dict[str, Any]) -> str:
        files = block('"files": [', [line(file) for file in keys.pop("files", [])], "]")
        return block(line(key) + ": {", [*entries(keys), files], "}")

    columns = [column(keys) for keys in stored.pop("columns", [])]
    layouts = [layout(key, keys) for key, keys in stored.pop("layouts", {}).items()]
    parts = [block('"columns": [', columns, "]"), block('"layouts": {', layouts, "}")]
    return block("{", entries(stored) + parts, "}") + "\n"
