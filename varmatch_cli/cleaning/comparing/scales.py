"""The one difference of scale that two samples can show by themselves."""

from collections.abc import Collection, Sequence
from statistics import quantiles

from varmatch_cli.lexicon.single_cells import number_value

THOUSAND = 1000
MIN_NUMBERS = 8  # fewer have no typical size
NUMBERS_JUDGED = 60
QUARTILE_SLACK = 2  # how far a ratio of quartiles may be from a thousand
GAP = 3  # how many times the largest of one side the smallest of the other must be


def sizes_of(values: Collection[str], decimal: str) -> list[float]:
    """Some of those that are numbers, other than zero, from first to last."""
    every = list(values)[:: 1 + len(values) // NUMBERS_JUDGED]
    numbers = (number_value(value, decimal) for value in every)
    return [number for number in numbers if number]


def thousandfold(target: Sequence[float], source: Sequence[float]) -> float | None:
    """The factor that brings the source to the target, if it is a thousand or a thousandth.

    Skewed numbers, such as populations, differ that much by chance, but then they meet.
    """
    if min(len(target), len(source)) < MIN_NUMBERS:
        return None
    for factor, larger, smaller in ((THOUSAND, target, source), (1 / THOUSAND, source, target)):
        low, high = quantiles(smaller), quantiles(larger)
        ratios = [b / a / THOUSAND for a, b in zip(low, high, strict=True) if a]
        is_even = all(1 / QUARTILE_SLACK < ratio < QUARTILE_SLACK for ratio in ratios)
        if is_even and min(map(abs, larger)) > GAP * max(map(abs, smaller)):
            return factor
    return None
