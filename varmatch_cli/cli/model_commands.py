"""The commands that make and examine models."""

from typing import Annotated

from typer import Option, Typer

import varmatch_cli as api
from varmatch_cli.cli import parameters as p
from varmatch_cli.cli import views
from varmatch_cli.cli.output import show
from varmatch_cli.options import NumberInput, Preset
from varmatch_cli.support.printing import printable

_PAPER = "The paper's variants"

commands = Typer()
corpus_commands = Typer(
    name="corpus", help="Fetch tables to train on.", epilog=p.example("corpus openml tables")
)
commands.add_typer(corpus_commands)


@commands.command(epilog=p.example("train our-tables -o our-model --from bundled"))
def train(
    folder: p.Folder,
    output: Annotated[
        str, Option("-o", "--output", metavar="PATH", help="The model folder to write.")
    ],
    steps: Annotated[int | None, Option(min=1, metavar="N", help="Steps of the encoder.")] = None,
    seed: p.Seed = 0,
    preset: Annotated[
        Preset, Option(help="paper trains the encoders as published.", rich_help_panel=_PAPER)
    ] = "default",
    number_input: Annotated[
        NumberInput, Option(help="How the encoder sees a number.", rich_help_panel=_PAPER)
    ] = "bits",
    commonness: Annotated[
        bool, Option("--g/--no-g", help="Whether to learn the network g.", rich_help_panel=_PAPER)
    ] = True,
    word_vectors: Annotated[
        str | None, Option(metavar="FILE", help="A fastText .bin file, or distil.")
    ] = None,
    names: Annotated[
        list[str] | None, Option(metavar="FILE", help="Column names with their meanings.")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Fine-tune this model, or bundled.")
    ] = None,
    mapping: Annotated[
        list[str] | None, Option(metavar="FILE", help="A reviewed mapping to learn from.")
    ] = None,
    force: p.Force = False,
    device: p.Device = "auto",
) -> None:
    """Train a model on a folder of tables, or resume doing so."""
    written = api.train(
        folder,
        output,
        steps=steps,
        seed=seed,
        preset=preset,
        number_input=number_input,
        commonness=commonness,
        word_vectors=word_vectors,
        names=names,
        start_from=start_from,
        mapping=mapping,
        force=force,
        device=device,
    )
    print(printable(f"Wrote the model to {written}."))


@commands.command(epilog=p.example("evaluate corpus --figures figures"))
def evaluate(
    folder: p.Folder,
    figures: Annotated[
        str | None, Option(metavar="DIR", help="Draw Figures 2 to 4 into this folder.")
    ] = None,
    ablation: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Another model, for Figure 3.")
    ] = None,
    seed: p.Seed = 0,
    form: p.Format = "table",
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Run the paper's tasks and baselines on unseen tables."""
    evaluation = api.evaluate(
        folder, figures=figures, ablation=ablation, seed=seed, model=model, device=device
    )
    show(evaluation, views.evaluation_view, form)


@commands.command(epilog=p.example("plot lake -o map.html"))
def plot(
    folder: p.Folder,
    output: Annotated[str, Option("-o", "--output", metavar="PATH", help="An .html or .png file.")],
    seed: p.Seed = 0,
    index: p.Index = None,
    model: p.Model = None,
    device: p.Device = "auto",
) -> None:
    """Draw a map of a folder's columns, as the model sees them."""
    written = api.plot(folder, output, seed=seed, index=index, model=model, device=device)
    print(printable(f"Wrote the map to {written}."))


@corpus_commands.command(epilog=p.example("corpus openml tables --limit 100"))
def openml(
    folder: p.Folder,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop at this many tables.")
    ] = None,
) -> None:
    """Download OpenML's classification and regression tables."""
    print(printable(f"{folder} holds {api.download_openml(folder, limit=limit):,} tables."))
