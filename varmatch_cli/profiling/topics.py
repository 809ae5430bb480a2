"""What a whole table is about: its most telling tokens, and the mean of their vectors."""

import numpy as np

from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.support.arrays import Array, quantize, rank_within, unit


def _subject(tokens: int) -> np.dtype:
    fields = [("tokens", "<u2", tokens), ("weights", "<f2", tokens), ("words", "i1", WORD_WIDTH)]
    return np.dtype(fields)


TOPIC = np.dtype([("values", _subject(192)), ("names", _subject(32))])


def record_subjects(
    records: Array, table: Array, token: Array, weight: Array, words: WordTable
) -> None:
    """Fill one part of each table's topic with TF-IDF, from weighted occurrences of tokens."""
    pairs, occurrence = np.unique(table << 16 | token, return_inverse=True)
    table, token = pairs >> 16, pairs & 0xFFFF
    # Rounding hides the order of the sum, which would otherwise break ties.
    weight = np.sqrt(np.bincount(occurrence, weight).round(6)) * words.rarity[token]
    weights: Array = np.zeros(records["weights"].shape, np.float32)
    rank = rank_within(table)
    fits = rank < weights.shape[-1]
    kept = np.lexsort((-weight, table))[fits]
    places = table[kept], rank[fits]
    records["tokens"][places] = token[kept]
    weights[places] = weight[kept]
    records["weights"] = unit(weights)
    records["words"] = quantize(
        (weights[:, None] @ words.vectors[records["tokens"]].astype(np.float32))[:, 0]
    )


def compare_topics(query: Array, others: Array) -> Array:
    """For each of the others, three cosines: of values' tokens, names' tokens and meanings."""

    def shared_tokens(part: str) -> Array:
        weight_of = np.zeros(1 << 16, np.float32)
        np.add.at(weight_of, query[part]["tokens"], query[part]["weights"])
        weights = others[part]["weights"].astype(np.float32)
        return np.einsum("tk,tk->t", weight_of.take(others[part]["tokens"]), weights)

    def meaning(topics: Array) -> Array:
        names = unit(topics["names"]["words"]) if has_names(query) else 0
        return unit(unit(topics["values"]["words"]) + names)

    return np.stack(
        [shared_tokens("values"), shared_tokens("names"), meaning(others) @ meaning(query)], axis=1
    )


def has_names(topic: Array) -> bool:
    return bool(topic["names"]["weights"].any())
