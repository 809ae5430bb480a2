"""Options that several commands share, and the panels of `--help` that they stand in."""

from typing import Annotated

from typer import Argument, Option

from varmatch_cli import options
from varmatch_cli.cli import output

MATCHING = "Matching"
OUTPUT = "Output"
RUNNING = "Model and index"

Folder = Annotated[str, Argument(metavar="DIR", help="A folder of tables.")]
Query = Annotated[str, Argument(metavar="QUERY", help="Your table.")]
Repo = Annotated[str, Option(metavar="DIR", help="The folder of tables to look in.")]

ValuesOnly = Annotated[
    bool, Option("--values-only", help="Ignore column names.", rich_help_panel=MATCHING)
]
Method = Annotated[
    options.Method,
    Option(help="All evidence, or the paper's embedding alone.", rich_help_panel=MATCHING),
]

Format = Annotated[
    output.Format, Option("--format", help="How to print the result.", rich_help_panel=OUTPUT)
]
Force = Annotated[
    bool, Option("--force", help="Replace an output that exists.", rich_help_panel=OUTPUT)
]
Report = Annotated[
    str | None, Option(metavar="FILE", help="Also write an HTML page.", rich_help_panel=OUTPUT)
]
Top = Annotated[
    int, Option(min=1, metavar="K", help="List at most this many.", rich_help_panel=OUTPUT)
]

Model = Annotated[
    str | None,
    Option(metavar="MODEL", help="A folder, a Hub id, or ID@REV.", rich_help_panel=RUNNING),
]
Device = Annotated[
    options.Device, Option(help="Where columns are embedded.", rich_help_panel=RUNNING)
]
Index = Annotated[
    str | None,
    Option(
        metavar="PATH",
        help="Keep the index here, not in the user's cache.",
        rich_help_panel=RUNNING,
    ),
]
Neighbours = Annotated[
    options.Neighbours,
    Option(help="Scan every column, or search a graph.", rich_help_panel=RUNNING),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all that is random.")]


def prepare_model(model: str | None, device: options.Device) -> None:
    """Call it before the verb is imported, which takes about as long as loading a model."""
    from varmatch_cli.model.loading import load_ahead

    load_ahead(model, device)


def example(arguments: str) -> str:
    """The last line of a command's help."""
    return f"Example: varmatch {arguments}"
