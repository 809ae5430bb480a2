"""Fixed-size summaries of a column's values, for the evidence that the embedding blurs."""

import numpy as np

from varmatch_cli.model.features import STATISTICS
from varmatch_cli.model.inputs import MAX_BYTES, magnitude
from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.profiling.cells import Kind
from varmatch_cli.profiling.value_views import Views
from varmatch_cli.profiling.values import Values
from varmatch_cli.support.arrays import Array, quantize, ranges, scramble

HASHES = 96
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
        ("slot", "<i8"),
    ]
)

_BYTES = np.arange(256)
_CLASS = np.select(
    [
        (_BYTES >= 48) & (_BYTES <= 57),
        (_BYTES >= 97) & (_BYTES <= 122),
        (_BYTES >= 65) & (_BYTES <= 90),
        _BYTES == 32,
        _BYTES >= 128,
    ],
    range(5),
    5,
)
_CLASS_NAMES = ("digits", "lower", "upper", "spaces", "foreign", "punctuation")
_FOLDED = np.where(_CLASS == 2, _BYTES + 32, _BYTES)
_SHAPE = np.where(_CLASS == 5, _BYTES, _CLASS + 1)


def statistic(sketches: Array, name: str) -> Array:
    return sketches["statistics"][:, STATISTICS.index(name)].astype(np.float32)


def sketch(values: Values, views: Views, words: WordTable) -> Array:
    sketches = np.zeros(len(values.rows), SKETCH)
    chosen, share = values.draw(HASHES)
    places = values.column[chosen], values.rank[chosen]
    sketches["hashes"][places] = values.hash[chosen]
    sketches["shares"][places] = share
    sketches["frequencies"] = -np.sort(-sketches["shares"], axis=1)[:, :FREQUENCIES]
    sketches["bands"] = _bands(values)
    statistics = _value_statistics(values, sketches)
    statistics |= _sketch_characters(sketches, views) | _sketch_words(sketches, views, words)
    for name, column in statistics.items():
        sketches["statistics"][:, STATISTICS.index(name)] = column
    return sketches


def _bands(values: Values) -> Array:
    numeric = np.flatnonzero(~np.isnan(values.number))
    numeric = numeric[np.lexsort((values.number[numeric], values.column[numeric]))]
    count = values.count[numeric]
    cells = np.bincount(values.column[numeric], count, len(values.rows))
    edges = (np.cumsum(cells) - cells)[:, None] + cells[:, None] * np.linspace(0, 1, BANDS + 1)
    area = np.cumsum(np.append(0, count * magnitude(values.number[numeric])))
    bands = np.diff(np.interp(edges, np.cumsum(np.append(0, count)), area))
    # The running sum leaves noise that depends on the other tables of the batch.
    return np.round(bands * BANDS / np.maximum(cells, 1)[:, None], 5)


def _value_statistics(values: Values, sketches: Array) -> dict[str, Array]:
    cells, distinct = values.total(values.count), values.total()
    share = values.count / cells[values.column]
    number, bands = values.number, sketches["bands"]
    return {
        "present": cells > 0,
        "missing": 1 - cells / np.maximum(values.rows, 1),
        "rows": np.log1p(cells) / 5,
        "distinct": np.log1p(distinct) / 3,
        "distinct_share": distinct / np.maximum(cells, 1),
        "entropy": values.total(-share * np.log(share)) / 3,
        "top_share": sketches["frequencies"][:, 0],
        "numbers": values.total(share * (values.kind == Kind.NUMBER)),
        "dates": values.total(share * (values.kind == Kind.DATE)),
        "embedded_numbers": values.total(share * (values.kind == Kind.TEXT_WITH_NUMBER)),
        "integers": values.total(share * (number == np.rint(number))),
        "negatives": values.total(share * (number < 0)),
        "zeros": values.total(share * (number == 0)),
        "middle": bands[:, BANDS // 2] / 8,
        "spread": np.log1p(5 * np.maximum(bands[:, -2] - bands[:, 1], 0)) / 2,
    }


def _sketch_characters(sketches: Array, views: Views) -> dict[str, Array]:
    batch, columns = views.batch.values, len(sketches)
    length = batch.length[views.row]
    kept = np.minimum(length, MAX_BYTES)
    value = np.repeat(np.arange(len(kept)), kept)
    padded = np.pad(batch.bytes, ((0, 0), (1, 1))).ravel()
    at = ranges(views.row * (MAX_BYTES + 2) + 1, kept)
    before, byte, after = padded[at - 1], padded[at], padded[at + 1]
    column, weight = views.column[value], np.sqrt(views.share)[value]

    trigram = _FOLDED[before] << 16 | _FOLDED[byte] << 8 | _FOLDED[after]
    sketches["trigrams"] = _count_sketch(column, trigram, weight, sketches["trigrams"].shape)
    sketches["letters"] = _count_sketch(column, _FOLDED[byte], weight, sketches["letters"].shape)
    shape = _SHAPE[before] << 16 | _SHAPE[byte] << 8 | _SHAPE[after]
    turns = (_SHAPE[byte] != _SHAPE[after]) | (_SHAPE[byte] != _SHAPE[before])
    sketches["shapes"] = _count_sketch(column, shape, weight * turns, sketches["shapes"].shape)

    classes = np.bincount(column * 6 + _CLASS[byte], (views.share / kept)[value], columns * 6)
    log_length = np.log(length)
    mean = np.bincount(views.column, views.share * log_length, columns)
    variance = np.bincount(
        views.column, views.share * (log_length - mean[views.column]) ** 2, columns
    )
    shares = dict(zip(_CLASS_NAMES, classes.reshape(-1, 6).T, strict=True))
    return shares | {"length": mean / 2, "length_spread": 2 * np.sqrt(variance)}


def _sketch_words(sketches: Array, views: Views, words: WordTable) -> dict[str, Array]:
    column, token, weight = drawn_tokens(views)
    rarity = words.rarity[token]
    sketches["tokens"] = _count_sketch(column, token, weight * rarity, sketches["tokens"].shape)
    batch = views.batch
    if len(batch.values):
        weights = np.sqrt(batch.shares)[:, None]
        for start in range(0, len(sketches), 128):
            some = slice(start, start + 128)
            sums = weights[some] @ batch.values.words[batch.members[some]]
            sketches["words"][some] = quantize(sums[:, 0])
    counts = np.bincount(views.column, views.share * views.tokens.counts[views.row], len(sketches))
    total = np.maximum(np.bincount(column, weight, len(sketches)), 1e-9)
    return {
        "tokens": np.log1p(counts) / 2,
        "rarity": np.bincount(column, weight * rarity, len(sketches)) / total / 5,
    }


def drawn_tokens(views: Views) -> tuple[Array, Array, Array]:
    """The column, id and weight of every token of every drawn value."""
    counts = views.tokens.counts[views.row]
    ids = views.tokens.ids[ranges(views.tokens.starts[views.row], counts)]
    return np.repeat(views.column, counts), ids, np.repeat(np.sqrt(views.share), counts)


def _count_sketch(column: Array, item: Array, weight: Array, shape: tuple[int, ...]) -> Array:
    """Hash items into signed buckets, which keeps the cosines between columns on average."""
    hashed = (scramble(item) >> np.uint64(1)).astype(np.int64)
    bucket = column * shape[1] + (hashed >> 1) % shape[1]
    sums = np.bincount(bucket, weight * ((hashed & 1) * 2 - 1), shape[0] * shape[1]).reshape(shape)
    return quantize(np.sign(sums) * np.abs(sums) ** 0.75)
