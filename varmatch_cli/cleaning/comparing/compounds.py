"""Noticing that one table has in one column what another has in several."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from varmatch_cli.lexicon import compound_cells as forms
from varmatch_cli.lexicon.part_names import role_in_name
from varmatch_cli.lexicon.single_cells import date_parts, is_number, is_time, number_value
from varmatch_cli.lexicon.spellings import MISSING
from varmatch_cli.results import Compound
from varmatch_cli.tables.table import Sample

type Cells = Sequence[str]
Kind = Literal["name", "timestamp", "amount", "address", "point"]

ROWS_JUDGED = 100
CELLS_JUDGED = 20
MOST = 0.8

# The parts of each kind of whole, in the order of a join, and those that it cannot do without.
PARTS: dict[Kind, tuple[str, ...]] = {
    "name": ("first_name", "middle_name", "last_name"),
    "timestamp": ("date", "time"),
    "amount": ("credit", "debit"),
    "address": forms.ADDRESS_PARTS,
    "point": ("latitude", "longitude"),
}
_OPTIONAL = {"middle_name", "region", "postcode", "country"}
_KINDS = {role: kind for kind, parts in PARTS.items() for role in (kind, *parts)}
_PEOPLE = frozenset(
    "customer client contact employee person patient student member user owner author player "
    "donor guest attendee kunde cliente".split()
)
_PERSON = re.compile(r"[^\W\d_][^\d@/&]*[ ,][^\d@/&]+")


@dataclass
class Family:
    """The columns of one table that hold one thing: its whole, its parts, or both."""

    kind: Kind
    qualifier: frozenset[str]  # the words that tell it from others of its kind
    columns: dict[str, str] = field(default_factory=dict)  # by role; the whole's is the kind

    @property
    def whole(self) -> str | None:
        return self.columns.get(self.kind)

    @property
    def parts(self) -> dict[str, str]:
        """By role, in order; none if one that matters is missing."""
        roles = PARTS[self.kind]
        if any(role not in self.columns and role not in _OPTIONAL for role in roles):
            return {}
        return {role: self.columns[role] for role in roles if role in self.columns}


def filled(cells: Cells, most: int = CELLS_JUDGED) -> list[str]:
    present = (text for cell in cells if (text := cell.strip()).lower() not in MISSING)
    return [text for text, _ in zip(present, range(most), strict=False)]


def find_families(table: Mapping[str, Cells]) -> list[Family]:
    """A column without cells, as a template's, is judged by its name alone."""
    families: dict[tuple[Kind, frozenset[str]], Family] = {}
    for name, cells in table.items():
        role, qualifier = _role(name, filled(cells))
        if role is not None:
            kind = _KINDS[role]
            family = families.setdefault((kind, qualifier), Family(kind, qualifier))
            family.columns.setdefault(role, name)
    found = list(families.values())
    _pair_lone_times(found)
    for family in found:
        _demote_whole(family, table)
    return [family for family in found if family.whole or family.parts]


def _role(name: str, cells: list[str]) -> tuple[str | None, frozenset[str]]:
    role, qualifier = role_in_name(name)

    def mostly(test: Callable[[str], object]) -> bool:
        return sum(bool(test(cell)) for cell in cells) >= MOST * len(cells)

    if cells and (moment := _moment_role(cells[0])) and mostly(lambda c: _moment_role(c) == moment):
        return moment, qualifier
    if cells and "." in cells[0] and mostly(_is_point):
        return "point", qualifier - {"lon", "lng", "long", "longitude"}
    if role is None and not cells:
        return _role_in_template(name), qualifier
    if role == "address" and cells and not mostly(address_match):
        return "street", qualifier
    if role in ("debit", "credit", "amount", "latitude", "longitude"):
        return role if mostly(is_number) else None, qualifier
    if role in PARTS["name"] or role == "name":
        return None if cells and mostly(is_number) else role, qualifier
    return role, qualifier


def _role_in_template(name: str) -> str | None:
    words = set(re.findall("[a-z]+", name.lower()))
    if words & {"timestamp", "datetime", "at"} or words >= {"date", "time"}:
        return "timestamp"
    if words & {"coordinates", "coords", "point", "geometry", "latlng", "latlon", "location"}:
        return "point"
    return next((role for role in ("date", "time") if role in words), None)


def _moment_role(cell: str) -> str | None:
    if parts := date_parts(cell):
        return "timestamp" if parts["hour"] and not cell.endswith("00:00:00") else "date"
    return "time" if ":" in cell and is_time(cell) else None


def _is_point(cell: str) -> bool:
    match = re.match(forms.POINT, cell)
    return bool(match and all("." in part and abs(float(part)) <= 180 for part in match.groups()))


def address_match(cell: str) -> re.Match[str] | None:
    matches = (re.match(pattern, cell) for pattern in forms.ADDRESSES if len(cell) < 200)
    return next(filter(None, matches), None)


def _pair_lone_times(families: list[Family]) -> None:
    """A time that is named no further belongs to the table's only date."""
    moments = [family for family in families if family.kind == "timestamp"]
    days = [family for family in moments if "date" in family.columns]
    times = [family for family in moments if "time" in family.columns]
    if len(days) == len(times) == 1 and not (times[0].qualifier and days[0].qualifier):
        days[0].columns["time"] = times[0].columns["time"]


def _demote_whole(family: Family, table: Mapping[str, Cells]) -> None:
    """Beside `Vorname`, `Name` is the last name; beside `City`, a bare `Address` is the street."""
    missing = set(PARTS[family.kind]) - _OPTIONAL - family.columns.keys()
    if family.kind not in ("name", "address") or not family.whole or len(missing) != 1:
        return
    cells = table[family.whole]
    is_whole = holds_whole(family.kind, cells) if filled(cells) else "full" in family.whole.lower()
    if not is_whole and missing != {"city"}:
        family.columns[missing.pop()] = family.columns.pop(family.kind)


def counterpart(family: Family, others: Sequence[Family], rivals: int) -> Family | None:
    """Among `others` of its kind, the one about the same thing. `rivals` counts those like it."""
    stems = _stems(family.qualifier)
    alike = [other for other in others if _stems(other.qualifier) == stems]
    if alike or len(others) != 1 or rivals != 1:
        return alike[0] if alike else None
    [other] = others
    words = family.qualifier | other.qualifier
    if family.kind == "name":
        return other if words <= _PEOPLE else None
    return None if family.qualifier and other.qualifier else other


def _stems(words: frozenset[str]) -> set[str]:
    return {word[:4] for word in words}


def holds_whole(kind: Kind, cells: Cells) -> bool:
    """What a name suggests, the cells must bear out: a `name` may be a product's."""
    values = filled(cells)
    if kind == "name":
        return sum(bool(_PERSON.fullmatch(value)) for value in values) >= MOST * len(values)
    return True


def are_exclusive(first: Cells, second: Cells) -> bool:
    """Whether rows have a sum on one side only, as debits and credits do."""
    pairs = [(_is_sum(a), _is_sum(b)) for a, b in zip(first, second, strict=True)]
    return sum(a and b for a, b in pairs) <= (1 - MOST) / 2 * sum(a or b for a, b in pairs)


def _is_sum(cell: str) -> bool:
    return bool(number_value(cell, ".") or number_value(cell, ","))


def find_compounds(left: Sample, right: Sample) -> list[Compound]:
    """Each column that the other table has only in parts."""
    heads = (Sample(sample.names, sample.rows[:ROWS_JUDGED]) for sample in (left, right))
    tables = [{name: head.column(i) for i, name in enumerate(head.names)} for head in heads]
    own, others = (find_families(table) for table in tables)
    return [
        *(Compound(kind, [whole], parts) for kind, whole, parts in _pairs(own, others, *tables)),
        *(
            Compound(kind, parts, [whole])
            for kind, whole, parts in _pairs(others, own, *tables[::-1])
        ),
    ]


def _pairs(
    own: Sequence[Family],
    others: Sequence[Family],
    own_cells: Mapping[str, Cells],
    other_cells: Mapping[str, Cells],
) -> Iterator[tuple[Kind, str, list[str]]]:
    for family in own:
        if family.whole and not family.parts and holds_whole(family.kind, own_cells[family.whole]):
            apart = [o for o in others if o.kind == family.kind and o.parts and not o.whole]
            rivals = sum(other.kind == family.kind for other in own)
            partner = counterpart(family, apart, rivals)
            if partner and is_joinable(partner, other_cells):
                yield family.kind, family.whole, list(partner.parts.values())


def is_joinable(family: Family, table: Mapping[str, Cells]) -> bool:
    columns = [table[name] for name in family.parts.values()]
    return family.kind != "amount" or are_exclusive(*columns)
