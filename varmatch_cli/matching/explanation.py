"""What decided a match, in plain words. It is found by scoring again without each kind of fact."""

from dataclasses import replace

import numpy as np

from varmatch_cli.matching.columns import Columns
from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.matching.evidence import pair_evidence
from varmatch_cli.model import features
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.values import Values, distinct_values
from varmatch_cli.support.arrays import Array
from varmatch_cli.tables.table import Sample

MIN_SHARE_OF_KIND = 0.7
ALIKE = 0.65  # of a cosine or a likeness of spelling, from which a person would see it too
RELATED = 0.35

_EVIDENCE = (*features.TEXT_EVIDENCE, *features.SPELLING_EVIDENCE, "trained_meaning")
_TEXT_LIKENESSES = {
    "tokens": "the values use the same words",
    "words": "the values mean similar things",
    "shapes": "the values are written in the same pattern",
}


def explain(
    comparison: Comparison, matcher: Matcher, left: Sample, right: Sample
) -> list[list[str]]:
    """Some sentences for each match: what decided it, and then facts about the sampled rows."""
    first, second = matcher.visible(comparison.left), matcher.visible(comparison.right)
    [without_names] = matcher.compare(first.unnamed(), [second.unnamed()])
    [without_order] = matcher.compare(_unordered(first), [_unordered(second)])
    lefts, rights = (Columns.of([side], matcher.model) for side in (first, second))
    values = distinct_values([left, right])

    def sentences(row: int, column: int) -> list[str]:
        pair = lefts.take(np.array([row])), rights.take(np.array([column]))
        seen = dict(zip(_EVIDENCE, pair_evidence(*pair, _EVIDENCE)[0, 0].tolist(), strict=True))
        entries = values.entries(row), values.entries(len(lefts) + column)
        if not all(map(len, entries)):
            return ["the names decided, because a column is empty", *_about_names(seen)]
        facts = [*_about_values(values, *entries, seen), *_about_names(seen)]
        if matcher.method == "embedding":
            return ["the embeddings of the values decided", *facts]
        if (row, column) not in without_names.matched:
            alone = without_names.probabilities[row, column]
            return [f"the names decided: without them, the probability is {alone:.2f}", *facts]
        if (row, column) not in without_order.matched:
            return ["the order within rows decided: both lie on one side of other matches", *facts]
        if not seen["both_named"]:
            return ["the values decided", *facts]
        alone = without_names.probabilities[row, column]
        return [f"the values suffice: without names, the probability is {alone:.2f}", *facts]

    return [sentences(row, column) for row, column in comparison.matched]


def _unordered(profile: Profile) -> Profile:
    sketches = profile.sketches.copy()
    sketches["order"] = 0
    return replace(profile, sketches=sketches)


def _about_values(values: Values, left: Array, right: Array, seen: dict[str, float]) -> list[str]:
    shared = len(np.intersect1d(values.hash[left], values.hash[right]))
    fewer = min(len(left), len(right))
    overlap = f"{shared / fewer:.0%} of the smaller set of values is in the other"
    sentences = [overlap if shared else "they share no value"]
    for kind, plural in ((Kind.NUMBER, "numbers"), (Kind.DATE, "dates")):
        first, second = (side[values.kind[side] == kind] for side in (left, right))
        shares = (
            values.count[some].sum() / values.count[side].sum()
            for some, side in ((first, left), (second, right))
        )
        if min(shares) > MIN_SHARE_OF_KIND:
            return [*sentences, f"both hold {plural}, {_about_ranges(values, first, second)}"]
    return sentences + [text for name, text in _TEXT_LIKENESSES.items() if seen[name] > ALIKE]


def _about_ranges(values: Values, *sides: Array) -> str:
    # A date's number stops at the hour, and its text breaks the tie.
    first, second = (
        sorted(zip(values.number[side], values.text.gather(side), strict=True)) for side in sides
    )
    is_overlapping = max(first[0], second[0]) <= min(first[-1], second[-1])
    spans = " and ".join(f"{side[0][1]} to {side[-1][1]}" for side in (first, second))
    return f"in {'overlapping' if is_overlapping else 'separate'} ranges: {spans}"


def _about_names(seen: dict[str, float]) -> list[str]:
    if not seen["both_named"]:
        return []
    if seen["same_name"]:
        return ["the names are the same"]
    if seen["trained_meaning"] > ALIKE:
        return ["the names are close in meaning"]
    if max(seen["name_spelling"], seen["name_consonants"], seen["name_words"]) > ALIKE:
        return ["the names are spelled alike"]
    if seen["same_variable"] or seen["trained_meaning"] > RELATED:
        return ["the names are related"]
    return ["the names differ"]
