"""The settings that a model folder keeps in config.json."""

import json
import operator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import get_args

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import Method, NumberInput, Preset

CONFIG_FILE = "config.json"
WEIGHTS_FILE = "networks.safetensors"
SCORER_FILE = "scorer.onnx"
TABLES_FILE = "tables.safetensors"
VOCABULARY_FILE = "vocab.txt"
WORDS_FILE = "words.safetensors"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Config:
    preset: Preset = "default"
    number_input: NumberInput = "bits"
    commonness: bool = True  # whether there is a g
    values_per_column: int = 48
    min_probability: dict[str, float] = field(
        default_factory=lambda: {"fused": 0.18, "embedding": 0.1}
    )
    checksums: dict[str, int] = field(default_factory=dict)  # CRC-32 of each file that is run
    version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        thresholds = [self.min_probability[method] for method in get_args(Method)]
        if not (
            self.preset in get_args(Preset)
            and self.number_input in get_args(NumberInput)
            and operator.index(self.values_per_column) > 0
            and all(0 <= threshold <= 1 for threshold in thresholds)
            and isinstance(self.checksums, dict)
        ):
            raise ValueError("unknown settings")

    @property
    def branches(self) -> int:
        return 3 if self.preset == "paper" else 1

    @property
    def width(self) -> int:
        """Of h. The paper's has three more places, which keep its spaces apart."""
        return 303 if self.preset == "paper" else 128

    def files(self) -> list[str]:
        graphs = [
            f"{part}_{i}.onnx" for i in range(self.branches) for part in ("values", "columns")
        ]
        return [*graphs, SCORER_FILE, WEIGHTS_FILE, TABLES_FILE, VOCABULARY_FILE, WORDS_FILE]

    @classmethod
    def load(cls, folder: Path) -> "Config":
        try:
            stored = json.loads((folder / CONFIG_FILE).read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise VarmatchError(f"{folder}: this model needs a newer varmatch")
            return cls(**stored)
        except OSError as error:
            raise VarmatchError(f"{folder}: is not a model folder (no {CONFIG_FILE})") from error
        except (ValueError, TypeError, KeyError) as error:
            raise VarmatchError(f"{folder}: the model's {CONFIG_FILE} is damaged") from error

    def save(self, folder: Path) -> None:
        (folder / CONFIG_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n")
