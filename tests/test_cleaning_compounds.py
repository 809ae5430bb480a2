"""One column from several, and several from one."""

import pytest

import varmatch_cli as varmatch
from tests.cleaned import clean, target
from tests.tables import write

KEYS = {"email": ["ann@example.org", "bo@example.org"]}
CASES = {
    "name": (
        {"Full name": ["Ann Lee", "Bo van Dijk"]},
        {"first_name": ["Ann", "Bo"], "last_name": ["Lee", "van Dijk"]},
    ),
    "timestamp": (
        {"timestamp": ["2024-01-31T09:30:00", "2024-02-01T17:05:00"]},
        {"Date": ["2024-01-31", "2024-02-01"], "Time": ["09:30:00", "17:05:00"]},
    ),
    "amount": (
        {"Amount": ["-12.50", "100.00"]},
        {"Debit": ["12.50", ""], "Credit": ["", "100.00"]},
    ),
    "address": (
        {"address": ["1 Elm St, Dover, DE 19901", "22 Oak Ave, Salem, MA 01970"]},
        {
            "street": ["1 Elm St", "22 Oak Ave"],
            "city": ["Dover", "Salem"],
            "state": ["DE", "MA"],
            "zip": ["19901", "01970"],
        },
    ),
    "point": (
        {"location": ["POINT (13.4 52.52)", "POINT (-0.12 51.5)"]},
        {"lat": ["52.52", "51.5"], "lon": ["13.4", "-0.12"]},
    ),
}


def twice(table):
    return {name: cells * 2 for name, cells in table.items()}


@pytest.mark.parametrize("kind", CASES)
@pytest.mark.parametrize("order", [1, -1])
def test_the_first_files_form_wins(kind, order):
    first, second = (KEYS | table for table in CASES[kind][::order])
    cleaned = clean(first, second)
    del cleaned.table["source"]
    assert (cleaned.table, cleaned.rejects) == (twice(first), [])


@pytest.mark.parametrize("kind", CASES)
def test_a_targets_form_wins(kind):
    whole, parts = CASES[kind]
    for wanted, given in ((whole, parts), (parts, whole)):
        table = clean(KEYS | given, target=target(**dict.fromkeys(KEYS | wanted, "any"))).table
        if kind == "point" and wanted is whole:
            wanted = {"location": ["52.52, 13.4", "51.5, -0.12"]}
        assert {name: table[name] for name in wanted} == wanted


@pytest.mark.parametrize("kind", CASES)
def test_align_names_them(cli, kind):
    whole, parts = CASES[kind]
    files = write("a.csv", KEYS | whole), write("b.csv", KEYS | parts)
    [found] = cli("align", *files, "--format", "json").json["compounds"]
    assert (found["kind"], found["left"], set(found["right"])) == (kind, [*whole], {*parts})
    assert " + " in cli("align", *files).out


def test_a_name_that_cannot_be_split_surely_is_kept_whole_or_needs_a_look():
    parts = CASES["name"][1]
    cleaned = clean(KEYS | parts, KEYS | {"Full name": ["Ana Ruiz Gil", "Cy Orr"]})
    is_whole = "Ana Ruiz Gil" in cleaned.table.get("Full name", [])
    assert is_whole or "leave open where" in cleaned.doubts


def test_parts_that_every_layout_has_joined_leave_no_column():
    whole, parts = CASES["name"]
    german = dict(zip(["Vorname", "Nachname"], parts.values(), strict=True))
    table = clean(KEYS | whole, KEYS | parts, KEYS | german).table
    assert list(table) == ["email", "Full name", "source"]
    assert table["Full name"] == whole["Full name"] * 3


def test_a_timestamp_with_a_zone_is_not_split():
    zoned = {"Date": ["2024-01-31T09:30:00+01:00", "2024-02-01T17:05:00+01:00"]}
    table = clean(KEYS | CASES["timestamp"][1], KEYS | zoned).table
    assert table["Date"] == CASES["timestamp"][0]["timestamp"] + zoned["Date"]


def test_columns_about_other_things_are_not_joined():
    parts = CASES["name"][1]
    table = clean(KEYS | {"company name": ["Acme Tools", "Bolt Works"]}, KEYS | parts).table
    assert table["company name"][2:] == ["", ""] and table["first_name"][2:] == ["Ann", "Bo"]


def test_columns_that_fill_each_others_gaps_become_one():
    towns = ["Leeds", "York", "Bath", "Hull"]
    keys = {"key": ["k1", "k2", "k3", "k4"]}
    gappy = {"town": ["Leeds", "", "Bath", ""], "town_2": ["", "York", "", "Hull"]}
    table = clean(keys | {"town": towns}, keys | gappy).table
    assert (list(table), table["town"]) == (["key", "town", "source"], towns * 2)


def test_a_mapping_can_state_joins_and_constants():
    table = {"in": ["10,5", "", "3"], "out": ["", "2", "1,25"], "a": ["x", "", "y"], "b": "xzw"}
    recipes = {
        "net": {"columns": ["in", "out"], "join": "difference", "decimal": ","},
        "either": {"columns": ["a", "b"], "join": "first"},
        "both": {"columns": ["a", "b"], "join": "text", "template": "{}/{}"},
        "year": {"constant": 2024},
    }
    types = {"net": "decimal", "year": "integer"}
    columns = [{"name": n, "type": types.get(n), "from": {"t": r}} for n, r in recipes.items()]
    stored = {"version": 2, "columns": columns, "layouts": {"t": {"header": list(table)}}}
    cleaned = clean(table, mapping=varmatch.Mapping.model_validate(stored))
    assert [cleaned.table[name] for name in recipes] == [
        ["10.5", "-2", "1.75"],
        ["x", "z", "y"],
        ["x/x", "z", "y/w"],
        ["2024"] * 3,
    ]
    assert cleaned.rejects == [("1.csv", "3", "b", "w", "differs from the cell that was taken")]
