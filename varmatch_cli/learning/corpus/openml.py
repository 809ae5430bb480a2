"""Downloading OpenML's classification and regression tables as a corpus."""

import csv
import logging
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.learning.corpus.tables import MANIFEST, thinned
from varmatch_cli.options import PathName, ReadOptions
from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.progress import track
from varmatch_cli.tables.reading import read_file

MAX_CELLS = 50_000_000
MANIFEST_COLUMNS = ["path", "family", "origin", "split"]
SPLITS = ["train"] * 8 + ["dev", "test"]

log = logging.getLogger("varmatch")


def download_openml(folder: PathName, *, limit: int | None = None) -> int:
    """Fill a folder that `train` reads, and count its tables. Those already there are kept."""
    require_extra("openml", "openml")
    folder = Path(folder)
    _prepare(folder)
    done: dict[str, str] = {}
    try:
        for number, name in track(sorted(_listed().items()), "Downloading"):
            if len(done) == limit:
                break
            path = f"tables/{number}.csv"
            if (folder / path).exists() or _fetch(number, folder / path):
                done[path] = name
    finally:
        _extend_manifest(folder / MANIFEST, done)
    return len(done)


def _prepare(folder: Path) -> None:
    manifest = folder / MANIFEST
    try:
        (folder / "tables").mkdir(parents=True, exist_ok=True)
        if manifest.exists() and _rows(manifest)[:1] != [MANIFEST_COLUMNS]:
            raise VarmatchError(f"{folder}: holds another corpus; name a new folder")
    except OSError as error:
        raise VarmatchError(f"cannot write {folder}: {error.strerror}") from error


def _listed() -> dict[int, str]:
    import openml

    kinds = (
        openml.tasks.TaskType.SUPERVISED_CLASSIFICATION,
        openml.tasks.TaskType.SUPERVISED_REGRESSION,
    )
    try:
        frames: list[Any] = [
            openml.tasks.list_tasks(kind, output_format="dataframe") for kind in kinds
        ]
    except (openml.exceptions.PyOpenMLError, OSError) as error:
        raise VarmatchError(f"OpenML did not list its tasks: {_one_line(error)}") from error
    return {
        int(task["did"]): str(task["name"])
        for frame in frames
        for task in frame.to_dict("records")
        if not task.get("NumberOfInstances", 0) * task.get("NumberOfFeatures", 0) > MAX_CELLS
    }


def _fetch(number: int, path: Path) -> bool:
    import openml

    try:
        dataset = openml.datasets.get_dataset(number, download_data=True)
        file = Path(dataset.parquet_file or dataset.data_file or "")
        sample = thinned(read_file(file, file.name, ReadOptions()).sample())
    except Exception as error:  # the client lets the errors of five other libraries through
        log.warning("skipped data set %d: %s", number, _one_line(error))
        return False
    _write(path, [sample.names, *sample.rows])
    return True


def _extend_manifest(path: Path, names: dict[str, str]) -> None:
    """OpenML holds many versions of a table, under names that begin alike: those are a family."""
    rows = {row[0]: row for row in _rows(path)[1:]} if path.exists() else {}
    for table, name in names.items():
        words = re.findall("[a-z]+", name.lower().removeprefix("bng("))
        family = words[0] if words else name
        rows.setdefault(
            table, [table, family, "openml", SPLITS[zlib.crc32(family.encode()) % len(SPLITS)]]
        )
    _write(path, [MANIFEST_COLUMNS, *rows.values()])


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(filter(None, csv.reader(file)))


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
