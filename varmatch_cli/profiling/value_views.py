"""The three views of each drawn value: its bytes, its number and its words."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from varmatch_cli.model.inputs import MAX_BYTES, ColumnBatch, Route, ValueBatch, size_of_cells
from varmatch_cli.model.words import Tokens, WordTable
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array, ranges

HEAD_BYTES = 16  # the rest come from the end, where a file type or a domain is
TOKENIZED_CHARACTERS = 120  # about as many as the tokens that are kept can cover
# A word of the vocabulary is one token, while a code breaks into pieces shorter than this.
LETTERS_PER_TOKEN = 3
TEXT_SHARE = 0.5  # the paper's "majority of the strings"
NUMBER_SHARE = 0.95  # a stray note does not turn a column of numbers into strings
MAX_FLOAT32 = 1e38


@dataclass(frozen=True)
class Views:
    """The encoder's batch, and for each drawn value its column, its share and its row there."""

    batch: ColumnBatch
    column: Array
    share: Array
    row: Array
    tokens: Tokens  # of the batch's values

    def mean(self, numbers: Array) -> Array:
        """From a number for each drawn value, the mean for each column."""
        return np.bincount(self.column, self.share * numbers, len(self.batch.routes))


def view_values(values: Values, words: WordTable, size: int) -> Views:
    """The views of up to `size` values of each column."""
    chosen, share = values.draw(size)
    column = values.column[chosen]
    distinct, row = _distinct(values, chosen)
    texts = values.text.gather(distinct)
    kind = values.kind[distinct]
    tokens = _tokens(texts, kind, words)
    number = np.nan_to_num(values.number[distinct]).clip(-MAX_FLOAT32, MAX_FLOAT32)
    batch = ValueBatch(*_bytes(texts), number.astype(np.float32), kind, words.average(tokens))

    def share_where(holds: Array) -> Array:
        return np.bincount(column, np.where(holds[row], share, 0), len(values.rows))

    letters = texts.str.count_matches(r"\pL").to_numpy()
    is_language = (kind == Kind.TEXT) & (letters >= LETTERS_PER_TOKEN * tokens.counts)
    routes = np.where(share_where(is_language) > TEXT_SHARE, Route.TEXT, Route.STRINGS)
    routes[share_where(kind == Kind.NUMBER) > NUMBER_SHARE] = Route.NUMBERS

    place = values.rank[chosen]
    members = np.zeros((len(values.rows), place.max(initial=0) + 1), np.int64)
    members[column, place] = row
    shares = np.zeros(members.shape, np.float32)
    shares[column, place] = share
    columns = ColumnBatch(batch, members, shares, _sizes(values), routes)
    return Views(columns, column, share, row, tokens)


def _distinct(values: Values, chosen: Array) -> tuple[Array, Array]:
    """One entry for each text and kind, shortest first, and each chosen entry's place in those."""
    texts = values.text.gather(chosen)
    length = texts.str.len_bytes().to_numpy().astype(np.int64)
    alphabetical = texts.rank("dense").to_numpy()
    key = (length * (len(texts) + 1) + alphabetical) * len(Kind) + values.kind[chosen]
    _, first, row = np.unique(key, return_index=True, return_inverse=True)
    return chosen[first], row


def _tokens(texts: pl.Series, kind: Array, words: WordTable) -> Tokens:
    """Numbers and dates have none."""
    worded = np.flatnonzero((kind == Kind.TEXT) | (kind == Kind.TEXT_WITH_NUMBER))
    found = words.tokenize([text[:TOKENIZED_CHARACTERS] for text in texts.gather(worded).to_list()])
    counts = np.zeros(len(texts), np.int64)
    counts[worded] = found.counts
    return Tokens(found.ids, counts)


def _bytes(texts: pl.Series) -> tuple[Array, Array]:
    """Texts x MAX_BYTES, and the whole length of each text."""
    length = texts.str.len_bytes().to_numpy().astype(np.int64)
    joined = np.frombuffer(texts.str.join("").item().encode(), np.uint8)
    kept = np.minimum(length, MAX_BYTES)
    rows = np.repeat(np.arange(len(kept)), kept)
    places = ranges(np.zeros_like(kept), kept)
    skipped = np.where(places >= HEAD_BYTES, (length - kept)[rows], 0)
    starts = np.cumsum(length) - length
    matrix = np.zeros((len(kept), MAX_BYTES), np.uint8)
    matrix[rows, places] = joined[starts[rows] + places + skipped]
    return matrix, length


def _sizes(values: Values) -> Array:
    cells = values.total(values.count)
    distinct_share = values.total() / np.maximum(cells, 1)
    return np.column_stack([distinct_share, size_of_cells(cells)]).astype(np.float32)
