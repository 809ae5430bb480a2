"""Checking that a fastText model is whole. fastText itself reads past the end without a word."""

import mmap
import struct
from pathlib import Path

from varmatch_cli.errors import VarmatchError

_MAGIC = struct.pack("<i", 793_712_314)
_HEADER_BYTES = 64  # the magic number, the version and the training arguments
_CENTROIDS = 256  # of a product quantizer
_FLOAT_BYTES = 4


def check_fasttext(path: Path) -> None:
    try:
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise VarmatchError(f"{path}: not a fastText model")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as model:
                model.seek(_HEADER_BYTES)
                _skip_dictionary(model)
                is_quantized = _skip_matrix(model, may_be_quantized=True)
                _skip_matrix(model, may_be_quantized=is_quantized)
    except OSError as error:
        raise VarmatchError(f"{path}: {error.strerror}") from error
    except (ValueError, OverflowError, struct.error) as error:  # from a step past the end
        raise VarmatchError(f"{path}: this fastText model is cut short; fetch it again") from error


def _skip_dictionary(model: mmap.mmap) -> None:
    entries, _words, _labels, _tokens, pruned = _read(model, "<iiiqq")
    for _ in range(entries):
        model.seek(model.find(b"\0"))  # to the word's end
        _read(model, "<xqb")  # its count and kind
    _skip(model, max(pruned, 0) * struct.calcsize("<ii"))


def _skip_matrix(model: mmap.mmap, may_be_quantized: bool) -> bool:
    """Returns whether it was quantized."""
    [is_quantized] = _read(model, "<?")
    if not (is_quantized and may_be_quantized):
        rows, columns = _read(model, "<qq")
        _skip(model, rows * columns * _FLOAT_BYTES)
        return False
    has_norms, rows, _columns, code_bytes = _read(model, "<?qqi")
    for codes in [code_bytes, rows] if has_norms else [code_bytes]:
        _skip(model, codes)
        width, *_ = _read(model, "<iiii")
        _skip(model, width * _CENTROIDS * _FLOAT_BYTES)
    return True


def _read(model: mmap.mmap, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, model.read(struct.calcsize(layout)))


def _skip(model: mmap.mmap, size: int) -> None:
    model.seek(model.tell() + size)
