"""Downloading OpenML's classification and regression tables as a corpus."""

import csv
import logging
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.learning.corpus.tables import MANIFEST, thinned
from varmatch_cli.options import ReadOptions
from varmatch_cli.support.files import TEMPORARY_PREFIX, atomic_write
from varmatch_cli.support.progress import track
from varmatch_cli.tables.reading import read_file
from varmatch_cli.tables.table import Sample

MAX_CELLS = 50_000_000  # a larger download is not worth the thousand rows that are kept of it
MANIFEST_COLUMNS = ["path", "family", "origin", "split"]
SPLITS = ["train"] * 8 + ["dev", "test"]

log = logging.getLogger("varmatch")


def fill_corpus(folder: Path, limit: int | None) -> int:
    """Download what the folder lacks, and count its tables."""
    _prepare(folder)
    names: dict[str, str] = {}  # of the tables in hand, by path
    try:
        for number, name in track(sorted(_listed().items()), "Downloading"):
            if len(names) == limit:
                break
            path = f"tables/{number}.csv"
            if (folder / path).exists() or _fetch(number, folder / path):
                names[path] = name
    finally:
        if names:
            _extend_manifest(folder / MANIFEST, names)
    if not names:
        raise VarmatchError("OpenML gave none of its tables; try again later")
    return len(names)


def _prepare(folder: Path) -> None:
    manifest = folder / MANIFEST
    try:
        if manifest.exists() and _rows(manifest)[:1] != [MANIFEST_COLUMNS]:
            raise VarmatchError(f"{folder}: holds another corpus; name a new folder")
        (folder / "tables").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VarmatchError(f"cannot write {folder}: {error.strerror}") from error


def _listed() -> dict[int, str]:
    """The data sets' names, by number."""
    from openml.tasks import TaskType, list_tasks

    kinds = (TaskType.SUPERVISED_CLASSIFICATION, TaskType.SUPERVISED_REGRESSION)
    try:
        frames: list[Any] = [list_tasks(kind, output_format="dataframe") for kind in kinds]
    except Exception as error:  # a maintenance page fails anywhere in the client's parsing
        raise VarmatchError(
            f"OpenML did not list its tasks; it may be down for maintenance ({one_line(error)})"
        ) from error
    return {
        int(task["did"]): str(task["name"])
        for frame in frames
        for task in frame.to_dict("records")
        # Negated, so that a size that is unknown (NaN) passes.
        if not task.get("NumberOfInstances", 0) * task.get("NumberOfFeatures", 0) > MAX_CELLS
    }


def _fetch(number: int, path: Path) -> bool:
    try:
        with _passing_cache(path.parent):
            sample = _download(number)
    except Exception as error:  # the client lets the errors of five other libraries through
        log.warning("skipped data set %d: %s", number, one_line(error))
        return False
    _write(path, [sample.names, *sample.rows])
    return True


def _download(number: int) -> Sample:
    from openml.datasets import get_dataset

    dataset = get_dataset(number, download_data=True)
    file = Path(dataset.parquet_file or dataset.data_file or "")
    return thinned(read_file(file, file.name, ReadOptions()).sample())


@contextmanager
def _passing_cache(folder: Path) -> Iterator[None]:
    """The client's own cache would keep every full download: far more than the corpus."""
    from openml import config

    usual = config.get_config_as_dict()["cachedir"]
    with tempfile.TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=folder) as cache:
        config.set_root_cache_directory(cache)
        try:
            yield
        finally:
            config.set_root_cache_directory(usual)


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
