"""Building a folder's index, and describing it."""

from varmatch_cli.index.snapshot import Snapshot
from varmatch_cli.index.store import Store
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName
from varmatch_cli.results import IndexInfo


def build_index(
    folder: PathName,
    *,
    index: PathName | None = None,
    scheduler: str | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> IndexInfo:
    """Profile the files under a folder that are new or changed, and check the rest's profiles.

    Args:
        folder: The folder of tables. Nothing is written into it.
        index: A folder to keep the index under, in place of the user's cache.
        scheduler: The address of a Dask scheduler, whose workers then do the profiling.
        model: A model folder or a Hub id; the bundled model by default.
        device: Where columns are embedded: "auto", "cpu" or "cuda".

    Returns:
        The index's place and counts, and the files that could not be read.
    """
    store = Store(folder, index, model, device)

    def check(snapshot: Snapshot) -> IndexInfo:
        for segment in snapshot.segments:
            segment.verify()
        return store.info(snapshot)

    return store.use(check, scheduler)


def index_info(
    folder: PathName, *, index: PathName | None = None, model: ModelName = None
) -> IndexInfo:
    """Describe a folder's index as it stands, without bringing it up to date.

    Args:
        folder: The folder of tables.
        index: The folder that the index is kept under, if that is not the user's cache.
        model: The model that it was built with; the bundled one by default.

    Returns:
        The index's place and counts, and the files that could not be read.
    """
    return Store(folder, index, model).look()
