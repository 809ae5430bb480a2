"""The review page of stack: all that its script shows and offers, as plain data."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.reports.page import write_page
from varmatch_cli.reports.review_command import StackCall, command_for
from varmatch_cli.reports.review_values import Piece, is_whole, previews
from varmatch_cli.results import Concern, Stacked
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.plan import DIFFERENCES, StackPlan
from varmatch_cli.stacking.summary import origin_of

SCRIPTS = ("review_edits.js", "review_grid.js", "review_panel.js", "review.js")
MOST_FILES = 3  # that are named of each layout
LEAST_OFFERED = 0.01  # a less likely place would be shown as 0%
MOST_COMPARED = 3  # of a target's own values for a column

# These say how a cell is cut or joined, which holds wherever it goes. The other keys of a recipe
# were chosen for one output column.
PORTABLE_KEYS = {"columns", "constant", "join", "template", "part", "longitude_first"}

# A placement is worded without names, which the person may change.
PLACEMENT_DOUBTS = {
    "unsure": "It may not belong here.",
    "rival": "It fits another place nearly as well.",
    "apart": "It was merged with nothing, but may belong with another column.",
    "kind": "Its values are of another kind than the others in this column.",
    "coding": "Its values are coded unlike the others in this column.",
    "scale": "Its numbers are on another scale than the others in this column.",
}
TAGS = {"rival": "close call", "apart": "may merge"}


@dataclass(frozen=True)
class _Numbers:
    """The script refers to layouts and output columns by their places."""

    layouts: dict[str | None, int]
    outputs: dict[str | None, int]


def write_review(path: Path, plan: StackPlan, result: Stacked, call: StackCall) -> None:
    folder = files(__package__) / "templates"
    script = "\n".join((folder / name).read_text(encoding="utf-8") for name in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    command = command_for(call, path, [source.path for source in result.sources])
    write_page(
        path,
        "review.html",
        title=f"Review of {call.output.name}" if call.output else "Review of a mapping",
        result=result,
        notes=[concern for concern in result.concerns if not _has_a_place(concern)],
        review=_review(plan, result) | {"command": command},
        script=script,
        script_digest=digest,
    )


def _review(plan: StackPlan, result: Stacked) -> dict[str, Any]:
    numbers = _Numbers(
        {layout.key: number for number, layout in enumerate(plan.layouts)},
        {column.name: number for number, column in enumerate(plan.mapping.columns)},
    )
    stored = plan.mapping.stored(None)
    stored_columns = stored.pop("columns", [])
    stored_recipes = {column["name"]: column.pop("from", {}) for column in stored_columns}
    pieces = [piece for layout in plan.layouts for piece in _pieces(plan, layout)]
    return {
        "mapping": stored,
        "layouts": [_layout(layout) for layout in plan.layouts],
        "columns": [
            {
                "rule": rule,
                "examples": (column.permitted or column.examples)[:MOST_COMPARED],
                "absent": [
                    [key, recipe]
                    for key, recipe in stored_recipes[column.name].items()
                    if key not in numbers.layouts
                ],
            }
            for column, rule in zip(plan.mapping.columns, stored_columns, strict=True)
        ],
        "pieces": [
            _piece(plan, piece, stored_recipes, numbers) | preview
            for piece, preview in zip(pieces, previews(pieces), strict=True)
        ],
        "doubts": list(_doubts(plan, result, numbers)),
    }


def _layout(layout: Layout) -> dict[str, Any]:
    labels = [table.label for table in layout.tables]
    return {"key": layout.key, "tables": len(labels), "files": labels[:MOST_FILES]}


def _pieces(plan: StackPlan, layout: Layout) -> Iterator[Piece]:
    """What the layout puts in each output column, then its columns that go nowhere whole."""
    doubts = [doubt for doubt in plan.cleaning_doubts if doubt.layout == layout.key]
    placed = set()
    for column in plan.mapping.columns:
        if recipe := column.recipes.get(layout.key):
            own = [doubt for doubt in doubts if doubt.column == column.name]
            yield Piece(layout, recipe, column, own)
            if is_whole(recipe):
                placed.update(recipe.columns)
    for name in layout.header:
        if name not in placed:
            yield Piece(layout, Recipe(columns=[name]))


def _piece(
    plan: StackPlan, piece: Piece, stored_recipes: dict[str, dict[str, Any]], numbers: _Numbers
) -> dict[str, Any]:
    recipe = piece.recipe
    key = piece.layout.key
    name = origin_of(recipe) or "(a constant)"
    entry: dict[str, Any] = {
        "layout": numbers.layouts[key],
        "name": name,
        "whole": is_whole(recipe),
        "portable": recipe.model_dump(mode="json", include=PORTABLE_KEYS, exclude_defaults=True),
    }
    if piece.output:
        entry["output"] = numbers.outputs[piece.output.name]
        entry["recipe"] = stored_recipes[piece.output.name][key]
    if is_whole(recipe) and (verdict := plan.verdicts.get(key, {}).get(name)):
        entry["probability"] = verdict.probability
        entry["alternatives"] = [
            [numbers.outputs[output], probability]
            for output, probability in verdict.alternatives.items()
            if output in numbers.outputs and probability >= LEAST_OFFERED
        ]
    return entry


def _has_a_place(concern: Concern) -> bool:
    return concern.output is not None or concern.column is not None


def _doubts(plan: StackPlan, result: Stacked, numbers: _Numbers) -> Iterator[dict[str, Any]]:
    """The summary tells a difference once for a column, but each layout needs its own cure."""
    concerns = [
        each for each in result.concerns if _has_a_place(each) and each.topic not in DIFFERENCES
    ]
    for key, verdicts in plan.verdicts.items():
        outputs = plan.mapping.outputs_of(key)
        concerns += [
            Concern(verdict.doubt, "", key, name, outputs.get(name))
            for name, verdict in verdicts.items()
            if verdict.doubt and verdict.doubt in DIFFERENCES
        ]
    for concern in concerns:
        message = concern.message.removeprefix(f'"{concern.output}": ')
        yield {
            "topic": concern.topic,
            "tag": TAGS.get(concern.topic, concern.topic.replace("_", " ")),
            "message": PLACEMENT_DOUBTS.get(concern.topic, message),
            "layout": numbers.layouts.get(concern.layout),
            "output": numbers.outputs.get(concern.output),
            "name": concern.column,
        }
