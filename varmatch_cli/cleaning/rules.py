"""What a mapping says about cells: each output column's rule, and each layout's recipe for it.

These are data alone. docs/cleaning.md describes every key.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from varmatch_cli.cleaning.converting.pair_conversions import converter
from varmatch_cli.lexicon.units import units_spelled

ColumnType = Literal[
    "integer", "decimal", "date", "datetime", "time", "boolean", "category", "text"
]
DayOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Epoch = Literal["1900", "1904", "seconds", "milliseconds", "microseconds"]
Join = Literal["text", "timestamp", "difference", "sum", "point", "first"]
Part = Literal[
    "first_name",
    "last_name",
    "date",
    "time",
    "debit",
    "credit",
    "latitude",
    "longitude",
    "street",
    "city",
    "region",
    "postcode",
    "country",
    "currency",
]

MAX_PLACES = 30  # of the 38 digits that a Parquet decimal holds

# A bound or a permitted value may be typed as a JSON number.
Written = Annotated[
    str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)
]


def _known_unit(symbol: str | None) -> str | None:
    if symbol is not None and not units_spelled(symbol):
        raise ValueError(f'"{symbol}" is no unit that varmatch knows; use "factor" instead')
    return symbol


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True)


class Spelling(_Strict):
    """How to read the cells that could be read in two ways."""

    day_order: DayOrder | dict[Literal["/", "-", "."], DayOrder] | None = Field(
        None, description="How 01/02/03 is read; or an order for each separator."
    )
    decimal: DecimalMark | None = Field(None, description="The decimal mark of 1,234 and 1.234.")
    epoch: Epoch | None = Field(None, description="What bare numbers count, in a column of dates.")
    unit: str | None = Field(None, description="The unit of numbers that state none.")

    _check_unit = field_validator("unit")(_known_unit)


class Recipe(Spelling):
    """How one layout fills one output column. A bare name stands for that column, unchanged."""

    columns: list[str] = Field([], description="The layout's columns that it reads.")
    constant: Written | None = Field(None, description="The text of every row.")
    join: Join | None = Field(None, description="How several columns become one.")
    template: str | None = Field(None, description='How joined columns stand, as in "{}, {}".')
    part: Part | None = Field(None, description="The part of the cell to keep.")
    longitude_first: bool = Field(False, description="The order within a point.")
    last_year: int | None = Field(
        None, ge=1099, le=9999, description="The latest year that two digits can stand for."
    )
    leading_zeros: bool = Field(False, description="Whether 007 is a number, and not a code.")
    factor: Decimal | None = Field(None, gt=0, description="What numbers are multiplied by.")
    values: dict[str, str | None] = Field({}, description="Cells to rewrite; null empties one.")
    unsure: dict[str, list[str]] = Field({}, description="Cells left alone, with candidates.")
    files: dict[str, Spelling] = Field({}, description="Files that are spelled another way.")
    moved: bool = Field(False, description="It was moved here, so how to clean it is open again.")
    conversion: dict[str, Any] | None = Field(None, description="One from a format-1 mapping.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, stored: Any) -> Any:
        return {"columns": [stored]} if isinstance(stored, str) else stored

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.columns) == (self.constant is not None):
            raise ValueError('give either "columns" or a "constant"')
        if (len(self.columns) > 1) != (self.join is not None):
            raise ValueError('several columns need a "join", and a "join" needs several columns')
        if self.join not in (None, "text", "first") and len(self.columns) != 2:
            raise ValueError(f'the join "{self.join}" takes two columns')
        if self.template is not None and self.template.count("{}") != len(self.columns):
            raise ValueError('a "template" has one {} for each column')
        if self.conversion is not None:
            try:
                converter(self.conversion["kind"], self.conversion)
            except KeyError as error:
                raise ValueError(f"the conversion has a missing or unknown {error}") from error
            except (TypeError, ValueError, ArithmeticError) as error:
                raise ValueError(f"the conversion cannot be used ({error})") from error
        return self

    @model_serializer(mode="wrap")
    def _as_name(self, serialize: SerializerFunctionWrapHandler) -> Any:
        return self.columns[0] if self.is_plain else serialize(self)

    def for_file(self, label: str) -> Self:
        own = self.files.get(label)
        return self.model_copy(update=own.model_dump(exclude_none=True)) if own else self

    @property
    def is_plain(self) -> bool:
        """Whether it names one column and says no more."""
        return len(self.columns) == 1 and vars(self) == vars(Recipe(columns=self.columns))


class Rule(_Strict):
    """What an output column holds. Without a type, its cells arrive as written."""

    type: ColumnType | None = None
    tidy: Literal["decimal", "date", "datetime"] | None = Field(
        None, description="In text, respell the cells of this type and leave the others."
    )
    unit: str | None = Field(None, description="The unit that numbers are converted to.")
    currency: str | None = Field(None, description="The only currency that cells may state.")
    places: int | None = Field(
        None, ge=0, le=MAX_PLACES, description="Decimal places in Parquet; without, a float."
    )
    zones: Literal["none", "all", "some"] = Field(
        "none", description="Which of its times state a zone."
    )
    labels: list[str] = Field([], description="A category's spellings, which later files take too.")
    required: bool = False
    permitted: list[Written] = []
    minimum: Written | None = None
    maximum: Written | None = None
    pattern: str | None = Field(None, description="What the whole of each cell must match.")

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        _known_unit(self.unit)
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(f"the pattern is no regular expression ({error})") from error
        return self

    @property
    def read_as(self) -> ColumnType | None:
        """The type that cells are converted to, even where the column stays text."""
        return self.tidy if self.type == "text" and self.tidy else self.type

    @property
    def has_constraints(self) -> bool:
        bounds = (self.minimum, self.maximum, self.pattern)
        return self.required or bool(self.permitted) or bounds != (None, None, None)


class OutputColumn(Rule):
    """An output column, and the recipe of each layout that fills it."""

    name: str
    recipes: dict[str, Recipe] = Field({}, alias="from")


@dataclass(frozen=True)
class Feed:
    """What one file gives to one output column."""

    rule: Rule
    recipe: Recipe
