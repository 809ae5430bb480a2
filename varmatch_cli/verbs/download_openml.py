"""Fetching a corpus to train on."""

from pathlib import Path

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.learning.corpus.openml import fill_corpus
from varmatch_cli.options import PathName


def download_openml(folder: PathName, *, limit: int | None = None) -> int:
    """Download OpenML's classification and regression tables, as a folder that `train` reads.

    Args:
        folder: Where the tables and their manifest go. Those already there are kept.
        limit: Stop once the folder holds this many.

    Returns:
        The number of tables.
    """
    if limit is not None and limit < 1:
        raise VarmatchError(f"limit is at least 1, not {limit}")
    require_extra("openml", "openml")
    return fill_corpus(Path(folder), limit)
