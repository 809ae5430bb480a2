"""The commands that make and examine models."""

from typing import Any

import click
from click import argument, option

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import Format, show
from varmatch_cli.options import NumberInput, Preset
from varmatch_cli.support.printing import printable


@click.command()
@argument("folder")
@p.output("The model folder to write.")
@option("--steps", type=p.POSITIVE, metavar="N", help="Steps of the encoder.")
@p.seed
@p.choice("--preset", of=Preset, about="paper trains the encoders as published.")
@p.choice("--number-input", of=NumberInput, about="How the encoder sees a number.")
@option("--g/--no-g", "commonness", default=True, help="Whether to learn the network g.")
@option("--word-vectors", metavar="FILE", help="A fastText .bin file, or distil.")
@option("--from", "start_from", metavar="MODEL", help="Fine-tune this model, or bundled.")
@option("--mapping", multiple=True, metavar="FILE", help="A reviewed mapping to learn from.")
@p.force
@p.device
def train(**arguments: Any) -> None:
    """Train a model on a folder of tables, or resume doing so."""
    print(printable(f"Wrote the model to {api.train(**arguments)}."))


@click.command()
@argument("folder")
@option("--figures", metavar="DIR", help="Draw Figures 2 to 4 into this folder.")
@option("--ablation", multiple=True, metavar="MODEL", help="Another model, for Figure 3.")
@p.seed
@p.form
@p.model
@p.device
def evaluate(form: Format, **arguments: Any) -> None:
    """Run the paper's tasks and baselines on unseen tables."""
    show(api.evaluate(**arguments), views.evaluation_view, form)


@click.command()
@argument("folder")
@p.output("An .html or .png file.")
@p.seed
@p.index
@p.model
@p.device
def plot(**arguments: Any) -> None:
    """Draw a map of a folder's columns, as the model sees them."""
    print(printable(f"Wrote the map to {api.plot(**arguments)}."))


@click.group()
def corpus() -> None:
    """Fetch tables to train on."""


@corpus.command()
@argument("folder")
@option("--limit", type=p.POSITIVE, metavar="N", help="Stop at this many tables.")
def openml(folder: str, limit: int | None) -> None:
    """Download OpenML's classification and regression tables."""
    print(printable(f"{folder} holds {api.download_openml(folder, limit=limit):,} tables."))


COMMANDS = [train, evaluate, plot, corpus]
