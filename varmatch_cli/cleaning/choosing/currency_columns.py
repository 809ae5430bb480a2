"""Keeping the currencies of a column that mixes them, in a column beside it."""

from collections.abc import Mapping, Sequence

from varmatch_cli.cleaning.choosing.measures import stated_currency
from varmatch_cli.cleaning.choosing.strands import Strand, grouped
from varmatch_cli.cleaning.doubts import CleaningDoubt
from varmatch_cli.cleaning.rules import OutputColumn, Recipe
from varmatch_cli.lexicon.vocabulary import normal_name, variables_named
from varmatch_cli.tables.table import unused_name


def keep_currencies[Column: OutputColumn](
    columns: Sequence[Column], mixed: Mapping[str, Sequence[Strand]], *, fixed: bool
) -> tuple[list[Column], list[CleaningDoubt]]:
    """`mixed` has the strands of each such column. `fixed` columns can only be filled."""
    by_name = {column.name: column for column in columns}
    order = list(by_name)
    doubts = []
    for name, strands in mixed.items():
        recipes = _currency_recipes(strands)
        home = _home(name, order, fixed=fixed)
        if home is None and fixed:
            message = "it mixes currencies, and the target has no column for them"
            doubts.append(CleaningDoubt(name, None, "currency", message))
            continue
        if home is None:
            home = unused_name(f"{name}_currency", set(order))
            by_name[home] = type(by_name[name])(name=home, type="category")
            order.insert(order.index(name) + 1, home)
        filled = {"recipes": recipes | by_name[home].recipes}
        by_name[home] = by_name[home].model_copy(update=filled)
    return [by_name[name] for name in order], doubts


def _currency_recipes(strands: Sequence[Strand]) -> dict[str, Recipe]:
    recipes = {}
    for layout, files in grouped(strands, lambda strand: strand.layout).items():
        recipe, named = files[0].recipe, stated_currency(files[0])
        if named and not any(form.currency for file in files for form in file.survey.numbers):
            recipes[layout] = Recipe(constant=named)
        elif recipe.columns:
            recipes[layout] = Recipe(columns=recipe.columns, join=recipe.join, part="currency")
    return recipes


def _home(amount: str, names: Sequence[str], *, fixed: bool) -> str | None:
    """The column named for this amount's currency or else, in a target, for any currency."""
    general = None
    for name in names:
        words = normal_name(name).split()
        others = [word for word in words if not _means_currency(word)]
        if len(others) < len(words) and others == normal_name(amount).split():
            return name
        if words and not others and fixed:
            general = general or name
    return general


def _means_currency(word: str) -> bool:
    is_listed = any(variable.label == "currency" for variable in variables_named(word))
    return is_listed or word in ("wahrung", "valuta", "moeda", "waluta")
