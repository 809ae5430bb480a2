"""Choices that the API and the command line share. Imports nothing numeric."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["fused", "embedding"]
Device = Literal["auto", "cpu", "cuda"]
Neighbours = Literal["auto", "exact", "approximate"]
Preset = Literal["default", "paper"]
NumberInput = Literal["bits", "float", "exponent-mantissa"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file. Whatever is None is worked out from the file."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
