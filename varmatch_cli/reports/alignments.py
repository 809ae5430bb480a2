"""The report of align and union: doubts first, a heat map, and each pair's distributions."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from varmatch_cli.matching.comparison import Comparison
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.reports.distributions import Bar, compare_distributions
from varmatch_cli.reports.page import write_page
from varmatch_cli.results import Match
from varmatch_cli.tables.table import Sample

FAINTEST = 0.01  # less probable pairs would be invisible in the heat map, and are most of it


@dataclass(frozen=True)
class Square:
    """A pair of columns in the heat map."""

    row: int
    column: int
    probability: float
    is_match: bool


@dataclass(frozen=True)
class Section:
    """One pair of tables."""

    title: str
    comparison: Comparison
    matches: list[Match]
    left: Sample
    right: Sample

    def cards(self) -> list[tuple[Match, list[Bar]]]:
        """Each match with its distributions, the least probable first."""
        values = distinct_values([self.left, self.right])
        cards = [
            (match, compare_distributions(values, row, len(self.left.names) + column))
            for match, (row, column) in zip(self.matches, self.comparison.matched, strict=True)
        ]
        return sorted(cards, key=lambda card: card[0].probability)

    def squares(self) -> list[Square]:
        probabilities = self.comparison.probabilities
        matched = set(self.comparison.matched)
        visible = {(i, j) for i, j in np.argwhere(probabilities >= FAINTEST).tolist()}
        return [
            Square(i, j, probabilities[i, j], (i, j) in matched)
            for i, j in sorted(visible | matched)
        ]

    def unmatched(self) -> dict[str, list[str]]:
        lefts = {match.left for match in self.matches}
        rights = {match.right for match in self.matches}
        return {
            "left": [name for name in self.left.names if name not in lefts],
            "right": [name for name in self.right.names if name not in rights],
        }


def write_report(path: Path, title: str, sections: Iterable[Section]) -> None:
    write_page(path, "alignments.html", title=title, sections=sections)
