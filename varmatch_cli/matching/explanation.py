"""A match's evidence in plain words."""

import numpy as np

from varmatch_cli.matching.comparison import Comparison, Matcher
from varmatch_cli.matching.evidence import Columns, pair_evidence
from varmatch_cli.model.features import PAIR_EVIDENCE
from varmatch_cli.profiling.sketches import statistic


def explain(comparison: Comparison, matcher: Matcher) -> list[list[str]]:
    """Some sentences for each match: what speaks for it, and what against."""
    left, right = (
        Columns.of([matcher.visible(side)], matcher.model.words)
        for side in (comparison.left, comparison.right)
    )
    return [
        _sentences(left.take(np.array([row])), right.take(np.array([column])), matcher)
        for row, column in comparison.matched
    ]


def _sentences(left: Columns, right: Columns, matcher: Matcher) -> list[str]:
    seen = dict(zip(PAIR_EVIDENCE, pair_evidence(left, right)[0, 0].tolist(), strict=True))
    embedding = f"the embeddings alone give a probability of {seen['embedding']:.2f}"
    if matcher.method == "embedding":
        return [embedding]

    def both(name: str) -> bool:
        return all(statistic(side.sketches, name)[0] > 0.7 for side in (left, right))

    if not both("present"):
        return ["one column is empty, so only the names count", *_about_names(seen)]
    sentences = ["they share no value"]
    if seen["containment"]:
        sentences = [f"{seen['containment']:.0%} of the smaller set of values is in the other"]
    if both("numbers") or both("dates"):
        lie = (
            "are distributed alike"
            if seen["quantiles_by_spread"] > 0.4
            else "cover overlapping ranges"
        )
        kind = "numbers" if both("numbers") else "dates"
        sentences.append(
            f"both hold {kind}, which {lie if seen['ranges'] > 0 else 'lie in different ranges'}"
        )
    else:
        likenesses = {
            "tokens": "use the same words",
            "words": "mean similar things",
            "shapes": "are written in the same pattern",
        }
        sentences += [
            f"the values {likeness}" for name, likeness in likenesses.items() if seen[name] > 0.6
        ]
    return [*sentences, embedding, *_about_names(seen)]


def _about_names(seen: dict[str, float]) -> list[str]:
    if not seen["both_named"]:
        return []
    if seen["same_name"]:
        return ["the names are the same"]
    if seen["same_variable"] or seen["name_meaning"] > 0.6:
        return ["the names mean the same or nearly so"]
    if max(seen["name_spelling"], seen["name_consonants"], seen["name_words"]) > 0.65:
        return ["the names are spelled alike"]
    return ["the names differ"]
