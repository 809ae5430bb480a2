"""All that is decided about a run before a row is written."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.mapping import Mapping
from varmatch_cli.tables.table import Table, unused_name

Difference = Literal["kind", "coding", "scale"]  # between the values of merged columns
Doubt = Literal["unsure", "rival", "apart", Difference]
DIFFERENCES = get_args(Difference)


@dataclass(frozen=True)
class Verdict:
    """About one column of one layout. The default is that of a column which a mapping places."""

    probability: float = 1.0  # that its place is right
    doubt: Doubt | None = None
    alternatives: dict[str, float] = field(default_factory=dict)  # output columns, likeliest first


@dataclass(frozen=True)
class StackPlan:
    mapping: Mapping  # it may know more layouts than this run has
    layouts: list[Layout]
    tables: list[tuple[Table, Layout]]  # in the order of the output's rows
    unseen: list[str]  # the layouts that a given mapping did not know
    verdicts: dict[str, dict[str, Verdict]]  # by layout and column, for those that were matched
    cleaning_doubts: list[CleaningDoubt] = field(default_factory=list)
    would_gain: list[str] = field(default_factory=list)  # output columns that cleaning would change

    @property
    def source_column(self) -> str:
        # Spreadsheets and databases take `Source` and `source` for one name.
        return unused_name("source", {column.name.casefold() for column in self.mapping.columns})

    def verdict(self, layout: str, name: str) -> Verdict:
        return self.verdicts.get(layout, {}).get(name, Verdict())
