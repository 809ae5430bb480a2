"""What cleaning leaves for a person to settle."""

from dataclasses import dataclass, field
from typing import Literal

Topic = Literal["day_order", "decimal", "values", "unit", "factor", "currency", "type", "part"]


@dataclass(frozen=True)
class CleaningDoubt:
    """`topic` is the key of the recipe, or of the column, that settles it."""

    column: str  # of the output
    layout: str | None
    topic: Topic
    message: str  # one line, without the column and the layout
    choices: list[str] = field(default_factory=list)
