"""Nothing is lost and nothing aborts; types are real; a mapping repeats it all."""

from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cleaned import clean, numbered, one_column, target
from tests.tables import read_back, write
from varmatch_cli.cleaning.converting import columnwise, memory, pieces
from varmatch_cli.cleaning.converting.cleaner import Cleaner
from varmatch_cli.cleaning.rules import OutputColumn, Recipe

DAYS = [f"{day}/01/2024" for day in range(10, 22)]
ISO_DAYS = [f"2024-01-{day}" for day in range(10, 22)]


def test_a_stray_cell_goes_to_the_rejects_and_fails_strict(cli):
    write("a.csv", numbered([*DAYS, "9/30/20*", "31/02/2024"], "day"))
    assert "rejects" in cli("stack", "a.csv", "--clean", "-o", "out.csv").out
    assert read_back("out.csv")["day"] == [*ISO_DAYS, "", ""]
    assert read_back("out.rejects.csv") == {
        "source": ["a.csv"] * 2,
        "row": ["13", "14"],
        "column": ["day"] * 2,
        "text": ["9/30/20*", "31/02/2024"],
        "reason": ["is not a date", "is no day of the calendar"],
    }
    assert cli("stack", "a.csv", "--clean", "--strict", "-o", "strict.csv").code == 3
    assert not Path("strict.csv").exists()


def test_a_column_in_which_many_cells_fail_stays_text():
    some = one_column([*DAYS, *["spring"] * 6])
    assert (some.column("x").type, some.table["x"]) == ("text", [*ISO_DAYS, *["spring"] * 6])
    most = one_column([*DAYS, *(f"week {number}" for number in range(12))])
    assert most.table["x"][:12] == DAYS and not (some.rejects or most.rejects)


def test_without_clean_cells_stay_and_the_summary_says_what_would_gain(cli):
    write("a.csv", numbered(DAYS, "day"))
    assert (
        "--clean would give one spelling and type to day."
        in cli("stack", "a.csv", "-o", "o.csv").out
    )
    assert read_back("o.csv")["day"] == DAYS


def test_typed_outputs_have_real_types():
    table = {
        "count": ["1", "2.0"],
        "sum": ["12345678901234567.89", "1,000.50"],
        "day": DAYS[5:7],
        "at": ["2024-01-31 10:00+01:00", "2024-01-31T10:00:00.5Z"],
        "paid": ["yes", "no"],
        "code": ["007", "8"],
    }
    clean(table, output="out.parquet")
    assert pl.read_parquet("out.parquet").drop("source").rows() == [
        (
            1,
            Decimal("12345678901234567.89"),
            date(2024, 1, 15),
            datetime(2024, 1, 31, 9, tzinfo=UTC),
            True,
            "007",
        ),
        (
            2,
            Decimal("1000.5"),
            date(2024, 1, 16),
            datetime(2024, 1, 31, 10, 0, 0, 500_000, UTC),
            False,
            "8",
        ),
    ]


def test_totals_and_unit_rows_go_to_the_rejects():
    first = {"item": ["", "nut", "bolt", "pin", "Total"], "mass": ["kg", "1", "2", "3", "6"]}
    second = {"item": ["", "cog", "Total"], "mass": ["g", "500", "7000"]}
    cleaned = clean(
        first,
        {name: [*cells, "9"] for name, cells in second.items()}
        | {"item": ["", "cog", "Total", "rod"]},
    )
    assert cleaned.table["mass"] == ["1", "2", "3", "0.5", "7", "0.009"]
    assert [reject[1:4] for reject in cleaned.rejects] == [
        ("1", "mass", "kg"),
        ("5", "item", "Total"),
        ("5", "mass", "6"),
        ("1", "mass", "g"),
    ]


def test_a_targets_constraints_are_reported():
    fields = target(
        code={"type": "string", "constraints": {"pattern": "[A-Z]{2}", "required": True}},
        age={"type": "integer", "constraints": {"minimum": 0, "maximum": 120}},
    )
    cleaned = clean(
        {"code": ["AB", "abc", "", "CD"], "age": ["07", "-1", "130", "2.5"]}, target=fields
    )
    assert (cleaned.table["code"], cleaned.table["age"]) == (
        ["AB", "", "", "CD"],
        ["7", "", "", ""],
    )
    assert [reject[4] for reject in cleaned.rejects] == [
        "does not match the pattern [A-Z]{2}",
        "is below the minimum, 0",
        "is required",
        "is above the maximum, 120",
        "is not a whole number",
    ]


def test_a_saved_mapping_repeats_the_cleaning_and_takes_edits(cli):
    write("a.csv", numbered("01/02/2024|03/04/2024", "day") | {"sum": ["1.234,5", "7"]})
    cli("stack", "a.csv", "--clean", "--save", "map.json", "-o", "first.csv")
    assert cli("stack", "a.csv", "--mapping", "map.json", "--strict", "-o", "again.csv").code == 0
    assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()
    Path("map.json").write_text(Path("map.json").read_text().replace('"mdy"', '"dmy"'))
    cli("stack", "a.csv", "--mapping", "map.json", "-o", "edited.csv")
    assert read_back("edited.csv")["day"] == ["2024-02-01", "2024-04-03"]


def test_next_months_file_is_not_read_against_its_own_cells():
    first = clean(numbered("13/01/2024|02/01/2024", "day") | {"sum": ["$1,5", "$2"]})
    later = numbered("01/13/2024|02/01/2024|02/01/2024", "day") | {"sum": ["1.5", "1.234", "€3"]}
    cleaned = clean(later, mapping=first.result.mapping)
    assert cleaned.table["day"] == ["2024-01-13", "2024-02-01", "2024-02-01"]
    assert cleaned.table["sum"] == ["1.5", "1.234", ""] and "is spelled against" in cleaned.doubts
    assert cleaned.rejects[0][3:] == ("€3", "is in EUR, but the column is in $")


def test_next_months_labels_take_the_mappings_spelling():
    mapping = one_column("Open|On hold|Open|Open").result.mapping
    later = one_column("OPEN|on_hold|n/a|Lost", mapping=mapping)
    assert later.table["x"] == ["Open", "On hold", "", "Lost"]


def test_rows_keep_their_numbers_in_large_files_and_in_small_ones(monkeypatch):
    monkeypatch.setattr(pieces, "BATCH_CELLS", 6)
    column = OutputColumn(name="x", type="integer", recipes={"t": Recipe(columns=["x"])})
    frame = pl.DataFrame({"x": ["1", "2", "bad"]})
    sizes = {"small.csv": 1, "other.csv": 1, "large.csv": 5}
    files = [pieces.FileFrames("t", label, [frame] * size) for label, size in sizes.items()]
    cleaned = Cleaner([column], typed=True, rejects=Path("rejects.csv")).clean(files)
    assert pl.concat(frame for _, frame in cleaned)["x"].to_list() == [1, 2, None] * 7
    rejects = read_back("rejects.csv")
    assert rejects["source"] == ["small.csv", "other.csv", *["large.csv"] * 5]
    assert rejects["row"] == ["3", "3", "3", "6", "9", "12", "15"]


@pytest.mark.parametrize("room", [1, 100])
def test_a_cell_that_comes_again_is_read_as_its_own_layout_spells_it(monkeypatch, room):
    monkeypatch.setattr(pieces, "BATCH_CELLS", 2)
    monkeypatch.setattr(memory, "CELLS_OF_A_FEED", room)
    monkeypatch.setattr(memory, "CELLS_IN_ALL", room)
    orders = {"date": "mdy", "Datum": "dmy", "jour": "dmy"}
    recipes = {name: Recipe(columns=[name], day_order=order) for name, order in orders.items()}
    cells = ["01/02/2024", "03/04/2024"]
    files = [pieces.FileFrames(name, name, [pl.DataFrame({name: cells})]) for name in [*orders] * 2]
    cleaner = Cleaner(
        [OutputColumn(name="x", type="date", recipes=recipes)], typed=False, rejects=None
    )
    month_first, day_first = ["2024-01-02", "2024-03-04"], ["2024-02-01", "2024-04-03"]
    days = [frame["x"].to_list() for _, frame in cleaner.clean(files)]
    assert days == [month_first, day_first, day_first] * 2


def spelled(values, *spellings):
    """Pairs of a cell and its clean text."""
    return st.builds(lambda value, spell: spell(value), values, st.sampled_from(spellings))


SUMS = st.decimals(-(10**20), 10**20, places=2).filter(bool)
MOMENTS = st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)).filter(lambda at: at.day > 12)
KINDS = [
    spelled(
        SUMS,
        lambda sum_: (f"{sum_:,}", f"{sum_}"),
        lambda sum_: (f"{sum_} €".replace(".", ","), f"{sum_}"),
        lambda sum_: (f"({abs(sum_)})", f"{-abs(sum_)}"),
    ),
    spelled(
        MOMENTS,
        *(
            lambda at, form=form: (f"{at:{form}}", f"{at:%Y-%m-%dT%H:%M:%S}")
            for form in ("%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S")
        ),
    ),
]
JUNK = st.text("abz*#/€ ,", min_size=1, max_size=4).map(lambda text: (f"?{text}?", None))
COLUMNS = st.one_of(
    st.lists(st.one_of(kind, kind, kind, JUNK), min_size=1, max_size=12) for kind in KINDS
)


@given(COLUMNS)
def test_each_cell_is_in_the_output_converted_or_in_the_rejects(pairs):
    cleaned = one_column([cell for cell, _ in pairs])
    rejected = {int(row): text for _, row, _, text, _ in cleaned.rejects}
    for row, ((cell, meaning), got) in enumerate(zip(pairs, cleaned.table["x"], strict=True), 1):
        if row in rejected:
            assert (rejected[row], got, meaning) == (cell, "", None)
        else:
            assert got in (
                cell,
                cell.strip(),
                meaning,
                meaning and meaning.removesuffix("T00:00:00"),
            )


NUMBER_LIKE = st.from_regex(r"-?[$ ]?[0-9][0-9,. ]{0,8}( ?€|%)?", fullmatch=True)
MOMENT_LIKE = st.from_regex(
    r"(2024-0[1-3]-[0-3]1|[12]3/01/24)[ T][012][04]:[06]0(:[06]0(\.[05]0)?)?(Z|[-+]0[01]:00)?",
    fullmatch=True,
)


@pytest.mark.parametrize(("type_", "cells"), [("number", NUMBER_LIKE), ("datetime", MOMENT_LIKE)])
@settings(max_examples=15)
@given(data=st.data())
def test_shortcuts_give_what_the_grammars_do(type_, cells, data):
    table = numbered(data.draw(st.lists(cells, min_size=1, max_size=4)))
    quick = clean(table, target=target(key="string", x=type_))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columnwise, "EXAMPLE_ROWS", 0)
        slow = clean(table, mapping=quick.result.mapping)
    assert (quick.table, quick.rejects) == (slow.table, slow.rejects)
