"""A map of a folder's columns."""

from pathlib import Path

from varmatch_cli.errors import require_extra
from varmatch_cli.index.store import Store
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName
from varmatch_cli.reports.column_map import draw_columns, lay_out, map_writer
from varmatch_cli.support.files import check_output


def plot(
    folder: PathName,
    output: PathName,
    *,
    seed: int = 0,
    index: PathName | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> Path:
    """Draw the embeddings of up to 5,000 of a folder's columns, coloured by the commonest names.

    Args:
        folder: The folder of tables. Its index is brought up to date first.
        output: A .png picture, or an .html page whose dots name their columns.
        seed: Seeds the choice of tables and the layout.
        index: A folder to keep the index under, in place of the user's cache.
        model: A model folder or a Hub id; the bundled model by default.
        device: Where columns are embedded: "auto", "cpu" or "cuda".

    Returns:
        The output's path.
    """
    output = Path(output)
    write = map_writer(output)
    require_extra("evaluate", "sklearn", "matplotlib")
    store = Store(folder, index, model, device)
    check_output(output, store.inputs_at_risk(output), force=True)
    columns = store.use(lambda snapshot: draw_columns(snapshot, seed))
    write(output, lay_out(columns, seed))
    return output
