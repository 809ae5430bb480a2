"""A comparison's matches, as the verbs report them."""

from varmatch_cli.cleaning.comparing.proposals import Proposer
from varmatch_cli.matching.comparison import Comparison
from varmatch_cli.results import Match
from varmatch_cli.tables.table import Sample


def describe_matches(
    comparison: Comparison, left: Sample, right: Sample, evidence: list[list[str]] | None = None
) -> list[Match]:
    proposer = Proposer(left, right)
    return [
        Match(
            **vars(comparison.pair(row, column)),
            runner_up=comparison.runner_up(row, column),
            conversion=proposer.propose(row, column),
            evidence=evidence[number] if evidence else [],
        )
        for number, (row, column) in enumerate(comparison.matched)
    ]
