"""The unit of planning: a sample of what one file gives to one output column."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from varmatch_cli.cleaning.choosing.survey import NumberForm, Survey, typical_size
from varmatch_cli.cleaning.doubts import CleaningDoubt, Topic
from varmatch_cli.cleaning.rules import Recipe, Spelling


@dataclass(eq=False)
class Strand:
    number: int  # of its column among the surveyed cells
    output: str | None  # none for a column that is left out, which is evidence all the same
    layout: str
    file: str
    recipe: Recipe
    survey: Survey
    stated_unit: str = ""  # in a row of units
    # What planning has found: keys of a recipe, and what it is not sure of.
    found: dict[str, Any] = field(default_factory=dict)
    doubts: list[CleaningDoubt] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.recipe.columns[0] if self.recipe.columns else ""

    def doubt(self, topic: Topic, message: str, choices: Sequence[str] = ()) -> None:
        """Unless the recipe settles it already."""
        is_settled = topic != "values" and getattr(self.recipe, topic, None)
        if self.output is not None and not is_settled:
            self.doubts.append(CleaningDoubt(self.output, self.layout, topic, message, [*choices]))

    def sized(self, forms: Iterable[NumberForm]) -> list[tuple[float, int]]:
        """Each form's median and count, under the decimal mark that has been found."""
        decimal = self.found.get("decimal") or "."
        return [(form.median * form.size_factor(decimal), form.count) for form in forms]


def grouped[Key: Hashable](
    strands: Iterable[Strand], key: Callable[[Strand], Key]
) -> dict[Key, list[Strand]]:
    groups = defaultdict(list)
    for strand in strands:
        groups[key(strand)].append(strand)
    return dict(groups)


def typical_number(strands: Iterable[Strand], unit: str | None = None) -> float | None:
    """Of the numbers that state this unit, or none."""
    return typical_size(
        pair
        for strand in strands
        for pair in strand.sized(form for form in strand.survey.numbers if form.unit == unit)
    )


def completed_recipe(strands: Sequence[Strand]) -> Recipe:
    """One layout's recipe, with what its files agree on, and the files that differ.

    Whatever the recipe said before stands.
    """
    recipe = strands[0].recipe
    changes: dict[str, Any] = {}
    exceptions: dict[str, dict[str, Any]] = defaultdict(dict)
    for key in dict.fromkeys(key for strand in strands for key in strand.found):
        findings = {strand.file: strand.found[key] for strand in strands if key in strand.found}
        if key in ("values", "unsure"):
            merged = {k: v for found in findings.values() for k, v in found.items()}
            changes[key] = dict(sorted(merged.items())) | getattr(recipe, key)
        elif not getattr(recipe, key):
            [(usual, _)] = Counter(map(repr, findings.values())).most_common(1)
            changes[key] = next(found for found in findings.values() if repr(found) == usual)
            for file, found in findings.items():
                if key in Spelling.model_fields and found != changes[key]:
                    exceptions[file][key] = found
    files = {file: Spelling(**own) for file, own in exceptions.items()} | recipe.files
    return recipe.model_copy(update=changes | {"files": files, "moved": False})
