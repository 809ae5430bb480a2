"""What each column of one table is."""

from collections import defaultdict

from varmatch_cli.lexicon.vocabulary import informative_name, variables_named
from varmatch_cli.matching.labelling import nearest_labels
from varmatch_cli.model.loading import ModelName
from varmatch_cli.options import Device, PathName, ReadOptions
from varmatch_cli.profiling.opening import open_inputs
from varmatch_cli.results import ColumnHits, Label, Labels
from varmatch_cli.tables.reading import Source

VOTERS = 10


def label(
    table: Source,
    *,
    repo: PathName | None = None,
    options: ReadOptions | None = None,
    index: PathName | None = None,
    model: ModelName = None,
    device: Device = "auto",
) -> Labels:
    """Label each column from its values: with a known variable, or with a name from `repo`."""
    loaded, [own] = open_inputs([table], [options], model, device)
    labels = nearest_labels(own.profile, loaded)
    if repo is None:
        return Labels(labels)
    from varmatch_cli.index.store import Store
    from varmatch_cli.matching.comparison import Matcher
    from varmatch_cli.verbs.repository import search_columns

    store, matcher = Store(repo, index, model, device), Matcher(loaded, values_only=True)
    found = search_columns(store, own, list(range(len(labels))), VOTERS, matcher, "exact")
    return Labels(
        [
            _vote(hits, built_in.personal)
            for hits, built_in in zip(found.columns, labels, strict=True)
        ]
    )


def _vote(column: ColumnHits, looks_personal: bool) -> Label:
    """The name that the matching columns give most weight, as its best match writes it."""
    ballots = defaultdict(list)
    for hit in column.matches:
        if normal := informative_name(hit.column):
            ballots[normal].append(hit)
    if not ballots:
        return Label(column.name, None, 0.0, looks_personal)
    normal = max(ballots, key=lambda name: sum(hit.probability for hit in ballots[name]))
    best = ballots[normal][0]
    is_personal = looks_personal or any(variable.personal for variable in variables_named(normal))
    return Label(column.name, best.column, best.probability, is_personal)
