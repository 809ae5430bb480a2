"""Building a word table, from sentence encoders or from a fastText model."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.learning.training.fasttext_files import check_fasttext
from varmatch_cli.model.words import UNKNOWN_TOKEN, WORD_WIDTH, WordTable, word_pieces
from varmatch_cli.support.arrays import Array, unit

ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
FOREIGN_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOREIGN_WORDS = 22_000  # as many as keep the table near 7 MB
FOREIGN_CHARACTERS = 3_500  # about those of everyday Chinese
ANCHORS = 6_000  # common English words, on which one encoder's space is mapped to the other's
RIDGE = 0.1  # keeps that map from fitting directions that the anchors hardly use
TEACHER_BATCH = 512
# As if so many more documents held each token, so that a rare one's weight is not an accident.
PRIOR_HOLDERS = 3
MAX_VOCABULARY = 65_535  # profiles store token ids in 16 bits
BYTE_SCALE = 320  # components of a unit vector of 128 stay within 127 / 320

_EUROPEAN_WORD = re.compile(r"[^\W\d_\u0500-\U0010ffff]{4,}")  # Latin, Greek or Cyrillic


def distil() -> WordTable:
    """English tokens from one encoder; other languages' words mapped into its space."""
    require_extra("distil", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    english = SentenceTransformer(ENGLISH_TEACHER)
    foreign = SentenceTransformer(FOREIGN_TEACHER)
    ids = english.tokenizer.get_vocab()
    tokens = [
        token for token in sorted(ids, key=ids.get) if not token.startswith("[") or token == "["
    ]
    extra = _foreign_words(json.loads(foreign.tokenizer.backend_tokenizer.to_str()), set(tokens))
    vectors = english.encode(
        [token.removeprefix("##") for token in tokens], batch_size=TEACHER_BATCH
    )

    anchors = [i for i, token in enumerate(tokens) if token.isalpha() and len(token) > 3][:ANCHORS]
    source = unit(foreign.encode([tokens[i] for i in anchors], batch_size=TEACHER_BATCH))
    ridge = source.T @ source + RIDGE * np.eye(source.shape[1])
    bridge = np.linalg.solve(ridge, source.T @ vectors[anchors])
    mapped = unit(unit(foreign.encode(list(extra.values()), batch_size=TEACHER_BATCH)) @ bridge)

    by_token = dict(zip(tokens, vectors, strict=True)) | dict(zip(extra, mapped, strict=True))
    return _table(list(by_token), np.stack(list(by_token.values())))


def _foreign_words(
    tokenizer: dict[str, dict[str, list[tuple[str, float]]]], known: set[str]
) -> dict[str, str]:
    """The commonest whole words and Chinese characters of a unigram vocabulary, by normal form."""
    words: dict[str, str] = {}
    characters: dict[str, str] = {}
    for piece, _ in sorted(tokenizer["model"]["vocab"], key=lambda entry: -entry[1]):
        word = piece.removeprefix("▁")
        normal = _as_tokenized(word)
        if len(piece) == 1 and "\u4e00" <= piece <= "\u9fff":
            characters.setdefault(normal, word)
        elif word != piece and _EUROPEAN_WORD.fullmatch(normal) and normal not in known:
            words.setdefault(normal, word)
    return dict([*words.items()][:FOREIGN_WORDS] + [*characters.items()][:FOREIGN_CHARACTERS])


def _as_tokenized(word: str) -> str:
    """In lower case and without accents, which is how the tokenizer looks a word up."""
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Mn").strip()


def from_fasttext(path: Path) -> WordTable:
    require_extra("fasttext", "fasttext")
    import fasttext

    check_fasttext(path)
    try:
        model = fasttext.load_model(str(path))
    except ValueError as error:
        raise VarmatchError(f"{path}: not a fastText model ({error})") from error
    words: dict[str, str] = {}
    for word in model.get_words(on_unicode_error="ignore"):  # commonest first
        words.setdefault(_as_tokenized(word), word)
        if len(words) == MAX_VOCABULARY - 1:
            break
    return _table(list(words), np.stack([model.get_word_vector(word) for word in words.values()]))


def _table(tokens: list[str], vectors: Array) -> WordTable:
    """Reduce vectors (tokens x any width) to their principal components, a byte each."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :WORD_WIDTH]
    reduced = np.zeros((len(tokens) + 1, WORD_WIDTH), np.float32)  # row 0 is the unknown token
    reduced[1:, : axes.shape[1]] = unit(centred @ axes)
    vocabulary = {token: i for i, token in enumerate([UNKNOWN_TOKEN, *tokens])}
    tokenizer = word_pieces(vocabulary)
    quantized = np.rint(reduced * BYTE_SCALE).clip(-127, 127).astype(np.int8)
    return WordTable(tokenizer, quantized, np.ones(len(reduced), np.float32))


def with_rarity(words: WordTable, documents: Iterable[Sequence[str]]) -> WordTable:
    """Weigh each token by how few of the documents hold it."""
    seen = [np.unique(words.tokenize(texts).ids) for texts in documents]
    holders = np.bincount(np.concatenate(seen), minlength=len(words.vectors))
    rarity = np.log((len(seen) + PRIOR_HOLDERS + 1) / (holders + PRIOR_HOLDERS)).astype(np.float32)
    rarity[0] = 0
    return replace(words, rarity=rarity)
