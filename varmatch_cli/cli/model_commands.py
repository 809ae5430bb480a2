"""The commands that make and examine models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import show
from varmatch_cli.options import NumberInput, Preset
from varmatch_cli.text import printable


def train(
    folder: p.Folder,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    steps: Annotated[
        int | None, Option(min=1, help="Of the encoder; the other stages scale with it.")
    ] = None,
    seed: p.Seed = 0,
    preset: Annotated[Preset, Option(help="paper trains the encoders as published.")] = "default",
    number_input: Annotated[NumberInput, Option(help="How the encoder sees a number.")] = "bits",
    commonness: Annotated[
        bool, Option("--g/--no-g", help="Whether to learn the network g.")
    ] = True,
    word_vectors: Annotated[
        str | None, Option(help="A fastText .bin file, or distil.", metavar="FILE")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", help="Fine-tune this model, or bundled.", metavar="MODEL")
    ] = None,
    mapping: Annotated[
        list[Path] | None, Option(help="A reviewed mapping to learn from; may be repeated.")
    ] = None,
    force: p.Force = False,
    device: p.Device = "auto",
) -> None:
    """Train a model on a folder of tables, or resume doing so."""
    print(printable(f"Wrote the model to {api.train(**p.for_api(locals()))}."))


def evaluate(
    folder: p.Folder,
    figures: Annotated[Path | None, Option(help="Draw Figures 2 to 4 into this folder.")] = None,
    ablation: Annotated[
        list[str] | None,
        Option(help="Another model, for Figure 3; may be repeated.", metavar="MODEL"),
    ] = None,
    seed: p.Seed = 0,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Run the paper's tasks and baselines on tables that training never saw."""
    result = api.evaluate(**p.for_api(locals()))
    show(result, views.evaluation_view(result), form)


def plot(
    folder: p.Folder,
    output: Annotated[Path, Option("--output", "-o", help="An .html or .png file.")],
    seed: p.Seed = 0,
    index: p.Index = None,
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Draw a map of a folder's columns, as the model sees them."""
    print(printable(f"Wrote the map to {api.plot(**p.for_api(locals()))}."))


def openml(
    folder: Annotated[Path, Argument(help="The folder to fill.")],
    limit: Annotated[int | None, Option(min=1, help="Stop at this many tables.")] = None,
) -> None:
    """Download OpenML's classification and regression tables for train."""
    print(printable(f"{folder} holds {api.download_openml(folder, limit=limit):,} tables."))
