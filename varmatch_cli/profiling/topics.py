"""What a whole table is about: its most telling tokens, and the mean of their vectors."""

import numpy as np

from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.support.arrays import Array, quantize, rank_within, unit

# The tokens that are kept of a table's values and of its names.
VALUE_TOKENS = 192
NAME_TOKENS = 32
TOKEN_BITS = 16  # a token's id is stored in two bytes
WEIGHT_DECIMALS = 6  # rounding hides the order of a sum, which would otherwise break ties


def _subject(tokens: int) -> np.dtype:
    fields = [("tokens", "<u2", tokens), ("weights", "<f2", tokens), ("words", "i1", WORD_WIDTH)]
    return np.dtype(fields)


TOPIC = np.dtype([("values", _subject(VALUE_TOKENS)), ("names", _subject(NAME_TOKENS))])


def record_subjects(
    records: Array, table: Array, token: Array, weight: Array, words: WordTable
) -> None:
    """Fill one part of each table's topic with TF-IDF.

    `table`, `token` and `weight` have an entry for each occurrence of a token.
    """
    pairs, occurrence = np.unique(table << TOKEN_BITS | token, return_inverse=True)
    table, token = np.divmod(pairs, 1 << TOKEN_BITS)
    frequency = np.bincount(occurrence, weight).round(WEIGHT_DECIMALS)
    weight = np.sqrt(frequency) * words.rarity[token]

    weights: Array = np.zeros(records["weights"].shape, np.float32)
    rank = rank_within(table)
    fits = rank < weights.shape[-1]
    kept = np.lexsort((-weight, table))[fits]
    places = (table[kept], rank[fits])
    records["tokens"][places] = token[kept]
    weights[places] = weight[kept]
    records["weights"] = unit(weights)
    vectors = words.vectors[records["tokens"]].astype(np.float32)
    records["words"] = quantize((weights[:, None] @ vectors)[:, 0])


def compare_topics(query: Array, others: Array) -> Array:
    """Others x 3: the cosines to one topic of values' tokens, names' tokens and meanings."""

    def shared_tokens(part: str) -> Array:
        weight_of = np.zeros(1 << TOKEN_BITS, np.float32)
        np.add.at(weight_of, query[part]["tokens"], query[part]["weights"])
        weights = others[part]["weights"].astype(np.float32)
        return np.einsum("tk,tk->t", weight_of.take(others[part]["tokens"]), weights)

    def meaning(topics: Array) -> Array:
        names = unit(topics["names"]["words"]) if has_names(query) else 0
        return unit(unit(topics["values"]["words"]) + names)

    meanings = meaning(others) @ meaning(query)
    return np.column_stack([shared_tokens("values"), shared_tokens("names"), meanings])


def has_names(topic: Array) -> bool:
    return bool(topic["names"]["weights"].any())
