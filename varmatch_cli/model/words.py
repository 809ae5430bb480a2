"""Word vectors: a tokenizer, one vector a token, and each token's rarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from varmatch_cli.model.config import VOCABULARY_FILE, WORDS_FILE
from varmatch_cli.support.arrays import Array, unit

WORD_WIDTH = 128
MAX_TOKENS = 24  # of one text; its opening says enough of what a long one is
UNKNOWN_TOKEN = "[UNK]"
NORMALIZER = normalizers.BertNormalizer(lowercase=True)


def word_pieces(vocabulary: models.WordPiece) -> Tokenizer:
    tokenizer = Tokenizer(vocabulary)
    tokenizer.normalizer = NORMALIZER
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


@dataclass(frozen=True)
class Tokens:
    """The tokens of many texts, end to end."""

    ids: Array  # one for each token
    counts: Array  # one for each text

    @property
    def starts(self) -> Array:
        return np.cumsum(self.counts) - self.counts

    @property
    def owners(self) -> Array:
        """For each token, the position of its text."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


@dataclass(frozen=True)
class WordTable:
    tokenizer: Tokenizer
    vectors: Array  # tokens x WORD_WIDTH, int8
    rarity: Array  # each token's inverse document frequency

    @classmethod
    def load(cls, folder: Path) -> "WordTable":
        tensors = load_file(folder / WORDS_FILE)
        # A plain list loads four times as fast as a tokenizer.json.
        tokenizer = word_pieces(
            models.WordPiece.from_file(str(folder / VOCABULARY_FILE), unk_token=UNKNOWN_TOKEN)
        )
        return cls(tokenizer, tensors["vectors"], tensors["rarity"])

    def save(self, folder: Path) -> None:
        self.tokenizer.model.save(str(folder))
        save_file({"vectors": self.vectors, "rarity": self.rarity}, folder / WORDS_FILE)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        encodings = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        ids = [encoding.ids[:MAX_TOKENS] for encoding in encodings]
        return Tokens(
            np.fromiter(chain.from_iterable(ids), np.int64), np.fromiter(map(len, ids), np.int64)
        )

    def average(self, tokens: Tokens) -> Array:
        """Texts x WORD_WIDTH: unit vectors, in which rare tokens weigh most, or else zeros."""
        sums = np.zeros((len(tokens.counts), WORD_WIDTH), np.float32)
        starts = tokens.starts
        # Texts of one length form a dense block, which is far faster than a segmented sum.
        for count in set(tokens.counts.tolist()) - {0}:
            texts = np.flatnonzero(tokens.counts == count)
            ids = tokens.ids[starts[texts, None] + np.arange(count)]
            sums[texts] = (self.rarity[ids][:, None] @ self.vectors[ids].astype(np.float32))[:, 0]
        return unit(sums)

    def embed(self, texts: Sequence[str]) -> Array:
        return self.average(self.tokenize(texts))
