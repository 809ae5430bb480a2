"""What the rest of varmatch needs of a model's parts, whichever runtime is behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from varmatch_cli.model.inputs import ColumnBatch
from varmatch_cli.support.arrays import Array


class ColumnEncoder(Protocol):
    def __call__(self, batch: ColumnBatch, /) -> list[Array]:
        """h (columns x width), g (columns), and the implied name (columns x WORD_WIDTH)."""


@dataclass(frozen=True)
class EncodedNames:
    """Names as sums of words."""

    words: Array  # names x MAX_WORDS: rows of `vectors`; spare places repeat the last word
    weights: Array  # names x MAX_WORDS: how much each word says; zero in spare places
    vectors: Array  # distinct words x WORD_WIDTH, of length one
    meanings: Array  # names x WORD_WIDTH, of length one; zero for an empty name
    clarity: Array  # names: the share of their letters that are in known words


class NameEncoder(Protocol):
    def __call__(self, names: Sequence[str], /) -> EncodedNames:
        """Encode names that are in their normal form."""


class PairScorer(Protocol):
    def __call__(self, feed: dict[str, Array], /) -> list[Array]:
        """One array of log-odds, rounds x tables x left x right, of which the last round counts.

        `pairs` is tables x left x right x evidence, and `real` is the same without its last axis,
        with zero on padding. `left` and `right` are tables x columns x traits. `left_links`,
        `left_order` and the right's are tables x columns x columns.
        """
