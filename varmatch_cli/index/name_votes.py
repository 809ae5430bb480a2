"""Labelling columns with the names of their matches in a folder."""

from collections import defaultdict

from varmatch_cli.index.queries import Query
from varmatch_cli.index.store import Store
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.model.known_names import KnownNames
from varmatch_cli.profiling.opening import Input
from varmatch_cli.results import ColumnHits, Label

VOTERS = 10  # enough that one odd name does not decide


def borrow_names(store: Store, table: Input, built_in: list[Label]) -> list[Label]:
    """A column that the built-in labels mark as personal stays so."""
    matcher = Matcher(store.model, values_only=True)
    columns = store.use(lambda snapshot: Query(snapshot, table, matcher).search(VOTERS))
    known = store.model.config.vocabulary
    pairs = zip(columns, built_in, strict=True)
    return [_vote(hits, label.personal, known) for hits, label in pairs]


def _vote(column: ColumnHits, looks_personal: bool, known: KnownNames) -> Label:
    """The name that the matching columns give most weight, as its best match writes it."""
    ballots = defaultdict(list)
    for hit in column.matches:
        if normal := known.meaningful(hit.column):
            ballots[normal].append(hit)
    if not ballots:
        return Label(column.name, None, 0.0, looks_personal)
    normal = max(ballots, key=lambda name: sum(hit.probability for hit in ballots[name]))
    best = ballots[normal][0]
    is_personal = looks_personal or known.variable(normal) in known.personal
    return Label(column.name, best.column, best.probability, is_personal)
