"""What each column of one table is."""

from varmatch_cli.matching.labelling import nearest_labels
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import Labels
from varmatch_cli.tables.reading import Source


def label(
    table: Source,
    *,
    repo: PathName | None = None,
    options: ReadOptions | None = None,
    index: PathName | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> Labels:
    """Say what each column of a table is, from its values alone.

    Args:
        table: A path, a frame, or "-" for standard input.
        repo: A folder whose matching columns lend their names. Without one, the labels are
            the variables that the model knows.
        options: How to read the table, where it should not be worked out.
        index: A folder to keep the index under, in place of the user's cache.
        model: A model folder or a Hub id; the bundled model by default.
        device: Where columns are embedded: "auto", "cpu" or "cuda".

    Returns:
        Each column's label, or None where it is unsure, and whether it looks personal.
    """
    loaded, [own] = open_inputs([table], [options], model, device)
    labels = nearest_labels(own.profile, loaded)
    if repo is None:
        return Labels(labels)
    from varmatch_cli.index.name_votes import borrow_names
    from varmatch_cli.index.store import Store

    return Labels(borrow_names(Store(repo, index, model, device), own, labels))
