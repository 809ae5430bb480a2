"""The options that say how to read a table, which commands receive as ReadOptions."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any

from typer import Option

from varmatch_cli.options import ReadOptions

type Command = Callable[..., None]

_HELP = {
    "header": "Whether the first row names the columns.",
    "header_row": "The row that names the columns, counted from 1.",
    "separator": "The character between cells; tab for a tab.",
    "encoding": "The text encoding, such as cp1251.",
    "sheet": "The sheet of a workbook.",
}


def reads(command: Command) -> Command:
    """Spell out the command's `options`, or `left_options` and `right_options`, as flags."""
    signature = inspect.signature(command)
    sides = [name.removesuffix("options") for name in signature.parameters if "options" in name]
    prefixes = list(dict.fromkeys(["", *sides]))

    @functools.wraps(command)
    def with_flags(**given: Any) -> None:
        said = {prefix: _take_flags(given, prefix) for prefix in prefixes}
        chosen = {f"{side}options": ReadOptions(**said[""] | said[side]) for side in sides}
        command(**given, **chosen)

    parameters = [each for name, each in signature.parameters.items() if "options" not in name]
    parameters += [
        _parameter(prefix, field.name, field.type)
        for prefix in prefixes
        for field in fields(ReadOptions)
    ]
    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def _take_flags(given: dict[str, Any], prefix: str) -> dict[str, Any]:
    values = {field.name: given.pop(prefix + field.name) for field in fields(ReadOptions)}
    if values["separator"] in ("tab", r"\t"):
        values["separator"] = "\t"
    return {name: value for name, value in values.items() if value is not None}


def _parameter(prefix: str, name: str, kind: Any) -> inspect.Parameter:
    flag = f"--{prefix}{name}".replace("_", "-")
    if name == "header":
        flag += f"/--{prefix}no-header".replace("_", "-")
    option = Option(
        flag,
        help=f"For the {prefix.rstrip('_')} side alone." if prefix else _HELP[name],
        rich_help_panel="Reading one side" if prefix else "Reading",
    )
    return inspect.Parameter(
        prefix + name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind, option],
    )
