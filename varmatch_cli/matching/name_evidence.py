"""Evidence from column names. Each function gives matrices of left x right columns."""

from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, JaroWinkler, LCSseq

from varmatch_cli.matching.columns import Columns
from varmatch_cli.model.words import Tokens
from varmatch_cli.support.arrays import Array, unit

# The gate for empty columns is at a half, and values that fit a name reach a cosine of 0.25.
SUGGESTION_SCALE = 2.0


def spelling(left: Columns, right: Columns) -> dict[str, Array]:
    """The powers spread out the high scores, where matches and strangers part."""

    def parts(part: str) -> list[list[str]]:
        return [[getattr(name, part) for name in side.names] for side in (left, right)]

    def similarity(part: str, scorer: Any) -> Array:
        return process.cdist(*parts(part), scorer=scorer, dtype=np.float32)

    def equal(part: str) -> tuple[Array, Array]:
        """Whether the parts are equal, and whether both are there."""
        lefts, rights = parts(part)
        codes = {text: code for code, text in enumerate(dict.fromkeys(["", *lefts, *rights]))}
        first, second = (np.array([codes[text] for text in side]) for side in (lefts, rights))
        return np.equal.outer(first, second), np.logical_and.outer(first, second)

    same_name, both_named = equal("letters")
    same_variable, both_known = equal("variable")
    same_digits, both_numbered = equal("digits")
    shorter = np.minimum.outer(*([len(letters) for letters in side] for side in parts("letters")))
    return {
        "both_named": both_named,
        "same_name": same_name,
        "name_spelling": similarity("letters", Indel.normalized_similarity),
        "name_consonants": similarity("consonants", Indel.normalized_similarity),
        "name_within": (similarity("letters", LCSseq.similarity) / np.maximum(shorter, 1)) ** 3,
        "name_start": similarity("letters", JaroWinkler.similarity) ** 3,
        "name_words": (similarity("words", fuzz.token_set_ratio) / 100) ** 2,
        "same_variable": same_variable & both_known,
        "other_variable": ~same_variable & both_known,
        "other_digits": ~same_digits,
        "rival_digits": ~same_digits & both_numbered,
    }


def by_word_table(left: Columns, right: Columns) -> dict[str, Array]:
    left_fits = left.plain_meanings @ right.implied_names.T
    right_fits = left.implied_names @ right.plain_meanings.T
    return {
        "name_meaning": left.plain_meanings @ right.plain_meanings.T,
        "name_fits_most": np.maximum(left_fits, right_fits),
        "name_fits_least": np.minimum(left_fits, right_fits),
    }


def by_pieces(left: Columns, right: Columns) -> dict[str, Array]:
    """How much of each name's word pieces, rare ones first, has a near one in the other name."""
    words = left.model.words
    # The mark gives every name a token, which reduceat needs.
    first, second = (
        words.tokenize([f"{name.words} _" for name in side.names]) for side in (left, right)
    )

    def cover(own: Tokens, other: Tokens) -> Array:
        distinct, place = np.unique(own.ids, return_inverse=True)
        near = unit(words.vectors[other.ids]) @ unit(words.vectors[distinct]).T
        best = np.maximum(np.maximum.reduceat(near, other.starts), 0).T ** 2
        weights = words.rarity[own.ids, None] + 1e-3
        covered = np.add.reduceat(weights * best[place], own.starts)
        return covered / np.add.reduceat(weights, own.starts)

    covers = cover(first, second), cover(second, first).T
    return {"name_covers_most": np.maximum(*covers), "name_covers_least": np.minimum(*covers)}


def by_name_encoder(left: Columns, right: Columns) -> dict[str, Array]:
    left_met, left_loneliest, left_opposed = _word_by_word(left, right)
    right_met, right_loneliest, right_opposed = (part.T for part in _word_by_word(right, left))
    left_last, right_last = (side.word_vectors[side.words[:, -1]] for side in (left, right))
    return {
        "trained_meaning": left.meanings @ right.meanings.T,
        "distinct_meaning": left.distinctions @ right.distinctions.T,
        "words_met_most": np.maximum(left_met, right_met),
        "words_met_least": np.minimum(left_met, right_met),
        "loneliest_word_most": np.maximum(left_loneliest, right_loneliest),
        "loneliest_word_least": np.minimum(left_loneliest, right_loneliest),
        "opposed_words": left_opposed + right_opposed,
        "last_words": left_last @ right_last.T,
    }


def lone_name(left: Columns, right: Columns) -> dict[str, Array]:
    """Whether either name is what the other column's values suggest."""
    fits = left.meanings @ right.implied_names.T, left.implied_names @ right.meanings.T
    return {"name_suggests_values": SUGGESTION_SCALE * np.maximum(*fits)}


def _word_by_word(own: Columns, other: Columns) -> tuple[Array, Array, Array]:
    """Three matrices of own x other: how much of a name's words the other name meets, how much
    its worst met word says, and how far an unmet word is the opposite of one there.
    """
    own_vectors, own_words = _distinct_words(own)
    other_vectors, other_words = _distinct_words(other)
    cosines = (other_vectors @ own_vectors.T)[other_words.T]  # places x other x own's words
    met = np.maximum(cosines.max(axis=0), 0).T
    opposed = np.maximum(-cosines.min(axis=0), 0).T * (1 - met)

    weights = own.word_weights[:, : own_words.shape[1]] + 1e-9
    shares = weights / weights.sum(axis=1, keepdims=True)
    standing = weights / weights.max(axis=1, keepdims=True)
    met_by_name = met[own_words]  # own x places x other
    return (
        (shares[:, None] @ met_by_name**2)[:, 0],
        (standing[:, :, None] * (1 - met_by_name)).max(axis=1),
        opposed[own_words].max(axis=1),
    )


def _distinct_words(columns: Columns) -> tuple[Array, Array]:
    """The vectors of the words that are used, and columns x used places of rows among them."""
    places = max(1, int(columns.word_weights.any(axis=0).sum()))
    used, words = np.unique(columns.words[:, :places], return_inverse=True)
    return columns.word_vectors[used], words.reshape(len(columns), places)
