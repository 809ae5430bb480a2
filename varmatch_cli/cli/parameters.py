"""Options that several commands share. Each is passed on under the name that its verb takes."""

import functools
from collections.abc import Callable
from dataclasses import fields
from itertools import product
from typing import Any, get_args

import click
from click import option

from varmatch_cli import options
from varmatch_cli.cli.output import Format
from varmatch_cli.options import ReadOptions

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

POSITIVE = click.IntRange(min=1)


def flag(name: str, about: str) -> Decorator:
    return option(name, is_flag=True, help=about)


def choice(*names: str, of: object, about: str) -> Decorator:
    """One of a Literal's values, the first by default."""
    values = get_args(of)
    return option(
        *names, type=click.Choice(values), default=values[0], show_default=True, help=about
    )


def output(about: str) -> Decorator:
    return option("-o", "--output", required=True, metavar="PATH", help=about)


form = choice("--format", "form", of=Format, about="How to print the result.")
model = option("--model", metavar="DIR|HUB_ID[@REV]", help="A model folder or a Hub id.")
device = choice("--device", of=options.Device, about="Where columns are embedded.")
method = choice(
    "--method", of=options.Method, about="All evidence, or the paper's embedding alone."
)
neighbours = choice(
    "--neighbours", of=options.Neighbours, about="Scan every column, or search a graph."
)
values_only = flag("--values-only", "Ignore column names.")
force = flag("--force", "Replace an output that exists.")
report = option("--report", metavar="FILE", help="Also write an HTML page.")
repo = option("--repo", required=True, metavar="DIR", help="The folder of tables to look in.")
index = option("--index", metavar="PATH", help="Keep the index here, not in the user's cache.")
top = option(
    "--top",
    type=POSITIVE,
    default=10,
    show_default=True,
    metavar="K",
    help="List at most this many.",
)
seed = option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Seeds all that is random.",
)

_READING_HELP = {
    "header": "Whether the first row names the columns.",
    "separator": "The character between cells; tab for a tab.",
    "encoding": "The text encoding, such as cp1251.",
    "sheet": "The sheet of a workbook.",
}


def reads(*sides: str) -> Decorator:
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

        decorated: Command = with_options
        for prefix, name in reversed(list(product(prefixes, _READING_HELP))):
            start = "--" + prefix.replace("_", "-")
            flags = f"{start}header/{start}no-header" if name == "header" else start + name
            about = (
                f"The same, for the {prefix[:-1]} side alone." if prefix else _READING_HELP[name]
            )
            decorated = option(flags, default=None, help=about)(decorated)
        return decorated

    return decorate
