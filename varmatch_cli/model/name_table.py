"""The name encoder: a name is the sum of its words, and a word that of its pieces and letters."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from varmatch_cli.model.config import NAMES_FILE
from varmatch_cli.model.protocols import EncodedNames
from varmatch_cli.model.words import WORD_WIDTH, Tokens, WordTable
from varmatch_cli.support.arrays import Array, ranges, scramble, unit

MAX_WORDS = 8  # of a longer name, the first and the last four count
MAX_WORD_LETTERS = 40
GRAM_SIZES = (3, 4, 5)
DENSE_GRAM_SIZES = (1, 2)  # in Chinese and Japanese, one or two characters are a word
DENSE_SCRIPTS_START = 0x2E80
MIN_PART_LETTERS = 3  # shorter words turn up by chance inside longer ones
SHORT_PARTS = frozenset(["id", "no", "nr"])  # but these do end glued names
MAX_PARTS = 3
COMMON_WORDS = 12_000  # only these are looked for inside a glued word

_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\d ]+")


class Splitter:
    """Cuts a name into words, and glued words such as `unitprice` into known ones."""

    def __init__(self, known: Sequence[str], words: WordTable) -> None:
        self.known = known  # commonest first
        self._rank = dict(zip(known, range(len(known)), strict=True))
        self._token_id = words.tokenizer.token_to_id

    def __call__(self, name: str) -> list[str]:
        found = [
            part
            for word in _LETTERS_OR_DIGITS.findall(name)
            for part in self._unglued(word[:MAX_WORD_LETTERS])
        ]
        half = MAX_WORDS // 2
        return found if len(found) <= MAX_WORDS else found[:half] + found[-half:]

    def is_word(self, word: str) -> bool:
        if len(word) < MIN_PART_LETTERS:
            return self._rank.get(word, COMMON_WORDS) < COMMON_WORDS
        return word in self._rank or self._token_id(word) is not None

    def _unglued(self, word: str) -> list[str]:
        if word.isdecimal():
            return [word.lstrip("0") or "0"]
        if self.is_word(word):
            return [word]
        return min(self._cuts(word, MAX_PARTS), key=self._oddness, default=[word])

    def _cuts(self, letters: str, most: int) -> list[list[str]]:
        cuts = [[letters]] if self._is_part(letters) else []
        for stop in range(MIN_PART_LETTERS, len(letters) - 1 if most > 1 else 0):
            if self._is_part(first := letters[:stop]):
                cuts += [[first, *rest] for rest in self._cuts(letters[stop:], most - 1)]
        return cuts

    def _is_part(self, letters: str) -> bool:
        if len(letters) < MIN_PART_LETTERS:
            return letters in SHORT_PARTS
        return self._rank.get(letters, COMMON_WORDS) < COMMON_WORDS

    def _oddness(self, parts: list[str]) -> tuple[int, int]:
        return len(parts), max(self._rank.get(part, 0) for part in parts)


def letter_grams(words: Sequence[str], buckets: int) -> tuple[Tokens, Array]:
    """The buckets of each word's letter n-grams and of the whole word, and each one's weight."""
    marked = [f"<{word}>" for word in words]
    codes = np.frombuffer("".join(marked).encode("utf-32-le"), "<u4").astype(np.uint64)
    lengths = np.fromiter(map(len, marked), np.int64)
    owner = np.repeat(np.arange(len(words)), lengths)
    room = lengths[owner] - ranges(0 * lengths, lengths)
    is_dense = codes >= DENSE_SCRIPTS_START

    hashes, owners = [], []
    rolling = np.zeros(len(codes), np.uint64)
    for size in range(1, max(GRAM_SIZES) + 1):
        rolling = scramble(rolling ^ np.roll(codes, 1 - size))
        is_wanted = (room >= size) & np.where(
            is_dense, size in DENSE_GRAM_SIZES, size in GRAM_SIZES
        )
        hashes.append(rolling[is_wanted])
        owners.append(owner[is_wanted])
    gram_owner = np.concatenate(owners)
    gram_weight = np.bincount(gram_owner)[gram_owner] ** -0.5
    # Two buckets for the whole word, so that one collision does not decide its meaning.
    whole = scramble(np.fromiter((zlib.crc32(word.encode()) for word in marked), np.uint64))
    every_hash = np.concatenate([*hashes, whole, scramble(whole)])
    every_owner = np.concatenate([gram_owner, np.tile(np.arange(len(words)), 2)])
    every_weight = np.concatenate([gram_weight, np.ones(2 * len(words))]).astype(np.float32)
    order = np.argsort(every_owner, kind="stable")
    ids = (every_hash % np.uint64(buckets)).astype(np.int64)
    return Tokens(ids[order], np.bincount(every_owner)), every_weight[order]


@dataclass(frozen=True)
class NameTable:
    """The word table's pieces bring general meaning, and the n-grams what headers have taught."""

    words: WordTable
    split: Splitter
    piece_weights: Array  # tokens
    grams: Array  # int8, buckets x WORD_WIDTH
    gram_scales: Array  # buckets

    @classmethod
    def untrained(cls, words: WordTable) -> NameTable:
        """The word table alone, for a model that has no name encoder."""
        no_grams = np.zeros((1, WORD_WIDTH), np.int8)
        return cls(words, Splitter([], words), words.rarity, no_grams, np.zeros(1, np.float32))

    @classmethod
    def load(cls, folder: Path, words: WordTable) -> NameTable:
        tensors = load_file(folder / NAMES_FILE)
        split = Splitter(tensors["known"].tobytes().decode().split(), words)
        return cls(words, split, tensors["piece_weights"], tensors["grams"], tensors["gram_scales"])

    def save(self, folder: Path) -> None:
        tensors = {
            "known": np.frombuffer(" ".join(self.split.known).encode(), np.uint8),
            "piece_weights": self.piece_weights,
            "grams": self.grams,
            "gram_scales": self.gram_scales,
        }
        save_file(tensors, folder / NAMES_FILE)

    def __call__(self, names: Sequence[str]) -> EncodedNames:
        rows = {"": 0}
        parts = [self.split(name) or [""] for name in names]
        flat = np.array([rows.setdefault(word, len(rows)) for word in chain.from_iterable(parts)])
        counts = np.fromiter(map(len, parts), np.int64)[:, None]
        places = np.arange(MAX_WORDS)
        words = flat[np.cumsum(counts)[:, None] - counts + np.minimum(places, counts - 1)]
        is_used = (places < counts) & (words > 0)

        sums = self._word_vectors(list(rows))
        vectors = unit(sums)
        weights = np.where(is_used, np.linalg.norm(sums, axis=1)[words], 0)
        letters = np.where(is_used, np.fromiter(map(len, rows), np.float32)[words], 0)
        is_word = np.fromiter(map(self.split.is_word, rows), bool)[words]
        return EncodedNames(
            words=words,
            weights=weights,
            vectors=vectors,
            meanings=unit((weights[:, None] @ vectors[words])[:, 0]),
            clarity=letters.sum(axis=1, where=is_word) / np.maximum(letters.sum(axis=1), 1),
        )

    def _word_vectors(self, words: list[str]) -> Array:
        """Words x WORD_WIDTH. The first word is the empty one, and stays zero."""
        pieces = self.words.tokenize(words)
        grams, weights = letter_grams(words, len(self.grams))
        sums = _sums(self.words.vectors, pieces, self.piece_weights[pieces.ids])
        sums += _sums(self.grams, grams, weights * self.gram_scales[grams.ids])
        sums[0] = 0
        return sums


def _sums(table: Array, bags: Tokens, weights: Array) -> Array:
    """Bags x WORD_WIDTH: the weighted sum of each bag's rows of the table."""
    sums = np.zeros((len(bags.counts), WORD_WIDTH), np.float32)
    is_filled = bags.counts > 0
    rows = table[bags.ids] * weights[:, None].astype(np.float32)
    sums[is_filled] = np.add.reduceat(rows, bags.starts[is_filled])
    return sums
