"""How parts are put together to look like a whole, and whether a whole comes apart."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from varmatch_cli.cleaning.comparing import compounds
from varmatch_cli.cleaning.comparing.compounds import Cells, Family, filled
from varmatch_cli.cleaning.rules import Recipe
from varmatch_cli.lexicon import compound_cells as forms
from varmatch_cli.lexicon.single_cells import date_parts, number_value

_SAME_LINE = {("region", "postcode"), ("postcode", "city")}


def splits_surely(wanted: Family, cells: Cells) -> bool:
    """Whether every cell falls into the wanted parts in one way, with nothing left over."""
    values = filled(cells, len(cells))
    if wanted.kind == "name":
        return all(any(re.match(p, value) for p in forms.SURE_PERSON_NAMES) for value in values)
    if wanted.kind == "timestamp":
        return not any(parts["zone"] for parts in map(date_parts, values) if parts)
    if wanted.kind == "address":
        return all(
            match
            and {role for role, text in match.groupdict().items() if text} <= set(wanted.parts)
            for match in map(compounds.address_match, values)
        )
    return True


def is_longitude_first(points: Sequence[str]) -> bool:
    """WKT and GeoJSON have it so; and no latitude is over 90."""
    pairs = [match.groups() for point in points if (match := re.match(forms.POINT, point))]
    if any(abs(float(second)) > 90 for _, second in pairs):
        return False
    is_marked = any(point.lower().startswith(("point", "[")) for point in points)
    return is_marked or any(abs(float(first)) > 90 for first, _ in pairs)


def join_recipe(family: Family, table: Mapping[str, Cells], examples: Sequence[str]) -> Recipe:
    """The parts are put together as the `examples` of the whole are."""
    parts = family.parts
    names = list(parts.values())
    if family.kind == "timestamp":
        return Recipe(columns=names, join="timestamp")
    if family.kind == "amount":
        debits = [number_value(c, ".") or number_value(c, ",") for c in filled(table[names[1]])]
        signs = [debit < 0 for debit in debits if debit]
        return Recipe(columns=names, join="sum" if 2 * sum(signs) > len(signs) else "difference")
    if family.kind == "point":
        model = examples[0] if examples else "0.0, 0.0"
        template = re.sub(r"[-+]?[0-9.]+", "{}", model)
        names = names[::-1] if is_longitude_first(examples) else names
        return Recipe(
            columns=names, join="point", template=template if template.count("{}") == 2 else None
        )
    if family.kind == "address":
        return _address_recipe(parts, examples)
    if 2 * sum("," in example for example in examples) > len(examples):
        template = "{}," + " {}" * (len(names) - 1)
        return Recipe(columns=[names[-1], *names[:-1]], join="text", template=template)
    return Recipe(columns=names, join="text")


def _address_recipe(parts: Mapping[str, str], examples: Sequence[str]) -> Recipe:
    model = next(filter(None, map(compounds.address_match, examples)), None)
    spans = {role: model.span(role) for role, t in model.groupdict().items() if t} if model else {}
    roles = list(parts)
    if {"city", "postcode"} <= spans.keys() & parts.keys() and spans["postcode"] < spans["city"]:
        roles.remove("postcode")
        roles.insert(roles.index("city"), "postcode")
    template = "{}"
    for before, after in pairwise(roles):
        between = " " if (before, after) in _SAME_LINE else ", "
        if model and before in spans and after in spans:
            between = model.string[spans[before][1] : spans[after][0]]
        template += (between if between.strip() in ("", ",") and between else ", ") + "{}"
    return Recipe(columns=[parts[role] for role in roles], join="text", template=template)
