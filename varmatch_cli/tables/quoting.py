"""Telling which bytes of delimited text are inside quotes, 64 at a time.

A mask has one bit for each byte, the first byte in the lowest bit of the first word. This is the
method of Langdale and Lemire's simdjson.
"""

import numpy as np

from varmatch_cli.support.arrays import Array

QUOTE = ord('"')
WORD_BITS = 64


def are_outside_quotes(signs: Array, is_boundary: Array, positions: Array) -> Array | None:
    """For each position, whether it is. None if some quote neither opens nor closes a cell.

    `signs` and `is_boundary` have an entry for each byte; a boundary is what may end a cell.
    """
    quotes = _mask(signs == QUOTE)
    inside = _running_parity(quotes)  # with each opening quote, and without each closing one
    neighbours = _mask(is_boundary) | quotes
    stray_opening = quotes & inside & ~_after(neighbours, first=1)
    stray_closing = _after(quotes & ~inside, first=0) & ~neighbours
    if stray_opening.any() or stray_closing.any():
        return None
    return (inside.view(np.uint8)[positions >> 3] >> (positions & 7)) & 1 == 0


def _mask(flags: Array) -> Array:
    words = np.zeros(len(flags) // WORD_BITS + 1, "<u8")
    packed = np.packbits(flags, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    return words


def _after(mask: Array, first: int) -> Array:
    """The bytes that follow those of the mask; `first` is the first byte's bit."""
    moved = mask << 1
    moved[1:] |= mask[:-1] >> (WORD_BITS - 1)
    moved[0] |= first
    return moved


def _running_parity(mask: Array) -> Array:
    """The bytes up to which an odd number of bits is set."""
    parity = mask.copy()
    for step in (1, 2, 4, 8, 16, 32):
        parity ^= parity << step
    is_odd_so_far = np.bitwise_xor.accumulate(parity >> (WORD_BITS - 1))
    parity[1:] ^= -is_odd_so_far[:-1]  # minus one has every bit set
    return parity
