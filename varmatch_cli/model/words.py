"""Word vectors: a tokenizer, one vector a token, and each token's rarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from varmatch_cli.model.config import VOCABULARY_FILE, WORDS_FILE
from varmatch_cli.support.arrays import Array, unit

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

WORD_WIDTH = 128
MAX_TOKENS = 24  # of one text; its opening says enough of what a long one is
UNKNOWN_TOKEN = "[UNK]"
MAX_WORD_CHARACTERS = 100  # a longer word is one unknown token, as in BERT


def word_pieces(vocabulary: dict[str, int] | str) -> CompiledTokenizer:
    """From the tokens' ids, or the path of a file with a token on each line."""
    pieces = models.WordPiece(
        vocabulary, unk_token=UNKNOWN_TOKEN, max_input_chars_per_word=MAX_WORD_CHARACTERS
    )
    tokenizer = Tokenizer(pieces)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    # transformers, which the `distil` extra needs, holds tokenizers below 1.0, where none compile.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # type: ignore[return-value]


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
    tokenizer: CompiledTokenizer
    vectors: Array  # tokens x WORD_WIDTH, int8
    rarity: Array  # each token's inverse document frequency

    @classmethod
    def load(cls, folder: Path) -> WordTable:
        tensors = load_file(folder / WORDS_FILE)
        # A plain list loads four times as fast as a tokenizer.json.
        tokenizer = word_pieces(str(folder / VOCABULARY_FILE))
        return cls(tokenizer, tensors["vectors"], tensors["rarity"])

    def save(self, folder: Path) -> None:
        ids = self.tokenizer.get_vocab()
        lines = "".join(f"{token}\n" for token in sorted(ids, key=ids.__getitem__))
        (folder / VOCABULARY_FILE).write_bytes(lines.encode())
        save_file({"vectors": self.vectors, "rarity": self.rarity}, folder / WORDS_FILE)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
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
