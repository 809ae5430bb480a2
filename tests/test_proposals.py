import polars as pl
import pytest

import varmatch_cli as varmatch
from tests.tables import people

CELSIUS = [[(int(age) - 10) / 2 for age in people(seed)["age"]] for seed in (3, 4)]


def proposal(left, right, names=("measure", "measure")):
    result = varmatch.align(
        pl.DataFrame(people(1) | {names[0]: left}),
        pl.DataFrame(people(2) | {names[1]: right}),
        min_probability=0,
    )
    [match] = [match for match in result.matches if (match.left, match.right) == names]
    return match.conversion


def scaled(numbers, factor, offset=0):
    return [round(number * factor + offset, 1) for number in numbers]


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1.8, 32), (2.54, 0), (3.28, 0), (100, 0)])
def test_no_unit_is_guessed_from_distributions(factor, offset):
    assert proposal(CELSIUS[0], scaled(CELSIUS[1], factor, offset)) is None


def test_a_unit_that_the_names_state_is_proposed():
    found = proposal(CELSIUS[0], scaled(CELSIUS[1], 1.8, 32), ("temp_c", "Temp (°F)"))
    assert "°F against °C" in found.description
    assert found.settings["factor"] == pytest.approx(1 / 1.8)


def test_a_thousandfold_scale_is_proposed():
    found = proposal(CELSIUS[0], scaled(CELSIUS[1], 1000))
    assert "times 0.001" in found.description and found.settings["factor"] == 0.001
