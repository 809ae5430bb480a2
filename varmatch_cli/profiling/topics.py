"""What a whole table is about: its most telling tokens, and the mean of their vectors."""

import numpy as np

from varmatch_cli.arrays import Array, quantize, rank_within, unit
from varmatch_cli.model.words import WORD_WIDTH, WordTable

TOPIC_TOKENS = 192
TOPIC = np.dtype(
    [("tokens", "<u2", TOPIC_TOKENS), ("weights", "<f2", TOPIC_TOKENS), ("words", "i1", WORD_WIDTH)]
)


def topics(table: Array, token: Array, weight: Array, tables: int, words: WordTable) -> Array:
    """One TF-IDF record for each table, from weighted occurrences of tokens."""
    pairs, occurrence = np.unique(table << 16 | token, return_inverse=True)
    table, token = pairs >> 16, pairs & 0xFFFF
    # Rounding hides the order of the sum, which would otherwise break ties.
    weight = np.sqrt(np.bincount(occurrence, weight).round(6)) * words.rarity[token]
    order = np.lexsort((-weight, table))
    rank = rank_within(table)
    kept = order[rank < TOPIC_TOKENS]
    places = table[kept], rank[rank < TOPIC_TOKENS]
    records = np.zeros(tables, TOPIC)
    weights = np.zeros((tables, TOPIC_TOKENS), np.float32)
    records["tokens"][places] = token[kept]
    weights[places] = weight[kept]
    records["weights"] = unit(weights)
    records["words"] = quantize((weights[:, None] @ words.vectors[records["tokens"]].astype(np.float32))[:, 0])
    return records


def compare_topics(query: Array, others: Array) -> Array:
    """For each of the others: the cosine of shared tokens, and that of the mean vectors."""
    weight_of = np.zeros(1 << 16, np.float32)
    np.add.at(weight_of, query["tokens"], query["weights"])
    shared = np.einsum("tk,tk->t", weight_of[others["tokens"]], others["weights"].astype(np.float32))
    return np.stack([shared, unit(others["words"]) @ unit(query["words"])], axis=1)
