"""Evidence from column names."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, JaroWinkler, LCSseq

from varmatch_cli.lexicon.vocabulary import VAGUE_NAMES, informative_name, variables_named
from varmatch_cli.model.words import Tokens, WordTable
from varmatch_cli.support.arrays import Array, unit

_VOWELS = re.compile("[aeiouy]")
_NON_DIGITS = re.compile(r"\D+")


@dataclass(frozen=True)
class Name:
    words: str  # empty for a placeholder
    letters: str
    consonants: str
    digits: str
    variable: str

    @classmethod
    def of(cls, words: str) -> "Name":
        letters, parts = words.replace(" ", ""), words.split()
        endings = (" ".join(parts[start:]) for start in range(len(parts)))
        known = (found[0].label for ending in endings if (found := variables_named(ending)))
        return cls(
            words, letters, _VOWELS.sub("", letters), _NON_DIGITS.sub("", letters), next(known, "")
        )

    def traits(self) -> tuple[bool, bool, float]:
        return bool(self.words), self.words in VAGUE_NAMES, min(len(self.letters), 16) / 8


def read_names(names: Sequence[str]) -> list[Name]:
    """One table's names, less the first words that nearly all of them share."""
    normal = [informative_name(name) for name in names]
    if len(names) > 3 and set(normal) == set(string.ascii_lowercase[: len(names)]):
        normal = [""] * len(names)  # a spreadsheet's letters
    while True:
        prefixes = Counter(name.split()[0] + " " for name in normal if " " in name)
        prefix, count = prefixes.most_common(1)[0] if prefixes else ("", 0)
        if count < max(3, 0.75 * len(names)):
            return [Name.of(name) for name in normal]
        # `week 1` and `week 2` keep theirs, because a bare number says less.
        shorter = [name.removeprefix(prefix) for name in normal]
        if not any(map(informative_name, shorter)):
            return [Name.of(name) for name in normal]
        normal = shorter


def compare_names(
    left: Sequence[Name], right: Sequence[Name], words: WordTable
) -> dict[str, Array]:
    def similarity(part: str, scorer: Any) -> Array:
        sides = ([getattr(name, part) for name in side] for side in (left, right))
        return process.cdist(*sides, scorer=scorer, dtype=np.float32)

    def equal(part: str) -> tuple[Array, Array]:
        """Whether the parts are equal, and whether both are there."""
        codes = {"": 0}
        first, second = (
            np.array([codes.setdefault(getattr(n, part), len(codes)) for n in side])
            for side in (left, right)
        )
        return first[:, None] == second, (first[:, None] > 0) & (second > 0)

    same_name, both_named = equal("letters")
    same_variable, both_known = equal("variable")
    shorter = np.minimum.outer(*([len(name.letters) for name in side] for side in (left, right)))
    covers = _word_cover(left, right, words)
    return {
        "name_covers_most": np.maximum(*covers),
        "name_covers_least": np.minimum(*covers),
        "both_named": both_named,
        "same_name": same_name,
        "name_spelling": similarity("letters", Indel.normalized_similarity),
        "name_consonants": similarity("consonants", Indel.normalized_similarity),
        "name_within": (similarity("letters", LCSseq.similarity) / np.maximum(shorter, 1)) ** 3,
        "name_start": similarity("letters", JaroWinkler.similarity) ** 3,
        "name_words": (similarity("words", fuzz.token_set_ratio) / 100) ** 2,
        "same_variable": same_variable & both_known,
        "other_variable": ~same_variable & both_known,
        "other_digits": ~equal("digits")[0],
    }


def _word_cover(
    left: Sequence[Name], right: Sequence[Name], words: WordTable
) -> tuple[Array, Array]:
    """How much of each name's words, rare ones first, has a near word in the other name."""
    # The mark gives every name a token, which reduceat needs.
    first, second = (words.tokenize([f"{name.words} _" for name in side]) for side in (left, right))

    def cover(own: Tokens, other: Tokens) -> Array:
        distinct, place = np.unique(own.ids, return_inverse=True)
        near = unit(words.vectors[other.ids]) @ unit(words.vectors[distinct]).T
        best = np.maximum(np.maximum.reduceat(near, other.starts), 0).T ** 2
        weights = words.rarity[own.ids, None] + 1e-3
        return np.add.reduceat(weights * best[place], own.starts) / np.add.reduceat(
            weights, own.starts
        )

    return cover(first, second), cover(second, first).T
