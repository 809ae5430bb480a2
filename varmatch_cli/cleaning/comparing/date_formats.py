"""The `strftime` formats of dates, as a format-1 conversion states them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from varmatch_cli.lexicon.single_cells import date_parts

MOST = 0.9
EXAMPLES = 5  # one date may mislead: May is a month's name and its abbreviation
_COMPACT = re.compile(r"(?:19|20)[0-9]{6}")
_CLOCK = {"minute": "%M", "second": "%S", "fraction": "%f"}


def is_date_like(value: str) -> bool:
    return bool(_COMPACT.fullmatch(value) or date_parts(value))


def fitting_formats(values: Sequence[str]) -> list[str]:
    """Those that fit most values, and nearly all: two where day and month cannot be told apart."""
    examples = values[:: 1 + len(values) // EXAMPLES]
    forms = dict.fromkeys(form for example in examples for form in _formats_of(example))
    judged = values if len(forms) > 1 else examples
    counts = {form: sum(_fits(value, form) for value in judged) for form in forms}
    return [form for form in forms if counts[form] >= max(MOST * len(judged), *counts.values())]


def _fits(value: str, form: str) -> bool:
    try:
        datetime.strptime(value, form)
    except ValueError, re.error:
        return False
    return True


def _formats_of(value: str) -> list[str]:
    """The value, with each of the grammar's groups replaced by its directive."""
    if _COMPACT.fullmatch(value):
        return ["%Y%m%d"]
    parts = date_parts(value)
    if not parts:
        return []
    forms = []
    for order in _orders(parts):
        spans = [(*parts.span(group), code) for group, code in _directives(parts, order).items()]
        form = value
        for start, stop, code in sorted(spans, reverse=True):
            form = form[:start] + code + form[stop:]
        forms.append(re.sub("%p[mM]", "%p", form))
    return forms


def _orders(parts: re.Match[str]) -> list[str]:
    if len(parts["a"]) == 4 and parts["a"].isdigit():
        return ["ymd"]
    if not (parts["a"].isdigit() and parts["b"].isdigit()):
        return ["dmy" if parts["a"].isdigit() else "mdy"]
    return {"/": ["mdy", "dmy"], ".": ["dmy"]}.get(parts["mark"], ["dmy", "mdy"])


def _directives(parts: re.Match[str], order: str) -> dict[str, str]:
    found = {group: code for group, code in _CLOCK.items() if parts[group]}
    for group, field in zip("abc", order, strict=True):
        text = parts[group]
        if field == "y":
            found[group] = "%Y" if len(text) == 4 else "%y"
        elif field == "m" and not text.isdigit():
            found[group] = "%b" if len(text) == 3 else "%B"
        else:
            found[group] = f"%{field}"
    if parts["weekday"]:
        found["weekday"] = "%a" if len(parts["weekday"]) == 3 else "%A"
    if parts["hour"]:
        found |= {"hour": "%I", "half": "%p"} if parts["half"] else {"hour": "%H"}
    if parts["zone"] and parts["zone"][0] in "+-":
        found["zone"] = "%z"
    return found


def shows_day_first(values: Iterable[str]) -> bool | None:
    """What the dates with a day over 12 say, if there are any."""
    votes: Counter[bool] = Counter()
    for parts in filter(None, map(date_parts, values)):
        first, second = parts.group("a", "b")
        is_open = (first + second).isdigit() and len(first) <= 2 and parts["mark"] != "."
        if is_open and (int(first) > 12) != (int(second) > 12):
            votes[int(first) > 12] += 1
    return votes.most_common(1)[0][0] if votes else None


def has_day_first(form: str) -> bool:
    return form.find("%d") < form.find("%m")
