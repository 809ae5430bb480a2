"""The user's own schema: a template table, a Frictionless Table Schema or a flat JSON Schema."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, Field

from varmatch_cli.cleaning.rules import ColumnType
from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import ReadOptions
from varmatch_cli.stacking.documents import read_json, validated
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.tables.formats import FORMATS, suffix_of
from varmatch_cli.tables.reading import Source, path_of, read
from varmatch_cli.tables.table import Sample

# The types of both standards and of polars, and the formats of a JSON Schema's strings.
_TYPES: dict[str, ColumnType] = {
    "string": "text",
    "integer": "integer",
    "year": "integer",
    "number": "decimal",
    "boolean": "boolean",
    "date": "date",
    "datetime": "datetime",
    "date-time": "datetime",
    "time": "time",
}
_MOST_REFERENCES = 20  # followed from one property; more can only be a loop

Scalar = str | bool | int | float


@dataclass(frozen=True)
class Target:
    columns: list[MappedColumn]
    sample: Sample | None = None  # of a template's rows

    def imposed_on(self, mapping: Mapping) -> Mapping:
        """The mapping with exactly these columns. Those that it had keep what it says of them."""
        known = {column.name: column for column in mapping.columns}
        columns = [known.get(column.name, column) for column in self.columns]
        return mapping.model_copy(update={"columns": columns, "fixed_columns": True})


class _Constraints(BaseModel):
    enum: list[Scalar | None] = []
    minimum: str | int | float | None = None
    maximum: str | int | float | None = None
    pattern: str | None = None


class _FieldConstraints(_Constraints):
    required: bool = False


class _Category(BaseModel):
    value: Scalar


class _TableField(BaseModel):
    name: str
    title: str | None = None
    description: str | None = None
    type: str = "any"
    example: Scalar | None = None
    categories: list[Scalar | _Category] = []
    constraints: _FieldConstraints = _FieldConstraints()


class _TableSchema(BaseModel):
    fields: list[_TableField] = Field(min_length=1)
    primary_key: list[str] | str = Field([], alias="primaryKey")


class _Property(_Constraints):
    title: str | None = None
    description: str | None = None
    type: list[str] | str = []
    format: str = ""
    examples: list[Scalar | None] = []


class _RecordSchema(BaseModel):
    properties: dict[str, _Property] = Field(min_length=1)
    required: list[str] = []


def read_target(source: Source | dict[str, Any]) -> Target:
    if isinstance(source, dict):
        return _from_schema(source, "the target")
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".json":
        stored = read_json(Path(source))
        if isinstance(stored, dict):  # an array of records is a template
            return _from_schema(stored, str(source))
    template = read(source, ReadOptions(header=True))
    # A sheet's or a JSON file's types are those of its examples, which promise nothing.
    path = path_of(source)
    declares_types = path is None or FORMATS.get(suffix_of(path.name)) == "parquet"
    types = [_type_of(dtype) if declares_types else None for dtype in template.schema.dtypes()]
    is_typed = not {None, "text"}.issuperset(types)
    columns = [
        MappedColumn(name=name, type=kind if is_typed else None)
        for name, kind in zip(template.names, types, strict=True)
    ]
    return Target(columns, template.sample() if template.has_rows else None)


def _type_of(dtype: pl.DataType) -> ColumnType | None:
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "decimal"
    return _TYPES.get(dtype.base_type().__name__.lower())


def _from_schema(stored: dict[str, Any], label: str) -> Target:
    if "fields" in stored:
        columns = _table_schema_columns(validated(_TableSchema, stored, label))
    else:
        columns = _json_schema_columns(stored, label)
    return Target(validated(Mapping, {"columns": columns}, label).columns)


def _table_schema_columns(schema: _TableSchema) -> list[dict[str, Any]]:
    keys = [schema.primary_key] if isinstance(schema.primary_key, str) else schema.primary_key
    columns = []
    for field in schema.fields:
        categories = [getattr(category, "value", category) for category in field.categories]
        constraints = field.constraints.model_copy(
            update={"enum": field.constraints.enum or categories}
        )
        about = {
            "name": field.name,
            "title": field.title,
            "description": field.description,
            "required": constraints.required or field.name in keys,
            "examples": _as_cells([field.example]),
        }
        columns.append(about | _rule(_TYPES.get(field.type), constraints))
    return columns


def _json_schema_columns(root: dict[str, Any], label: str) -> list[dict[str, Any]]:
    record = _resolved(root.get("items", root), root, label)
    if not isinstance(record.get("properties"), dict):
        raise VarmatchError(
            f'{label}: a Table Schema has "fields" and a JSON Schema "properties"; this has neither'
        )
    properties = {name: _resolved(each, root, label) for name, each in record["properties"].items()}
    schema = validated(_RecordSchema, record | {"properties": properties}, label)
    columns = []
    for name, field in schema.properties.items():
        stated = {field.type} if isinstance(field.type, str) else set(field.type)
        if stated & {"object", "array"}:
            raise VarmatchError(f'{label}: "{name}" is nested, but a target is of flat records')
        types = list(stated - {"null"})
        kind = _TYPES.get(field.format) or (_TYPES.get(types[0]) if len(types) == 1 else None)
        if field.pattern:  # here a pattern may match anywhere in the text
            field.pattern = f"(?s:.*)(?:{field.pattern})(?s:.*)"
        about = {
            "name": name,
            "title": field.title,
            "description": field.description,
            "required": name in schema.required and "null" not in stated,
            "examples": _as_cells(field.examples),
        }
        columns.append(about | _rule(kind, field))
    return columns


def _resolved(schema: Any, root: dict[str, Any], label: str) -> dict[str, Any]:
    """One level of a JSON Schema, with its local reference or its "this or null" spelled out."""
    for _ in range(_MOST_REFERENCES):
        if not isinstance(schema, dict):
            return {}  # `true` permits anything
        schema = dict(schema)
        choices = schema.pop("anyOf", None) or schema.pop("oneOf", None) or schema.pop("allOf", [])
        if not (isinstance(choices, list) and all(isinstance(each, dict) for each in choices)):
            raise VarmatchError(f'{label}: "anyOf", "oneOf" and "allOf" take a list of schemas')
        kept = [choice for choice in choices if choice != {"type": "null"}]
        if kept and all("const" in choice for choice in kept):
            return schema | {"enum": [choice["const"] for choice in kept]}
        if "$ref" in schema:
            schema = _referred(schema.pop("$ref"), root, label) | schema
        elif len(kept) == 1:
            inner = _resolved(kept[0], root, label) | schema
            if len(choices) > 1 and isinstance(inner.get("type"), str):
                inner["type"] = [inner["type"], "null"]
            return inner
        else:
            return schema
    raise VarmatchError(f"{label}: its references run in a circle")


def _referred(reference: Any, root: dict[str, Any], label: str) -> dict[str, Any]:
    start, *steps = str(reference).split("/")
    found: Any = root if start == "#" else None
    for step in steps:
        found = found.get(step) if isinstance(found, dict) else None
    if not isinstance(found, dict):
        raise VarmatchError(f'{label}: the reference "{reference}" is not within this file')
    return found


def _rule(kind: ColumnType | None, constraints: _Constraints) -> dict[str, Any]:
    permitted = _as_cells(constraints.enum)
    is_category = bool(permitted) and kind in ("text", None)
    return {
        "type": "category" if is_category else kind,
        "permitted": permitted,
        "minimum": constraints.minimum,
        "maximum": constraints.maximum,
        "pattern": constraints.pattern,
    }


def _as_cells(values: list[Any]) -> list[str]:
    present = (value for value in values if value is not None)
    return [value if isinstance(value, str) else json.dumps(value) for value in present]
