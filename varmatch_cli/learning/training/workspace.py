"""The hidden folder in which a model is made, until it is whole."""

import shutil
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable
from varmatch_cli.model.config import CONFIG_FILE, Config
from varmatch_cli.options import PathName

CARD_FILE = "README.md"
_NAME = ".training"


def check_target(output: Path, force: bool, inputs: Iterable[PathName] = ()) -> None:
    """`inputs` are what training reads: the folder, the base model, word vectors and mappings."""
    for path in inputs:
        if Path(path).exists() and Path(path).resolve().is_relative_to(output.resolve()):
            raise VarmatchError(
                f"{output}: holds other files that training reads ({path}); name another folder"
            )
    if output.exists() and not output.is_dir():
        raise VarmatchError(f"{output}: is a file; a model is a folder")
    if output.is_dir() and any(path.name != _NAME for path in output.iterdir()):
        if not (output / CONFIG_FILE).exists():
            raise VarmatchError(f"{output}: holds other files; name a new or empty folder")
        Config.load(output)
        if not force:
            raise VarmatchError(f"{output}: holds a model; pass --force to replace it")


def open_workspace(output: Path, settings: str) -> Path:
    """Checkpoints are kept only if they were made with the same settings and tables."""
    workspace = output / _NAME
    marker = workspace / f"settings-{zlib.crc32(settings.encode(errors='replace')):08x}"
    if not marker.exists():
        shutil.rmtree(workspace, ignore_errors=True)
        workspace.mkdir(parents=True)
        marker.touch()
    return workspace


def publish(workspace: Path, config: Config, card: str) -> None:
    checksums = {name: zlib.crc32((workspace / name).read_bytes()) for name in config.files()}
    replace(config, checksums=checksums).save(workspace)
    (workspace / CARD_FILE).write_text(card, encoding="utf-8")
    for name in [*checksums, CARD_FILE, CONFIG_FILE]:
        (workspace / name).chmod(
            (workspace / CONFIG_FILE).stat().st_mode
        )  # safetensors writes 0600
        shutil.copy(workspace / name, workspace.parent / name)
    shutil.rmtree(workspace)


def model_card(tables: Sequence[CorpusTable], settings: Mapping[str, object]) -> str:
    origins = Counter(table.origin for table in tables if table.origin).most_common()
    columns, families = (
        sum(len(table.columns) for table in tables),
        {table.family for table in tables},
    )
    lines = [
        "---\nlibrary_name: varmatch\ntags: [tabular, schema-matching]\n---\n",
        "# A varmatch model\n",
        "It embeds table columns and scores pairs of them. Use it with `varmatch --model`.\n",
        f"It was trained on {len(tables):,} tables in {len(families):,} families,",
        f"with {columns:,} columns, and on generated columns.",
        "Which columns match was judged from their names.\n",
        *(
            [
                "| origin | tables |\n| --- | --- |",
                *(f"| {origin} | {count:,} |" for origin, count in origins),
                "",
            ]
            if origins
            else []
        ),
        "| setting | value |\n| --- | --- |",
        *(f"| {name} | {value} |" for name, value in settings.items()),
    ]
    return "\n".join(lines) + "\n"
