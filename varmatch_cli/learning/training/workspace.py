"""The hidden folder in which a model is made, until it is whole."""

import os
import shutil
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.learning.corpus.tables import CorpusTable
from varmatch_cli.model.config import CONFIG_FILE, Config
from varmatch_cli.model.loading import INCOMING_FOLDER, model_folder
from varmatch_cli.options import PathName
from varmatch_cli.support.files import TEMPORARY_PREFIX, atomic_write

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
        model = model_folder(output)
        if not (model / CONFIG_FILE).exists():
            raise VarmatchError(f"{output}: holds other files; name a new or empty folder")
        Config.load(model)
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
    """Put the new model in place. Whenever this is stopped, one model or the other is whole.

    The folder itself stays, since it may be a mount, a clone, or someone's current folder. So one
    rename makes the new model the one that is loaded, and its files are copied into place after.
    """
    output = workspace.parent
    checksums = {name: zlib.crc32((workspace / name).read_bytes()) for name in config.files()}
    replace(config, checksums=checksums).save(workspace)
    (workspace / CARD_FILE).write_text(card, encoding="utf-8")
    incoming = output / INCOMING_FOLDER
    if incoming.exists():  # from a run that was stopped here
        _move_in(incoming)
    workspace.rename(incoming)
    _move_in(incoming)


def _move_in(incoming: Path) -> None:
    output = incoming.parent
    names = [*Config.load(incoming).files(), CARD_FILE, CONFIG_FILE]
    if (output / CONFIG_FILE).exists():
        for name in set(Config.load(output).files()) - set(names):  # of another preset
            (output / name).unlink(missing_ok=True)
    for name in names:
        with atomic_write(output / name) as temporary:
            shutil.copyfile(incoming / name, temporary)
    # Renamed first, since a folder that is half deleted must not be loaded.
    shutil.rmtree(incoming.rename(output / f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}"))


def model_card(tables: Sequence[CorpusTable], settings: Mapping[str, object]) -> str:
    columns = sum(len(table.columns) for table in tables)
    families = {table.family for table in tables}
    lines = [
        "---\nlibrary_name: varmatch\ntags: [tabular, schema-matching]\n---\n",
        "# A varmatch model\n",
        "It embeds table columns and scores pairs of them. Use it with `varmatch --model`.\n",
        f"It was trained on {len(tables):,} tables in {len(families):,} families,",
        f"with {columns:,} columns, and on generated columns.",
        "Which columns match was judged from their names.\n",
    ]
    if origins := Counter(table.origin for table in tables if table.origin):
        lines.append("| origin | tables |\n| --- | --- |")
        lines += [f"| {origin} | {count:,} |" for origin, count in origins.most_common()]
        lines.append("")
    lines.append("| setting | value |\n| --- | --- |")
    lines += [f"| {name} | {value} |" for name, value in settings.items()]
    return "\n".join(lines) + "\n"
