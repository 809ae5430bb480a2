"""What the verbs return. Imports nothing numeric."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from varmatch_cli.errors import VarmatchError

if TYPE_CHECKING:
    import polars as pl

    from varmatch_cli.stacking.mapping import Mapping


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
class Compound:
    """One table has in one column what the other has in several."""

    kind: str  # name, timestamp, amount, address or point
    left: list[str]
    right: list[str]

    def spelled_out(self) -> str:
        return " = ".join(" + ".join(side) for side in (self.left, self.right)) + f" ({self.kind})"


@dataclass(frozen=True)
class Alignment:
    matches: list[Match]
    unmatched_left: list[str]
    unmatched_right: list[str]
    candidates: list[Pair]  # every pair, most probable first, if they were asked for
    left_examples: dict[str, list[str]]
    right_examples: dict[str, list[str]]
    maybe: list[Pair] = field(default_factory=list)  # less likely pairs, outside `matches`
    compounds: list[Compound] = field(default_factory=list)

    def as_dict(self) -> dict[str, str]:
        """Each matched right name and its left name."""
        return {match.right: match.left for match in self.matches}

    def apply[Frame](self, frame: Frame) -> Frame:
        """A copy of the right table, a polars or pandas frame, under the left table's names.

        An unmatched column keeps its name, or becomes `name_2` if the left table has that name.
        """
        from varmatch_cli.stacking.applying import renamed_frame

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
class PlacedColumn:
    """A column of an input, and the probability that its place in the output is right."""

    position: int  # counted from 1
    name: str
    output: str | None  # None if it is left out
    probability: float
    doubtful: bool


@dataclass(frozen=True)
class StackedSource:
    """Where one input's columns went. In each pair, `left` is the column of the output."""

    path: str  # what the source column holds
    rows: int
    merged: list[Match]  # into the columns of earlier inputs, or of a target
    converted: list[str]
    doubtful: list[Match]  # likely matches that were kept apart
    kept_apart: dict[str, str]  # each column that it is the first to bring, and its output name
    columns: list[PlacedColumn]
    layout: str


@dataclass(frozen=True)
class StackedColumn:
    """A column of the output."""

    name: str
    other_names: list[str]
    files: int  # that fill it
    type: str | None  # None unless it is cleaned
    unit: str | None  # or the currency, which cleaned cells no longer state


@dataclass(frozen=True)
class StackedLayout:
    """The inputs that share a header."""

    name: str
    files: int
    is_new: bool  # to the mapping that was given
    left_empty: list[str]  # output columns that it does not fill
    left_out: list[str]  # its own columns that go nowhere


@dataclass(frozen=True)
class Concern:
    """Something in a stacked table that needs a look."""

    topic: str
    message: str
    layout: str | None = None
    column: str | None = None  # of the layout
    output: str | None = None
    probability: float | None = None
    examples: list[str] = field(default_factory=list)
    output_examples: dict[str, list[str]] = field(default_factory=dict)  # from other layouts


@dataclass(frozen=True)
class Stacked:
    output: str | None  # None if no table was written
    columns: list[str]
    source_column: str
    sources: list[StackedSource]
    fillings: list[StackedColumn]
    layouts: list[StackedLayout]
    concerns: list[Concern]
    skipped: list[Skipped]
    without_rows: list[str]  # inputs
    would_gain: list[str]  # output columns that cleaning would change
    rejected: dict[str, int]  # cells that could not be cleaned, by output column
    rejects: str | None  # the file that lists them
    # In quotes, since these are not imported here and `inspect.signature` would look them up.
    mapping: "Mapping" = field(repr=False)
    frame: "pl.DataFrame | pl.LazyFrame | None" = field(default=None, repr=False, compare=False)
    rejects_frame: "pl.DataFrame | None" = field(default=None, repr=False, compare=False)


class NeedsReviewError(VarmatchError):
    """A strict `stack` made no table, because of the concerns of its `result`."""

    def __init__(self, result: Stacked) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        first, *others = self.result.concerns
        more = f", and {len(others)} more" if others else ""
        return f"made no table, because this needs a look: {first.message}{more}"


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
