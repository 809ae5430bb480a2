"""The report of align and union: doubts first, a heat map, and each pair's distributions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from varmatch_cli.matching.comparison import Comparison
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.values import Values, distinct_values
from varmatch_cli.reports.page import escape, write_page
from varmatch_cli.results import Match
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.table import Sample

BARS = 8
CELL, MARGIN = 22, 170  # pixels
FAINTEST = 0.01


@dataclass(frozen=True)
class Section:
    title: str
    comparison: Comparison
    matches: list[Match]
    left: Sample
    right: Sample


def write_report(path: Path, title: str, sections: Iterable[Section]) -> None:
    body = [part for section in sections for part in _section(section)]
    write_page(path, title, body or ["<p>Nothing in the folder can be appended.</p>"])


def _section(section: Section) -> Iterator[str]:
    comparison = section.comparison
    values, width = distinct_values([section.left, section.right]), len(section.left.names)
    cards: dict[bool, list[str]] = {True: [], False: []}
    for match, (row, column) in sorted(
        zip(section.matches, comparison.matched, strict=True), key=lambda each: each[0].probability
    ):
        cards[match.is_doubtful].append(_card(match, _distributions(values, row, width + column)))
    if section.title:
        yield f"<h2>{escape(section.title)}</h2>"
    if cards[True]:
        yield from ("<h3>Doubtful matches</h3>", *cards[True])
    yield "<h3>Probabilities</h3><p>Darker is more probable; the matches are outlined.</p>"
    yield f'<div class="scroll">{"".join(_heat_map(comparison))}</div>'
    if cards[False]:
        yield from ("<h3>Confident matches</h3>", *cards[False])
    if not section.matches:
        yield "<p>No match: the tables have no column in common.</p>"
    for side, sample in (("left", section.left), ("right", section.right)):
        matched = {getattr(match, side) for match in section.matches}
        if names := [escape(name) for name in sample.names if name not in matched]:
            yield f"<p><b>Unmatched on the {side}:</b> {', '.join(names)}</p>"


def _card(match: Match, bars: list[tuple[str, float, float]]) -> str:
    remarks = "".join(
        f"<li>{escape(remark)}</li>" for remark in [*match.remarks(), *match.evidence]
    )
    peak = max((max(shares) for _, *shares in bars), default=0) or 1
    rows = "".join(
        f'<tr><td title="{escape(label)}">{escape(label)}'
        + "".join(
            f'<td><span class="{side}" style="width:{65 * share / peak:.0f}%"></span>{share:.0%}'
            for side, share in zip(("left", "right"), shares, strict=True)
        )
        for label, *shares in bars
    )
    left, right = escape(match.left), escape(match.right)
    return (
        f'<article class="{"doubtful" * match.is_doubtful}">'
        f"<div><h4>{left} = {right} ({match.probability:.2f})</h4><ul>{remarks}</ul></div>"
        f"<table><tr><th>value<th>{left}<th>{right}{rows}</table></article>"
    )


def _distributions(values: Values, *columns: int) -> list[tuple[str, float, float]]:
    """Each side's share in common ranges, or of the commonest values."""
    sides = [np.arange(*np.searchsorted(values.column, [column, column + 1])) for column in columns]
    shares = [values.count[side] / max(1, values.count[side].sum()) for side in sides]
    both = np.concatenate(sides)
    is_ordered = np.isin(values.kind, [Kind.NUMBER, Kind.DATE])
    if len(both) > 2 * BARS and is_ordered[both].mean() > 0.9:
        ordered = both[is_ordered[both]][np.argsort(values.number[both][is_ordered[both]])]
        numbers = values.number[ordered].clip(-1e300, 1e300)
        # Each range starts at a real value, which labels dates as well as numbers.
        low, high = np.quantile(numbers, [0.02, 0.98])
        even = np.linspace(low, high, BARS + 1)[1:-1]
        edges = ordered[np.unique(np.searchsorted(numbers, even).clip(max=len(numbers) - 1))]
        starts = values.text.gather(edges).to_list()
        labels = [f"under {starts[0]}", *(f"from {start}" for start in starts)]
        heights = [
            np.bincount(
                np.digitize(values.number[side], values.number[edges]),
                share * is_ordered[side],
                len(labels),
            )
            for side, share in zip(sides, shares, strict=True)
        ]
        return list(zip(labels, *heights, strict=True))
    left, right = (
        dict(zip(values.hash[side].tolist(), share, strict=True))
        for side, share in zip(sides, shares, strict=True)
    )

    def commonest(side: Array) -> Array:
        return side[np.argsort(-values.count[side], kind="stable")[: BARS // 2 + 1]]

    shown = {
        int(values.hash[entry]): values.text[int(entry)]
        for side in sides
        for entry in commonest(side)
    }
    return [(text, left.get(key, 0.0), right.get(key, 0.0)) for key, text in shown.items()]


def _heat_map(comparison: Comparison) -> Iterator[str]:
    lefts, rights = comparison.left.names, comparison.right.names
    width, height = CELL * len(rights), CELL * len(lefts)
    top = min(MARGIN, 25 + 6 * max(map(len, rights)))
    size = f'width="{width + MARGIN + 100}" height="{height + top}"'
    yield f'<svg {size} role="img" aria-label="Heat map of probabilities">'
    yield f'<g transform="translate({MARGIN} {top - 5})">'
    yield f'<rect width="{width}" height="{height}" fill="#f3f5f8"/>'
    for i, name in enumerate(lefts):
        yield f'<text x="-6" y="{CELL * i + 15}" text-anchor="end">{escape(name, 24)}</text>'
    for j, name in enumerate(rights):
        slant = f"translate({CELL * j + 14} -6) rotate(-55)"
        yield f'<text transform="{slant}">{escape(name, 24)}</text>'
    matched = set(comparison.matched)
    visible = set(map(tuple, np.argwhere(comparison.probabilities >= FAINTEST).tolist()))
    for i, j in sorted(visible | matched):
        p, outline = (
            comparison.probabilities[i, j],
            ' stroke="#000" stroke-width="2"' * ((i, j) in matched),
        )
        yield (
            f'<rect x="{CELL * j + 1}" y="{CELL * i + 1}" width="{CELL - 2}" height="{CELL - 2}" '
            f'fill="#2563a8" fill-opacity="{p:.2f}"{outline}>'
            f"<title>{escape(lefts[i], 60)} = {escape(rights[j], 60)}: {p:.2f}</title></rect>"
        )
    yield "</g></svg>"
