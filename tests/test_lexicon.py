import pytest

from varmatch_cli.lexicon.single_cells import is_number_or_date
from varmatch_cli.lexicon.units import units_in_name
from varmatch_cli.profiling.values import distinct_values
from varmatch_cli.tables.table import Sample


def profiled(cells):
    values = distinct_values([Sample(["x"], list(zip(cells)))])
    return [values.text[int(entry)] if entry >= 0 else None for entry in values.cells[0][:, 0]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["none", "mild", "severe"], ["none", "mild", "severe"]),
        (["None", "3", "4"], [None, "3", "4"]),
        (["None", "True", "False"], [None, "true", "false"]),
        (["31.02.2024"], ["31.02.2024"]),
        (["29.02.2024", "1.3.55"], ["2024-02-29", "1955-03-01"]),
        (
            ["5 stycznia 2024", "6 lutego 2024", "7 listopada 2024"],
            ["2024-01-05", "2024-02-06", "2024-11-07"],
        ),
        (
            ["5. siječnja 2024.", "6. veljače 2024.", "7. listopada 2024."],
            ["2024-01-05", "2024-02-06", "2024-10-07"],
        ),
        (["Monday 13.05.2024", "before 14.05.2024"], ["2024-05-13", "before 14.05.2024"]),
    ],
)
def test_cells_are_profiled_by_the_grammars(cells, expected):
    assert profiled(cells) == expected


def test_single_cells_are_read_by_the_same_grammars():
    assert all(map(is_number_or_date, ["1.234,5", "($40)", "5 Jan 2024", "9:30 PM", "2024-01-31"]))
    assert not any(map(is_number_or_date, ["Q1", "Week 3 2024", "amount", ""]))


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("duration_ms", "ms"),
        ("Total.duration..ms.", "ms"),
        ("Weight (lbs) at birth", "lb"),
        ("area_sq_ft", "ft²"),
        ("glucose [mg/dL]", "mg/dl"),
        ("price per kg", "/kg"),
        ("growth %", "%"),
        ("volume (cubic feet)", None),
        ("m", None),
        ("items", None),
    ],
)
def test_units_in_names(name, symbol):
    assert [unit.symbol for unit in units_in_name(name)[:1]] == ([symbol] if symbol else [])
