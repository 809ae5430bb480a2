"""The columns of one or more tables, with their names read, ready to be compared."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from varmatch_cli.lexicon.vocabulary import informative_name
from varmatch_cli.model.features import STATISTICS
from varmatch_cli.model.known_names import KnownNames
from varmatch_cli.model.model import Model
from varmatch_cli.model.name_table import MAX_WORDS
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.support.arrays import Array, unit

MIN_LETTERED_COLUMNS = 4  # `a, b, c` may be real names, but `a, b, c, d` are a spreadsheet's
MIN_PREFIXED_NAMES = 3
MIN_PREFIXED_SHARE = 0.75
SIBLING_SHARPNESS = 10.0  # a sibling that is 0.1 nearer than another counts e times as much
LONG_NAME_LETTERS = 16
MAX_COMMONNESS = 3.0  # an empty column's g is far above any other's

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
    def of(cls, words: str, known: KnownNames) -> Name:
        letters = words.replace(" ", "")
        consonants = _VOWELS.sub("", letters)
        return cls(words, letters, consonants, _NON_DIGITS.sub("", letters), known.variable(words))


def read_header(names: Sequence[str], known: KnownNames) -> list[str]:
    """One table's names in normal form, less the first words that nearly all of them share."""
    normal = [known.meaningful(name) for name in names]
    alphabet = set(string.ascii_lowercase[: len(names)])
    if len(names) >= MIN_LETTERED_COLUMNS and set(normal) == alphabet:
        return [""] * len(names)
    while True:
        prefixes = Counter(name.split()[0] + " " for name in normal if " " in name)
        prefix, count = prefixes.most_common(1)[0] if prefixes else ("", 0)
        if count < max(MIN_PREFIXED_NAMES, MIN_PREFIXED_SHARE * len(names)):
            return normal
        # `week 1` and `week 2` keep theirs, because a bare number says less.
        shorter = [name.removeprefix(prefix) for name in normal]
        if not any(map(informative_name, shorter)):
            return normal
        normal = shorter


@dataclass(frozen=True)
class Columns:
    """Every array but `word_vectors` has a row for each column."""

    model: Model
    word_vectors: Array  # distinct words x WORD_WIDTH
    h: Array
    g: Array
    sketches: Array
    names: Array  # of Name objects
    plain_meanings: Array  # by the word table alone, which keeps technical English
    meanings: Array  # by the name encoder
    distinctions: Array  # what is left of a meaning without what its siblings share
    nearest_sibling: Array
    words: Array  # columns x MAX_WORDS: rows of `word_vectors`
    word_weights: Array
    clarity: Array
    header_clarity: Array

    @classmethod
    def of(cls, profiles: Sequence[Profile], model: Model) -> Columns:
        known = model.config.vocabulary
        normal = [name for profile in profiles for name in read_header(profile.names, known)]
        encoded = model.names(normal)
        widths = np.array([len(profile.names) for profile in profiles])
        starts = np.cumsum(widths) - widths
        siblings = [_without_siblings(table) for table in np.split(encoded.meanings, starts[1:])]
        return cls(
            model=model,
            word_vectors=encoded.vectors,
            h=np.concatenate([profile.h for profile in profiles]),
            g=np.concatenate([profile.g for profile in profiles]),
            sketches=np.concatenate([profile.sketches for profile in profiles]),
            names=np.array([Name.of(name, known) for name in normal]),
            plain_meanings=model.words.embed(normal),
            meanings=encoded.meanings,
            distinctions=np.concatenate([left_over for left_over, _ in siblings]),
            nearest_sibling=np.concatenate([nearest for _, nearest in siblings]),
            words=encoded.words,
            word_weights=encoded.weights,
            clarity=encoded.clarity,
            header_clarity=np.repeat(np.add.reduceat(encoded.clarity, starts) / widths, widths),
        )

    def __len__(self) -> int:
        return len(self.g)

    def take(self, some: Array) -> Columns:
        by_column = (field.name for field in fields(self)[2:])
        return replace(self, **{name: getattr(self, name)[some] for name in by_column})

    @cached_property
    def is_named(self) -> Array:
        return np.array([bool(name.words) for name in self.names])

    @cached_property
    def implied_names(self) -> Array:
        return unit(self.sketches["implied_name"])

    @cached_property
    def traits(self) -> Array:
        """Columns x the traits that the model takes, each on a scale of about one."""
        vague_names = frozenset(self.model.config.vocabulary.vague_names)
        letters = np.array([len(name.letters) for name in self.names])
        found = dict(zip(STATISTICS, self.sketches["statistics"].T, strict=True)) | {
            "named": self.is_named,
            "vague": np.array([name.words in vague_names for name in self.names]),
            "name_length": 2 * np.minimum(letters / LONG_NAME_LETTERS, 1),
            "name_fits_values": np.einsum("ij,ij->i", self.plain_meanings, self.implied_names),
            "name_clarity": self.clarity,
            "header_clarity": self.header_clarity,
            "name_word_count": 2 * np.count_nonzero(self.word_weights, axis=1) / MAX_WORDS,
            "nearest_sibling": self.nearest_sibling,
            "commonness": np.minimum(self.g, MAX_COMMONNESS),
        }
        wanted = [found[name] for name in self.model.config.traits]
        return np.column_stack(wanted).astype(np.float32)


def _without_siblings(meanings: Array) -> tuple[Array, Array]:
    """For one table's names x WORD_WIDTH: what sets each apart, and its nearest sibling's cosine.

    Beside `end date`, what is left of `start date` is about `start` less `end`.
    """
    likeness = np.maximum(meanings @ meanings.T, 0)
    np.fill_diagonal(likeness, 0)
    attention = np.exp(SIBLING_SHARPNESS * likeness)
    attention /= attention.sum(axis=1, keepdims=True)
    # Rounding leaves nothing of a name that is there twice, rather than a direction of noise.
    left_over = (meanings - (attention * likeness) @ meanings).round(3)
    return unit(left_over), likeness.max(axis=1)
