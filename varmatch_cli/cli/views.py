"""How each result reads."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from itertools import chain

from varmatch_cli.cli.output import Cell, Grid, Noted, View
from varmatch_cli.results import (
    Alignment,
    Evaluation,
    IndexInfo,
    Label,
    Labels,
    Measurement,
    Ranking,
    SearchResult,
)
from varmatch_cli.support.printing import shortened

Parts = Iterator[Grid | str]

CANDIDATES_SHOWN = 3  # for each left column


def alignment_view(result: Alignment) -> View:
    def column(name: str, examples: dict[str, list[str]]) -> Noted:
        return Noted(name, ["  " + (shortened(", ".join(examples[name]), 29) or "(empty)")])

    def parts() -> Parts:
        left, right = result.left_examples, result.right_examples
        if result.matches:
            rows = [
                (
                    column(m.left, left),
                    column(m.right, right),
                    f"{m.probability:.2f} ?" if m.runner_up else m.probability,
                )
                for m in result.matches
            ]
            yield Grid(["left", "right", "probability"], rows)
        else:
            yield "No match." if result.maybe else "No match: the tables have no column in common."
        for match in result.matches:
            if remarks := [*match.remarks(), *match.evidence]:
                yield f"{match.left} = {match.right}"
                yield from (f"  {remark}" for remark in remarks)
        yield from (f"One against several: {each.spelled_out()}" for each in result.compounds)
        yield from (f"Maybe: {pair.spelled_out()}" for pair in result.maybe)
        for side, names in (("left", result.unmatched_left), ("right", result.unmatched_right)):
            if names:
                yield f"Unmatched on the {side}: {', '.join(names)}"
        if result.candidates:
            best: dict[str, list[tuple[str, str, float]]] = {name: [] for name in left}
            for pair in result.candidates:
                if len(rivals := best[pair.left]) < CANDIDATES_SHOWN:
                    rivals.append(("" if rivals else pair.left, pair.right, pair.probability))
            yield ""
            yield Grid(["left", "candidates", "probability"], chain.from_iterable(best.values()))

    listed = {(pair.left, pair.right) for pair in [*result.matches, *result.maybe]}
    records = chain(
        (
            (m.left, m.right, m.probability, "doubtful" if m.runner_up else "match")
            for m in result.matches
        ),
        ((p.left, p.right, p.probability, "maybe") for p in result.maybe),
        ((name, None, None, "unmatched") for name in result.unmatched_left),
        ((None, name, None, "unmatched") for name in result.unmatched_right),
        (
            (p.left, p.right, p.probability, "candidate")
            for p in result.candidates
            if (p.left, p.right) not in listed
        ),
    )
    return View(parts(), Grid(["left", "right", "probability", "status"], records))


def ranking_view(result: Ranking) -> View:
    def parts() -> Parts:
        rows = [
            (
                table.score,
                table.c,
                Noted(
                    table.where,
                    [f"  {m.spelled_out()}" for m in table.matches],
                ),
            )
            for table in result.tables
        ]
        yield (
            Grid(["score", "c", "table and column pairs"], rows)
            if rows
            else "Nothing unionable: no table in the folder can be appended."
        )

    records = (
        (t.path, t.sheet, t.score, t.c, m.left, m.right, m.probability)
        for t in result.tables
        for m in t.matches
    )
    return View(
        parts(), Grid(["path", "sheet", "score", "c", "left", "right", "probability"], records)
    )


def search_view(result: SearchResult) -> View:
    def rows() -> Iterator[tuple[str, str, str, float | None]]:
        for column in result.columns:
            for number, hit in enumerate(column.matches):
                yield "" if number else column.name, hit.where, hit.column, hit.probability
            if not column.matches:
                yield column.name, "(no match)", "", None

    def records() -> Iterator[tuple[Cell, ...]]:
        for column in result.columns:
            yield from ((column.name, *astuple(hit)) for hit in column.matches)
            if not column.matches:
                yield column.name, None, None, None, None

    grid = Grid(["column", "table", "its column", "probability"], rows())
    return View(iter([grid]), Grid(["name", "path", "sheet", "column", "probability"], records()))


def labels_view(result: Labels) -> View:
    def row(column: Label) -> tuple[Cell, ...]:
        mark = "yes" if column.personal else ""
        if column.label is None:
            return column.name, "(unsure)", None, mark
        return column.name, column.label, column.probability, mark

    rows = map(row, result.columns)
    parts: list[Grid | str] = [
        Grid(["column", "label", "probability", "personal"], rows),
        "A column without the mark may still hold personal data.",
    ]
    records = ((c.name, c.label, c.probability, c.personal) for c in result.columns)
    return View(iter(parts), Grid(["name", "label", "probability", "personal"], records))


def index_view(info: IndexInfo, lists_skipped: bool) -> View:
    def parts() -> Parts:
        yield f"Folder:   {info.folder}"
        yield f"Index:    {info.index}"
        yield f"Model:    {info.model}"
        yield f"Size:     {info.bytes / 1e6:,.1f} MB, format {info.version}"
        yield f"Holds:    {info.tables:,} tables, {info.columns:,} columns"
        unread = f"{info.outdated:,} new or changed, {len(info.skipped):,} skipped"
        yield f"Files:    {info.profiled:,} read now, {unread}"
        if lists_skipped:
            yield from (f"Skipped:  {each.path}: {each.cause}" for each in info.skipped)

    facts = vars(info) | {"skipped": len(info.skipped)}
    return View(parts(), Grid(list(facts), [list(facts.values())]))


def evaluation_view(result: Evaluation) -> View:
    def parts() -> Parts:
        yield f"{result.tables:,} held-out tables, {result.columns:,} columns."
        yield from ("The brackets hold 95% intervals.", "")
        groups: dict[tuple[str, str], dict[tuple[str, str], dict[str, Measurement]]] = {}
        for m in result.measurements:
            groups.setdefault((m.subset, m.task), {}).setdefault((m.data, m.method), {})[
                m.setting
            ] = m
        for (subset, task), rows in groups.items():
            settings = list(dict.fromkeys(setting for row in rows.values() for setting in row))
            cells = (
                [*key, *(_interval(row.get(setting)) for setting in settings)]
                for key, row in rows.items()
            )
            yield Grid(["data", "method", *settings], cells, f"{task}, {subset} tables")

    headers = [field.name for field in fields(Measurement)]
    return View(parts(), Grid(headers, map(astuple, result.measurements)))


def _interval(m: Measurement | None) -> str:
    if m is None:
        return ""
    value, low, high = (f"{number:.2f}".removeprefix("0") for number in (m.value, m.low, m.high))
    return f"{value} [{low} {high}]"
