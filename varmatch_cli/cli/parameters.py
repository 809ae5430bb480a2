"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from varmatch_cli import options
from varmatch_cli.cli import output
from varmatch_cli.options import ReadOptions

Command = Callable[..., None]

Table = Annotated[str, Argument(help="A table, or - for standard input.")]
Folder = Annotated[Path, Argument(help="A folder of tables.")]
Format = Annotated[output.Format, Option("--format", help="How to print the result.")]
Model = Annotated[
    str | None, Option(help="A model folder or a Hub id.", metavar="DIR|HUB_ID[@REV]")
]
Device = Annotated[options.Device, Option(help="Where columns are embedded.")]
Method = Annotated[options.Method, Option(help="All the evidence, or the paper's embedding alone.")]
ValuesOnly = Annotated[bool, Option("--values-only", help="Ignore column names.")]
Force = Annotated[bool, Option("--force", help="Replace an output that exists.")]
Report = Annotated[Path | None, Option(help="Also write an HTML page to this file.")]
Repo = Annotated[Path, Option(help="The folder of tables to look in.")]
Index = Annotated[
    Path | None, Option(help="Keep the index in this folder, not in the user's cache.")
]
Top = Annotated[int, Option(min=1, help="List at most this many.")]
Neighbours = Annotated[options.Neighbours, Option(help="Scan every column, or search a graph.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds all that is random.")]

_READING_HELP = {
    "header": "Whether the first row names the columns.",
    "separator": "The character between cells; tab for a tab.",
    "encoding": "The text encoding, such as cp1251.",
    "sheet": "The sheet of a workbook.",
}


def for_api(parameters: dict[str, Any]) -> dict[str, Any]:
    """A command's parameters have the names of its verb's, but for the format."""
    return {name: value for name, value in parameters.items() if name != "form"}


def reads(*sides: str) -> Callable[[Command], Command]:
    """Add the reading options, for all tables and for each side, and pass them as ReadOptions."""
    prefixes = ["", *(f"{side}_" for side in sides)]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            said = {
                prefix: {f.name: given.pop(prefix + f.name) for f in fields(ReadOptions)}
                for prefix in prefixes
            }
            for prefix in prefixes[bool(sides) :]:
                chosen = said[""] | {
                    name: value for name, value in said[prefix].items() if value is not None
                }
                if chosen["separator"] in ("tab", r"\t"):
                    chosen["separator"] = "\t"
                given[f"{prefix}options"] = ReadOptions(**chosen)
            command(**given)

        own = [
            p
            for name, p in inspect.signature(command).parameters.items()
            if not name.endswith("options")
        ]
        parameters = [
            *own,
            *(_reading_parameter(prefix, name) for prefix in prefixes for name in _READING_HELP),
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


def _reading_parameter(prefix: str, name: str) -> inspect.Parameter:
    start = "--" + prefix.replace("_", "-")
    flags = f"{start}header/{start}no-header" if name == "header" else start + name
    about = f"The same, for the {prefix[:-1]} side alone." if prefix else _READING_HELP[name]
    kind = bool | None if name == "header" else str | None
    annotation = Annotated[kind, Option(flags, help=about, show_default=False)]  # type: ignore[valid-type]
    return inspect.Parameter(
        prefix + name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
