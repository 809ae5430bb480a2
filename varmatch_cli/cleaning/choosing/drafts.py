"""One output column on its way from samples to a type."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from varmatch_cli.cleaning.choosing import kinds
from varmatch_cli.cleaning.choosing.categories import choose_labels
from varmatch_cli.cleaning.choosing.day_orders import choose_century, counted_days
from varmatch_cli.cleaning.choosing.measures import choose_measure
from varmatch_cli.cleaning.choosing.strands import Strand, completed_recipe, grouped
from varmatch_cli.cleaning.comparing.relabelling import are_labels, may_be_recoded
from varmatch_cli.cleaning.converting.columnwise import whole_feed
from varmatch_cli.cleaning.converting.distinct_cells import DATE_TYPES, NUMBER_TYPES
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import ColumnType, Feed, OutputColumn, Recipe
from varmatch_cli.lexicon.code_lists import TRUTH_VALUES

MAX_LISTED_LABELS = 40  # more would swamp a mapping
# Each type is tried as the widest of its kind, and narrowed by what comes of that.
_WIDEST: dict[ColumnType, ColumnType] = {"integer": "decimal", "date": "datetime"}
_PART_TYPES: dict[str | None, ColumnType] = {
    "time": "time",
    **dict.fromkeys(["first_name", "last_name", "street", "postcode"], "text"),
}


class Draft[Column: OutputColumn]:
    """Call `choose_conversions`, convert the samples by `feeds`, and then `finish`."""

    def __init__(self, column: Column, strands: Sequence[Strand], settled: Collection[str]):
        self.column = column
        self.strands = strands
        self.doubts: list[CleaningDoubt] = []
        self.mixes_currencies = False
        self._names = [column.name, *dict.fromkeys(strand.name for strand in strands)]
        self._settled = {
            layout
            for layout, recipe in column.recipes.items()
            if layout in settled and column.type and not recipe.moved
        }
        self._rule_changes: dict[str, Any] = {}
        self._given = column.read_as or self._type_of_parts()
        # A target has no word for a category, so its text may still be labels.
        self._is_open_text = column.read_as == "text" and not (self._settled or column.pattern)
        self.kind = self._kind()

    def _kind(self) -> ColumnType:
        kind = self._given or kinds.choose_kind(self.strands, self._names)
        files = [strand.survey.values for strand in self.strands]
        if kind == "text" and (
            self.column.permitted or (self._is_open_text and are_labels(files, self._names))
        ):
            return "category"
        return _WIDEST.get(kind, kind)

    def _type_of_parts(self) -> ColumnType | None:
        types = [_PART_TYPES.get(recipe.part) for recipe in self.column.recipes.values()]
        return next(filter(None, types), None)

    def reads_dates(self, strand: Strand) -> bool:
        return self.kind in DATE_TYPES or strand.recipe.part in ("date", "time")

    def choose_conversions(self) -> None:
        if not self.strands:
            return
        if self.kind in DATE_TYPES:
            choose_century(self.strands, self._names)
            for strand, (epoch, _) in counted_days(self.strands).items():
                strand.found["epoch"] = epoch
        elif self.kind in NUMBER_TYPES:
            self._choose_measure()
        elif self.kind == "boolean":
            for strand in self.strands:
                truths = {label: TRUTH_VALUES.get(label.lower()) for label in strand.survey.values}
                strand.found["values"] = {k: v for k, v in truths.items() if v and v != k}
        elif self.kind == "category":
            self._choose_labels()
        elif self._given is None or self._is_open_text:
            self._choose_codes()

    def _choose_measure(self) -> None:
        measure = choose_measure(self.column.name, self.column.unit, self.strands)
        self._rule_changes["unit"] = measure.unit
        currencies = measure.currencies | set(filter(None, [self.column.currency]))
        is_open = any(strand.layout not in self._settled for strand in self.strands)
        self.mixes_currencies = len(currencies) > 1 and is_open
        if is_open:
            self._rule_changes["currency"] = min(currencies) if len(currencies) == 1 else None
        for strand in self.strands:
            if self._given and any(form.is_code for form in strand.survey.numbers):
                strand.found["leading_zeros"] = True
        for layout in grouped(self.strands, lambda strand: strand.layout).values():
            has_comma = any("," in value for strand in layout for value in strand.survey.values)
            if not has_comma and all(strand.found["decimal"] == "." for strand in layout):
                for strand in layout:
                    del strand.found["decimal"]  # there is nothing to say

    def _choose_labels(self) -> None:
        spellings = {*self.column.labels, *choose_labels(self.strands, self.column).values()}
        if not self.column.permitted and len(spellings) <= MAX_LISTED_LABELS:
            self._rule_changes["labels"] = sorted(spellings)

    def _choose_codes(self) -> None:
        """A list of countries is no category by its counts, as each comes once."""
        surveys = [strand.survey for strand in self.strands]
        files = [survey.values for survey in surveys]
        if any(survey.numbers for survey in surveys) or not may_be_recoded(files, self._names):
            return
        found = choose_labels(self.strands, self.column, only_code_lists=True)
        if any(label != spelling for label, spelling in found.items()):
            self.kind = "category"
        else:
            self._forget()

    def _forget(self) -> None:
        self.mixes_currencies = False
        self._rule_changes.clear()
        for strand in self.strands:
            strand.found.clear()
            strand.doubts.clear()

    def _recipes(self) -> dict[str, Recipe]:
        layouts = grouped(self.strands, lambda strand: strand.layout)
        found = {
            layout: completed_recipe(strands)
            for layout, strands in layouts.items()
            if layout not in self._settled
        }
        return self.column.recipes | found

    def feeds(self) -> dict[int, Feed]:
        """By the number of each strand."""
        if self.kind == "text":
            return {}
        # Epoch times are in UTC, which they say only where the other times state their zones.
        is_zoned = any(form.has_zone for strand in self.strands for form in strand.survey.dates)
        zones = "all" if is_zoned else "none"
        rule = self.column.model_copy(
            update=self._rule_changes | {"type": self.kind, "zones": zones}
        )
        recipes = self._recipes()
        return {
            strand.number: whole_feed(Feed(rule, recipes[strand.layout].for_file(strand.file)))
            for strand in self.strands
        }

    def finish(self, trials: Mapping[int, kinds.Trial]) -> Column:
        if all(strand.layout in self._settled for strand in self.strands):
            return self.column
        own = {strand: trials[strand.number] for strand in self.strands if strand.number in trials}
        changes = (
            self._for_given_type(self._given, own) if self._given else self._inferred_type(own)
        )
        if changes.get("zones") == "some":
            self._doubt("only some of its times state a zone, so typed formats hold them as text")
        self._gather_doubts()
        changes |= self._rule_changes | {"recipes": self._recipes()}
        return self.column.model_copy(update=changes)

    def _inferred_type(self, own: Mapping[Strand, kinds.Trial]) -> dict[str, Any]:
        trials = list(own.values())
        is_money = bool(self._rule_changes.get("currency")) or self.mixes_currencies
        uncut = [trial for strand, trial in own.items() if strand.recipe.part != "date"]
        type_ = kinds.narrowest_type(self.kind, uncut, is_money=is_money)
        if kinds.has_few_failures(trials):
            return {"type": type_, **kinds.storage(type_, trials)}
        cells, failures = kinds.cells_and_failures(trials)
        if cells - failures < kinds.READABLE * cells or type_ not in NUMBER_TYPES + DATE_TYPES:
            self._forget()
            return {"type": "text"}
        self._doubt(f"stays text, as {failures:,} of {cells:,} sampled cells do not convert")
        return {"type": "text", "tidy": "decimal" if type_ == "integer" else type_}

    def _for_given_type(
        self, type_: ColumnType, own: Mapping[Strand, kinds.Trial]
    ) -> dict[str, Any]:
        for strand, trial in own.items():
            if type_ == "date" and trial.times and not strand.recipe.part:
                strand.found["part"] = "date"
                strand.doubt("part", "its times of day are left out, as the column holds dates")
            if 2 * trial.failures > trial.cells:
                strand.doubt("type", f"most of its cells are no {type_}")
        is_category = type_ == "text" and self.kind == "category"
        changes = {"type": "category" if is_category else self.column.type or type_}
        if self._settled or self.column.places is not None or self.column.zones != "none":
            return changes
        return changes | kinds.storage(changes["type"], list(own.values()))

    def _doubt(self, message: str) -> None:
        self.doubts.append(CleaningDoubt(self.column.name, None, "type", message))

    def _gather_doubts(self) -> None:
        """One for each layout and topic, however many files raise it."""
        first: dict[tuple[str, str], CleaningDoubt] = {}
        for strand in self.strands:
            for doubt in strand.doubts if strand.layout not in self._settled else []:
                first.setdefault((strand.layout, doubt.topic), doubt)
        self.doubts += first.values()
