"""What the verbs return. Imports nothing numeric."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

Frame = TypeVar("Frame")

CONFIDENT = 0.8


@dataclass(frozen=True)
class Pair:
    """A column of each table, and the probability that they hold one variable."""

    left: str
    right: str
    probability: float

    def spelled_out(self) -> str:
        return f"{self.left} = {self.right} ({self.probability:.2f})"


@dataclass(frozen=True)
class Conversion:
    """A proposal to rewrite the right column's cells as the left column spells them."""

    kind: str  # date, number or values
    description: str
    settings: dict[str, object]


@dataclass(frozen=True)
class Match(Pair):
    runner_up: Pair | None = None  # set when another pairing is about as likely
    conversion: Conversion | None = None
    evidence: list[str] = field(default_factory=list)

    @property
    def is_doubtful(self) -> bool:
        return self.probability < CONFIDENT or self.runner_up is not None

    def remarks(self) -> Iterator[str]:
        if rival := self.runner_up:
            yield f"doubtful: the runner-up is {rival.spelled_out()}"
        if self.conversion:
            yield f"not converted: {self.conversion.description}"


@dataclass(frozen=True)
class Alignment:
    matches: list[Match]
    unmatched_left: list[str]
    unmatched_right: list[str]
    candidates: list[Pair]  # every pair, most probable first, if they were asked for
    left_examples: dict[str, list[str]]
    right_examples: dict[str, list[str]]
    maybe: list[Pair] = field(default_factory=list)  # less likely pairs, outside `matches`

    def as_dict(self) -> dict[str, str]:
        """Each matched right name and its left name."""
        return {match.right: match.left for match in self.matches}

    def apply(self, frame: Frame) -> Frame:
        """A copy of the right table, a polars or pandas frame, under the left table's names.

        An unmatched column keeps its name, or becomes `name_2` if the left table has that name.
        """
        from varmatch_cli.stacking.renaming import renamed_frame

        return renamed_frame(frame, self)


@dataclass(frozen=True)
class Skipped:
    """A file or sheet of a repository that could not be read."""

    path: str
    cause: str


@dataclass(frozen=True)
class Located:
    path: str  # relative to the repository
    sheet: str | None

    @property
    def where(self) -> str:
        return self.path if self.sheet is None else f"{self.path}, sheet {self.sheet}"


@dataclass(frozen=True)
class UnionTable(Located):
    score: float
    c: int
    matches: list[Pair]


@dataclass(frozen=True)
class Ranking:
    tables: list[UnionTable]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Hit(Located):
    column: str
    probability: float


@dataclass(frozen=True)
class ColumnHits:
    name: str
    matches: list[Hit]


@dataclass(frozen=True)
class SearchResult:
    columns: list[ColumnHits]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Label:
    name: str
    label: str | None
    probability: float
    personal: bool


@dataclass(frozen=True)
class Labels:
    columns: list[Label]


@dataclass(frozen=True)
class IndexInfo:
    folder: str
    index: str
    model: str
    version: int
    bytes: int
    tables: int
    columns: int
    profiled: int  # files read just now
    outdated: int  # files that are new or changed since they were last read
    skipped: list[Skipped]


@dataclass(frozen=True)
class StackedSource:
    """Where one input's columns went. In each pair, `left` is the column of the output."""

    path: str
    rows: int
    merged: list[Match]
    converted: list[str]
    doubtful: list[Match]  # likely matches that were kept apart
    kept_apart: dict[str, str]  # each other column, and its name in the output


@dataclass(frozen=True)
class Stacked:
    output: str
    columns: list[str]
    source_column: str
    sources: list[StackedSource]


@dataclass(frozen=True)
class Measurement:
    """A mean and its 95% bootstrap interval."""

    subset: str  # all, or openml
    data: str  # numbers, text or strings
    task: str
    setting: str  # a sample size, k, or recall
    method: str
    value: float
    low: float
    high: float
    cases: int


@dataclass(frozen=True)
class Evaluation:
    tables: int
    columns: int
    measurements: list[Measurement]
