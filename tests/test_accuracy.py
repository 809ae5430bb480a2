"""Floors under the bundled model's accuracy on the example tables. Raise them when it improves."""

from itertools import combinations

import pytest

import varmatch_cli as varmatch
from tests.tables import EXAMPLES

# The variable in each column, in the files' order.
VARIABLES = {
    "orders.csv": ["date", "product", "quantity", "price", "city", "country", "email"],
    "export.csv": ["country", "product", "price", "date", "city", "quantity", "tracking code"],
    "lake/sales/2024.csv": ["product", "city", "country", "date", "price", "quantity", "email"],
    "lake/sales/till.csv": ["date", "product", "quantity", "price", "payment method"],
    "lake/plants.csv": ["scientific name", "height", "soil", "latitude", "longitude"],
    "lake/weather.csv": ["station", "temperature", "humidity", "wind direction", "weather"],
}
SALES = list(VARIABLES)[:4]


@pytest.fixture(scope="module")
def labels():
    return {path: varmatch.label(EXAMPLES / path).columns for path in VARIABLES}


@pytest.fixture(scope="module")
def variables(labels):
    """By table and column name."""
    return {
        (path, column.name): variable
        for path, columns in labels.items()
        for column, variable in zip(columns, VARIABLES[path], strict=True)
    }


@pytest.mark.parametrize(
    ("settings", "least_right", "most_wrong"),
    # With names, `AMT` is only maybe a price: real headers have an amount beside a price.
    [({}, 29, 0), ({"values_only": True}, 31, 3), ({"method": "embedding"}, 31, 0)],
    ids=["default", "values only", "embedding"],
)
def test_align_on_every_two_tables(variables, settings, least_right, most_wrong):
    right, wrong = [], []
    for first, second in combinations(VARIABLES, 2):
        for match in varmatch.align(EXAMPLES / first, EXAMPLES / second, **settings).matches:
            is_right = variables[first, match.left] == variables[second, match.right]
            (right if is_right else wrong).append((match.left, match.right))
    assert len(right) >= least_right  # of 31
    assert len(wrong) <= most_wrong, wrong


@pytest.mark.parametrize("query", ["orders.csv", "export.csv"])
def test_union_lists_the_sales_and_nothing_else(query):
    found = varmatch.union(EXAMPLES / query, EXAMPLES / "lake").tables
    assert sorted(table.path for table in found) == ["sales/2024.csv", "sales/till.csv"]


def test_stack_gives_each_variable_one_column(variables):
    result = varmatch.stack([EXAMPLES / path for path in SALES], "out.csv")
    placed = {
        (column.output, variables[path, column.name])
        for path, source in zip(SALES, result.sources, strict=True)
        for column in source.columns
    }
    assert len(placed) == len(dict(placed)) == 9


def test_labels(labels):
    given = [
        (variable, column.label)
        for path, columns in labels.items()
        for column, variable in zip(columns, VARIABLES[path], strict=True)
        if column.label
    ]
    wrong = [(variable, label) for variable, label in given if not label.startswith(variable)]
    assert len(given) - len(wrong) >= 18
    assert len(wrong) <= 1, wrong
