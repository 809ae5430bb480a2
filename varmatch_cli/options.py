"""Choices that the API and the command line share. Imports nothing numeric."""

import os
from dataclasses import dataclass
from typing import Literal

type PathName = str | os.PathLike[str]
Method = Literal["fused", "embedding"]
Device = Literal["auto", "cpu", "cuda"]
Neighbours = Literal["exact", "approximate"]
Preset = Literal["default", "paper"]
NumberInput = Literal["bits", "float", "exponent-mantissa"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file. Whatever is None is worked out from the file."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1
