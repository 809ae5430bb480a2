"""The three views of each drawn value: its bytes, its number and its words."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from varmatch_cli.model.inputs import MAX_BYTES, ColumnBatch, Route, ValueBatch
from varmatch_cli.model.words import Tokens, WordTable
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array, ranges

HEAD_BYTES = 16  # the rest come from the end, where a file type or a domain is
TOKENIZED_CHARACTERS = 120


@dataclass(frozen=True)
class Views:
    """The encoder's batch, and for each drawn value its column, its share and its row there."""

    batch: ColumnBatch
    column: Array
    share: Array
    row: Array
    tokens: Tokens  # of the batch's values


def view_values(values: Values, words: WordTable, size: int) -> Views:
    chosen, share = values.draw(size)
    column = values.column[chosen]
    drawn = pl.DataFrame({"text": values.text.gather(chosen), "kind": values.kind[chosen]})
    first, row = _distinct(drawn)
    texts, kind = drawn["text"].gather(first), values.kind[chosen[first]]

    is_worded = (kind == Kind.TEXT) | (kind == Kind.TEXT_WITH_NUMBER)
    worded = words.tokenize(texts.filter(is_worded).str.slice(0, TOKENIZED_CHARACTERS).to_list())
    counts = np.zeros(len(first), np.int64)
    counts[is_worded] = worded.counts
    tokens = Tokens(worded.ids, counts)

    def most(flags: Array) -> Array:
        return np.bincount(column, share * flags[row], len(values.rows))

    # A word of the vocabulary is one token; anything else breaks into short pieces.
    letters = texts.str.count_matches(r"\pL").to_numpy()
    is_language = (kind == Kind.TEXT) & (letters >= 3 * counts)
    routes = np.where(most(is_language) > 0.5, Route.TEXT, Route.STRINGS)
    routes[most(kind == Kind.NUMBER) > 0.95] = Route.NUMBERS

    number = np.nan_to_num(values.number[chosen[first]]).clip(-1e38, 1e38).astype(np.float32)
    batch = ValueBatch(*_bytes(texts), number, kind, words.average(tokens))
    places = (len(values.rows), max(1, min(size, values.rank.max(initial=0) + 1)))
    members, shares = np.zeros(places, np.int64), np.zeros(places, np.float32)
    members[column, values.rank[chosen]] = row
    shares[column, values.rank[chosen]] = share
    cells = values.total(values.count)
    sizes = np.stack([values.total() / np.maximum(cells, 1), np.log1p(cells) / 5], axis=1)
    columns = ColumnBatch(batch, members, shares, sizes.astype(np.float32), routes)
    return Views(columns, column, share, row, tokens)


def _distinct(drawn: pl.DataFrame) -> tuple[Array, Array]:
    """One of each value, shortest first, and where each drawn value is among those."""
    groups = (
        drawn.with_row_index()
        .group_by("text", "kind")
        .agg("index")
        .sort(pl.col("text").str.len_bytes(), "text", "kind")["index"]
    )
    row = np.empty(drawn.height, np.int64)
    row[groups.explode().to_numpy()] = np.repeat(
        np.arange(len(groups)), groups.list.len().to_numpy()
    )
    return groups.list.first().to_numpy(), row


def _bytes(texts: pl.Series) -> tuple[Array, Array]:
    length = texts.str.len_bytes().to_numpy().astype(np.int64)
    joined = np.frombuffer(texts.str.join("").item().encode(), np.uint8)
    kept = np.minimum(length, MAX_BYTES)
    places = ranges(np.zeros_like(kept), kept)
    rows = np.repeat(np.arange(len(kept)), kept)
    skipped = (places >= HEAD_BYTES) * (length - kept)[rows]
    matrix = np.zeros((len(kept), MAX_BYTES), np.uint8)
    matrix[rows, places] = joined[(np.cumsum(length) - length)[rows] + places + skipped]
    return matrix, length
