"""Fixed-size summaries of a column's values, for the evidence that the embedding blurs."""

import string

import numpy as np

from varmatch_cli.model.features import STATISTICS
from varmatch_cli.model.inputs import (
    MAX_BYTES,
    TYPICAL_MAGNITUDE,
    ColumnBatch,
    cells_of_size,
    magnitude,
    size_of_cells,
)
from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.value_views import Views
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array, order_within, quantize, ranges, scramble

HASHES = 96  # holds every value of most categorical columns, and a fair draw of the rest
BANDS = 16
FREQUENCIES = 10
DEPENDENT_COLUMNS = 128
SKETCH = np.dtype(
    [
        ("hashes", "<u4", HASHES),
        ("shares", "<f2", HASHES),  # of each hashed value; zero in unused places
        ("bands", "<f4", BANDS),  # mean magnitude in each sixteenth of the sorted numbers
        ("frequencies", "<f2", FREQUENCIES),
        ("statistics", "<f2", len(STATISTICS)),
        ("tokens", "i1", 256),
        ("trigrams", "i1", 256),
        ("letters", "i1", 64),
        ("shapes", "i1", 64),
        ("words", "i1", WORD_WIDTH),
        ("implied_name", "i1", WORD_WIDTH),  # the name that the encoder expects of these values
        ("dependencies", "u1", DEPENDENT_COLUMNS),  # on the columns of its table, by their slots
        ("order", "i1", DEPENDENT_COLUMNS),  # whether it exceeds them, likewise
        ("slot", "<i8"),
    ]
)

# Statistics are stored divided by these, which brings each to about one for the networks.
_TYPICAL = {
    "distinct": 3,
    "entropy": 3,
    "middle": TYPICAL_MAGNITUDE,
    "spread": 2,
    "length": 2,
    "length_spread": 0.5,
    "tokens": 2,
    "rarity": 5,
}
_SPREAD_GAIN = 5  # under the logarithm, so that narrow columns still differ in their spread
_BAND_DECIMALS = 5  # a running sum leaves noise that depends on the other tables of the batch
_BUCKET_POWER = 0.75  # keeps a column's commonest item from deciding every cosine
_COLUMNS_AT_ONCE = 128  # whose word vectors fit the processor's cache

_CLASS_BYTES = {
    "digits": list(string.digits.encode()),
    "lower": list(string.ascii_lowercase.encode()),
    "upper": list(string.ascii_uppercase.encode()),
    "spaces": list(b" "),
    "foreign": list(range(128, 256)),
}
_CLASS_NAMES = (*_CLASS_BYTES, "punctuation")
_PUNCTUATION = _CLASS_NAMES.index("punctuation")

# For each byte: its class, its lower case, and its part in a shape such as `99-aa`.
_BYTES = np.arange(256)
_CLASS = np.select(
    [np.isin(_BYTES, own) for own in _CLASS_BYTES.values()], range(_PUNCTUATION), _PUNCTUATION
)
_FOLDED = np.array(list(bytes(range(256)).lower()))
_SHAPE = np.where(_CLASS == _PUNCTUATION, _BYTES, _CLASS + 1)  # zero stays the edge of a text


def statistic(sketches: Array, name: str) -> Array:
    """One number a column, on the scale that the networks take."""
    return sketches["statistics"][:, STATISTICS.index(name)].astype(np.float32)


def cell_counts(sketches: Array) -> Array:
    """About how many cells of each column hold a value."""
    return cells_of_size(statistic(sketches, "rows"))


def sketch(values: Values, views: Views, words: WordTable) -> Array:
    """A SKETCH for each column, but for its implied name and its dependencies."""
    sketches = np.zeros(len(values.rows), SKETCH)
    chosen, share = values.draw(HASHES)
    places = (values.column[chosen], values.rank[chosen])
    sketches["hashes"][places] = values.hash[chosen]
    sketches["shares"][places] = share
    sketches["frequencies"] = -np.sort(-sketches["shares"], axis=1)[:, :FREQUENCIES]
    sketches["bands"] = _bands(values)
    _record_value_statistics(sketches, values)
    _record_characters(sketches, views)
    _record_lengths(sketches, views)
    _record_tokens(sketches, views, words)
    _record_words(sketches, views.batch)
    return sketches


def drawn_tokens(views: Views) -> tuple[Array, Array, Array]:
    """The column, id and weight of every token of every drawn value."""
    counts = views.tokens.counts[views.row]
    ids = views.tokens.ids[ranges(views.tokens.starts[views.row], counts)]
    return np.repeat(views.column, counts), ids, np.repeat(np.sqrt(views.share), counts)


def _record(sketches: Array, **statistics: Array) -> None:
    for name, numbers in statistics.items():
        sketches["statistics"][:, STATISTICS.index(name)] = numbers / _TYPICAL.get(name, 1)


def _bands(values: Values) -> Array:
    """Columns x BANDS, read off one running sum over all the columns' sorted numbers."""
    numeric = np.flatnonzero(~np.isnan(values.number))
    numeric = numeric[order_within(values.column[numeric], values.number[numeric])]
    count = values.count[numeric]
    cells = np.bincount(values.column[numeric], count, len(values.rows))
    edges = (np.cumsum(cells) - cells)[:, None] + cells[:, None] * np.linspace(0, 1, BANDS + 1)
    area = np.cumsum(np.append(0, count * magnitude(values.number[numeric])))
    bands = np.diff(np.interp(edges, np.cumsum(np.append(0, count)), area))
    return np.round(bands * BANDS / np.maximum(cells, 1)[:, None], _BAND_DECIMALS)


def _record_value_statistics(sketches: Array, values: Values) -> None:
    cells = values.total(values.count)
    distinct = values.total()
    share = values.count / cells[values.column]
    bands = sketches["bands"]
    inner_range = np.maximum(bands[:, -2] - bands[:, 1], 0)  # the outer bands hold any outliers

    def share_where(holds: Array) -> Array:
        return values.total(np.where(holds, share, 0))

    _record(
        sketches,
        present=cells > 0,
        missing=1 - cells / np.maximum(values.rows, 1),
        rows=size_of_cells(cells),
        distinct=np.log1p(distinct),
        distinct_share=distinct / np.maximum(cells, 1),
        entropy=values.total(-share * np.log(share)),
        top_share=sketches["frequencies"][:, 0],
        numbers=share_where(values.kind == Kind.NUMBER),
        dates=share_where(values.kind == Kind.DATE),
        embedded_numbers=share_where(values.kind == Kind.TEXT_WITH_NUMBER),
        integers=share_where(values.number == np.rint(values.number)),
        negatives=share_where(values.number < 0),
        zeros=share_where(values.number == 0),
        middle=bands[:, BANDS // 2],
        spread=np.log1p(_SPREAD_GAIN * inner_range),
    )


def _record_characters(sketches: Array, views: Views) -> None:
    batch = views.batch.values
    kept = np.minimum(batch.length[views.row], MAX_BYTES)
    # From here, an array has an entry for each byte of each drawn value.
    column = np.repeat(views.column, kept)
    weight = np.repeat(np.sqrt(views.share), kept)
    padded = np.zeros((len(batch), 1 + MAX_BYTES + 1), np.uint8)
    padded[:, 1:-1] = batch.bytes
    at = ranges(views.row * padded.shape[1] + 1, kept)
    trigram = [padded.take(at + offset).astype(np.intp) for offset in (-1, 0, 1)]

    letters = [_FOLDED[byte] for byte in trigram]
    _count_into(sketches["trigrams"], column, _packed(*letters), weight)
    _count_into(sketches["letters"], column, letters[1], weight)
    before, own, after = (_SHAPE[byte] for byte in trigram)
    # Only where the shape changes, so that the length of a run of digits does not count.
    turns = np.flatnonzero((own != before) | (own != after))
    shapes = _packed(before[turns], own[turns], after[turns])
    _count_into(sketches["shapes"], column[turns], shapes, weight[turns])

    classes = len(_CLASS_NAMES)
    byte_share = np.repeat(views.share / kept, kept)
    shares = np.bincount(column * classes + _CLASS[trigram[1]], byte_share, len(sketches) * classes)
    _record(sketches, **dict(zip(_CLASS_NAMES, shares.reshape(-1, classes).T, strict=True)))


def _packed(first: Array, second: Array, third: Array) -> Array:
    return first << 16 | second << 8 | third


def _record_lengths(sketches: Array, views: Views) -> None:
    log_length = np.log(views.batch.values.length[views.row])
    mean = views.mean(log_length)
    variance = views.mean((log_length - mean[views.column]) ** 2)
    _record(sketches, length=mean, length_spread=np.sqrt(variance))


def _record_tokens(sketches: Array, views: Views, words: WordTable) -> None:
    column, token, weight = drawn_tokens(views)
    by_rarity = weight * words.rarity[token]
    _count_into(sketches["tokens"], column, token, by_rarity)
    total = np.maximum(np.bincount(column, weight, len(sketches)), 1e-9)
    _record(
        sketches,
        tokens=np.log1p(views.mean(views.tokens.counts[views.row])),
        rarity=np.bincount(column, by_rarity, len(sketches)) / total,
    )


def _record_words(sketches: Array, batch: ColumnBatch) -> None:
    has_words = np.asarray(batch.values.words.any(axis=1))
    if not has_words.any():
        return
    worded = np.flatnonzero(has_words[batch.members].any(axis=1))
    for start in range(0, len(worded), _COLUMNS_AT_ONCE):
        some = worded[start : start + _COLUMNS_AT_ONCE]
        sums = np.sqrt(batch.shares[some, None]) @ batch.values.words[batch.members[some]]
        sketches["words"][some] = quantize(sums[:, 0])


def _count_into(buckets: Array, column: Array, item: Array, weight: Array) -> None:
    """Hash items into signed buckets, columns x width, which keeps cosines on average."""
    width = buckets.shape[1]
    hashed = (scramble(item) >> np.uint64(1)).view(np.int64)
    sign = 2 * (hashed & 1) - 1
    bucket = column * width + (hashed >> 1) % width
    sums = np.bincount(bucket, weight * sign, buckets.size)
    filled = np.flatnonzero(sums)
    damped = np.zeros(buckets.shape)
    damped.flat[filled] = np.copysign(np.abs(sums[filled]) ** _BUCKET_POWER, sums[filled])
    buckets[:] = quantize(damped)
